//! Parses the notations of range rules.

use std::ops::RangeInclusive;

use super::catagolue::CatagolueSpelling;
use super::rule::{Counts, RangeNotation, RangeRule};
use super::shape::RangeShape;
use super::sum;
use crate::rule::parsed::{MAX_STATES, Parsed};
use crate::util::format::{self, grouped};

/// The largest range, as in Golly.
const MAX_RANGE: i64 = 500;

/// The most terms in a rule's sum, of both kinds together. Each costs time at every cell.
const MAX_TERMS: usize = 1 << 16;

/// The most spans in a list of counts, each of which also costs time at every cell.
const MAX_SPANS: usize = 1 << 15;

/// Whether the text starts as `R5,C0,M1,S34..58,B34..45,NM` or `5,34,45,34,58` does, or is one of
/// Catagolue's spellings.
pub fn is_range_rule(text: &str) -> bool {
    let range = text.strip_prefix(['R', 'r']).unwrap_or(text);
    range.split_once(',').is_some_and(|(range, _)| range.trim().parse::<u64>().is_ok())
        || CatagolueSpelling::of(&text.to_ascii_uppercase()).is_some()
}

pub fn parse(text: &str) -> Parsed<RangeRule> {
    let text: String = text.to_ascii_uppercase().split_whitespace().collect();
    let rule = match CatagolueSpelling::of(&text) {
        Some(spelling) => labelled(&spelling.as_golly_writes_it()?)?,
        None if text.starts_with('R') => labelled(&text)?,
        None => five_numbers(&text)?,
    };
    check_counts(&rule)?;
    if sum::has_more_terms_than(&rule, MAX_TERMS) {
        return Err("its neighbourhood has too many edges to sum; use a smaller range".into());
    }
    Ok(rule)
}

/// Refuses a count that no cell can reach.
fn check_counts(rule: &RangeRule) -> Parsed<()> {
    let highest_value = rule.shape.multipliers().iter().max().map_or(1, |&most| most.into());
    let most = highest_value * rule.weights().filter(|&weight| weight > 0).sum::<i64>();
    match rule.survival.iter().chain(&rule.birth).find(|span| *span.end() > most) {
        Some(span) => Err(format!("a cell counts at most {most}, never {}", span.end())),
        None => Ok(()),
    }
}

/// Kellie Evans's notation: the range, the least and most for birth, and the same for survival.
fn five_numbers(text: &str) -> Parsed<RangeRule> {
    let [range, b_low, b_high, s_low, s_high] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err("a rule in plain numbers has five, as in 5,34,45,34,58".into());
    };
    labelled(&format!("R{range},C0,M1,S{s_low}..{s_high},B{b_low}..{b_high},NM"))
}

/// Reads Golly's notation, taking its parts off from the end. It is Larger than Life if it has an
/// `M`, and otherwise HROT.
fn labelled(text: &str) -> Parsed<RangeRule> {
    let (text, shape) = text.split_once(",N").unwrap_or((text, "M"));
    let missing = |part| format!("it has no {part}; an example is R5,C0,M1,S34..58,B34..45,NM");
    let (text, birth) = text.split_once(",B").ok_or_else(|| missing("B after its S"))?;
    let (text, survival) = text.split_once(",S").ok_or_else(|| missing("S before its B"))?;
    let (text, centre) = match text.split_once(",M") {
        Some((before, centre)) => (before, Some(centre)),
        None => (text, None),
    };
    let (range, states) = text[1..].split_once(",C").ok_or_else(|| missing("C after its R"))?;

    let range = bounded(range, "the range", 1..=MAX_RANGE)? as i32;
    // `C0` and `C1` both mean two states.
    let states = bounded(states, "the number of states", 0..=MAX_STATES as i64)?.max(2) as u16;
    let survival = counts(survival)?;
    let birth = counts(birth)?;
    let notation = match centre {
        Some(_) if survival.len() != 1 || birth.len() != 1 => {
            return Err("with M, S and B take one span each, as in S34..58".into());
        }
        Some(centre) => {
            RangeNotation::LargerThanLife { counts_centre: bounded(centre, "M", 0..=1)? == 1 }
        }
        None => RangeNotation::Hrot,
    };
    let shape = RangeShape::parse(shape, range, states)?;
    Ok(RangeRule { range, states, notation, survival, birth, shape })
}

/// Reads a number that must be in a range. An error calls it by `name`.
fn bounded(text: &str, name: &str, allowed: RangeInclusive<i64>) -> Parsed<i64> {
    text.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (low, high) = allowed.into_inner();
        format!("{name} is from {low} to {high}, not {}", format::quoted(text))
    })
}

/// Reads a list such as `3,7-9` or `34..58`, and joins the spans that touch or overlap.
fn counts(list: &str) -> Parsed<Counts> {
    let number = |text: &str| {
        let fault = |_| format!("{} stands where a count should", format::quoted(text));
        text.parse::<u32>().map(i64::from).map_err(fault)
    };
    let mut spans = Vec::new();
    for span in list.split(',').filter(|span| !span.is_empty()) {
        let (low, high) = span.split_once("..").or(span.split_once('-')).unwrap_or((span, span));
        let (low, high) = (number(low)?, number(high)?);
        if low > high {
            return Err(format!("the span from {low} to {high} runs backwards"));
        }
        spans.push((low, high));
    }
    spans.sort_unstable();
    let mut joined = Counts::new();
    for (low, high) in spans {
        match joined.last_mut() {
            Some(last) if low <= last.end() + 1 => *last = *last.start()..=high.max(*last.end()),
            _ => joined.push(low..=high),
        }
    }
    if joined.len() > MAX_SPANS {
        return Err(format!("a list has at most {} spans", grouped(MAX_SPANS as u64)));
    }
    Ok(joined)
}
