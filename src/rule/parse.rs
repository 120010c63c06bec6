//! Reads a rule's spelling, in any supported notation. It looks for no file, and keeps nothing.

use super::compass::CENTRE;
use super::ending::RuleEnding;
use super::neighbourhood::Neighbourhood;
use super::parsed::{Parsed, parse_states};
use super::range::rule::RangeRule;
use super::truth_table::TruthTable;
use super::value::{Notation, Rule};
use super::{map, names, range};
use crate::util::format;

/// What a spelling says. A `RuleFinder` makes a [`Rule`] of it.
pub enum Spelled {
    /// A rule that has a truth table, and so needs nothing more.
    Ready(Rule),
    Range(RangeRule),
    /// A plain rule with no birth on zero, and its ending.
    WithEnding(Rule, RuleEnding),
}

/// Reads a rule that is spelled out, perhaps with an ending. Of the names, it knows only Life, and
/// any that stands before an ending.
pub fn spelled(text: &str) -> Parsed<Spelled> {
    let Some((base, ending)) = RuleEnding::split_off(text) else { return without_ending(text) };
    match without_ending(spelling_of_base(base)) {
        Ok(Spelled::Ready(base)) if base.is_plain() && !base.births_on_zero() => {
            Ok(Spelled::WithEnding(base, ending))
        }
        Ok(_) => Err(format!(
            "{} follows only a two-state rule of the nearest neighbours with no birth on zero",
            ending.word()
        )),
        // The last letters only look like an ending.
        Err(_) => without_ending(text),
    }
}

/// Whether a text that is no rule's spelling was meant as a name.
pub fn looks_like_a_name(text: &str) -> bool {
    let starts_with_two_letters = text.chars().take(2).filter(|c| c.is_alphabetic()).count() == 2;
    starts_with_two_letters && !text.starts_with("MAP") && !text.contains('/')
}

/// What the text before an ending spells. A name may be joined to the ending, as in `life-history`.
fn spelling_of_base(base: &str) -> &str {
    let without_joint = base.strip_suffix(['-', '_']).unwrap_or(base);
    names::spelling(base).or(names::spelling(without_joint)).unwrap_or(base)
}

fn without_ending(text: &str) -> Parsed<Spelled> {
    if text.eq_ignore_ascii_case("Life") {
        return Ok(Spelled::Ready(Rule::default()));
    }
    if let Some((prefix, base64)) = text.split_at_checked(3)
        && prefix.eq_ignore_ascii_case("MAP")
    {
        return map::parse(base64).map(Spelled::Ready);
    }
    if let Some(number) = text.strip_prefix(['W', 'w']).and_then(|number| number.parse().ok()) {
        return wolfram(number).map(Spelled::Ready);
    }
    if range::parse::is_range_rule(text) {
        return range::parse::parse(text).map(Spelled::Range);
    }
    by_counts(text).map(Spelled::Ready)
}

/// One of Wolfram's elementary rules. No cell dies, and each generation of the row is born below
/// the last: the three cells to a cell's north choose a bit of the rule's number.
fn wolfram(number: u64) -> Parsed<Rule> {
    let even = u8::try_from(number).ok().filter(|number| number % 2 == 0);
    let number = even.ok_or(
        "a Wolfram rule has an even number from 0 to 254; an odd one would fill all empty space",
    )?;
    let table = TruthTable::from_fn(|configuration| {
        let north_row = configuration >> 6;
        configuration & CENTRE != 0 || number >> north_row & 1 == 1
    });
    Ok(Rule {
        notation: Some(Notation::Wolfram(number)),
        ..Rule::of_table(table, Neighbourhood::Moore, 2)
    })
}

/// Reads a spelling by counts of neighbours, such as `B3/S23`, `345/2/4` or `b2-as12`.
fn by_counts(text: &str) -> Parsed<Rule> {
    let mut text: String = text.to_ascii_lowercase().split_whitespace().collect();
    let neighbourhood = take_neighbourhood(&mut text);
    let parts = CountParts::of(&text)?;
    let survival = counts(parts.survival.unwrap_or(""), neighbourhood)?;
    let birth = counts(parts.birth.unwrap_or(""), neighbourhood)?;
    let states = parse_states(parts.states.unwrap_or("2"))?;
    let alive = TruthTable::from_fn(|configuration| configuration & CENTRE != 0);
    let rule = Rule::of_table(alive & survival | !alive & birth, neighbourhood, states);
    let needs_letters = rule.is_hexagonal() && rule.to_string().starts_with("MAP");
    Ok(Rule { notation: needs_letters.then_some(Notation::HexagonalLetters), ..rule })
}

/// Removes the suffix `h` or `v`, if there is one, and returns what it stands for.
fn take_neighbourhood(text: &mut String) -> Neighbourhood {
    // Before a digit the letter is no suffix, as in Catagolue's `v2`.
    let is_suffix = |&at: &usize| !text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let Some(at) = text.rfind(['h', 'v']).filter(is_suffix) else { return Neighbourhood::Moore };
    if text.remove(at) == 'h' { Neighbourhood::Hexagonal } else { Neighbourhood::VonNeumann }
}

/// The parts of a spelling by counts, each without its label.
#[derive(Default)]
struct CountParts<'a> {
    survival: Option<&'a str>,
    birth: Option<&'a str>,
    states: Option<&'a str>,
}

impl<'a> CountParts<'a> {
    /// Divides a text that is in lower case.
    fn of(text: &'a str) -> Parsed<Self> {
        if text.is_empty() {
            return Err("it is empty; Conway's rule is B3/S23".into());
        }
        let has_labels = text.contains(['b', 's']);
        if !has_labels && !text.contains(['/', '_']) {
            return Err("write B before the birth counts and S before the survival counts".into());
        }
        let mut parts = Self::default();
        let pieces = text.split(['/', '_']).flat_map(split_before_labels);
        for (position, piece) in pieces.enumerate() {
            if has_labels && piece.is_empty() {
                continue;
            }
            let (label, body) = match (piece.as_bytes().first(), position) {
                (Some(&label @ (b's' | b'b' | b'c' | b'g')), _) => (label, &piece[1..]),
                // In `B3/23` the half with no label is whichever is missing.
                (_, 0 | 1) if has_labels => (if text.contains('s') { b'b' } else { b's' }, piece),
                (_, 0) => (b's', piece),
                (_, 1) => (b'b', piece),
                (_, 2) => (b'c', piece),
                _ => return Err("it has more than three parts".into()),
            };
            parts.set(label, body)?;
        }
        Ok(parts)
    }

    fn set(&mut self, label: u8, body: &'a str) -> Parsed<()> {
        let (part, name) = match label {
            b's' => (&mut self.survival, "survival"),
            b'b' => (&mut self.birth, "birth"),
            _ => (&mut self.states, "the number of states"),
        };
        match part.replace(body) {
            Some(_) => Err(format!("it gives {name} twice")),
            None => Ok(()),
        }
    }
}

/// Cuts `g4b2s345` into `g4`, `b2` and `s345`.
fn split_before_labels(text: &str) -> Vec<&str> {
    let labels = text.match_indices(['b', 's', 'g']).map(|(at, _)| at).filter(|&at| at > 0);
    let cuts: Vec<usize> = [0].into_iter().chain(labels).chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// The configurations that a list such as `23` or `2-a3ij` allows, whatever their centre.
fn counts(list: &str, neighbourhood: Neighbourhood) -> Parsed<TruthTable> {
    let mut allowed = TruthTable::default();
    let mut rest = list;
    while let Some(digit) = rest.chars().next() {
        let Some(count) = digit.to_digit(10) else {
            let shown = format::quoted(&digit.to_string());
            return Err(format!("{shown} stands where a count should"));
        };
        rest = &rest[1..];
        let next_digit = rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len());
        allowed = allowed | one_count(count as usize, &rest[..next_digit], neighbourhood)?;
        rest = &rest[next_digit..];
    }
    Ok(allowed)
}

/// The configurations that one count allows. `after` is what follows its digit: nothing, the letters
/// that are allowed, or `-` and the letters that are not.
fn one_count(count: usize, after: &str, neighbourhood: Neighbourhood) -> Parsed<TruthTable> {
    if count > neighbourhood.size() {
        return Err(format!("a cell has {} neighbours, never {count}", neighbourhood.size()));
    }
    if after == "-" {
        return Err(format!("letters must follow the '-' after {count}"));
    }
    let letters = after.strip_prefix('-').unwrap_or(after);
    check_letters(letters, count, neighbourhood)?;
    let allows_the_unlisted = after.is_empty() || after.starts_with('-');
    Ok(TruthTable::from_fn(|configuration| {
        let is_listed =
            || neighbourhood.letter(configuration).is_some_and(|letter| letters.contains(letter));
        neighbourhood.count(configuration) == count && is_listed() != allows_the_unlisted
    }))
}

fn check_letters(letters: &str, count: usize, neighbourhood: Neighbourhood) -> Parsed<()> {
    if !letters.is_empty() && neighbourhood == Neighbourhood::VonNeumann {
        return Err("isotropic letters are not supported with the suffix V".into());
    }
    let known = neighbourhood.letters(count);
    let Some(unexpected) = letters.chars().find(|&letter| !known.contains(letter)) else {
        return Ok(());
    };
    let unexpected = format::quoted(&unexpected.to_string());
    let known = if known.is_empty() { "no letters".into() } else { format!("the letters {known}") };
    Err(format!("{unexpected} cannot follow {count}, which takes {known}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rule::RuleFinder;
    use crate::testing;

    const LIFE_AS_MAP: &str =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

    #[test]
    fn spellings_of_one_rule_agree() {
        let life_padded = format!("{LIFE_AS_MAP}==");
        let star_wars_like = format!("{LIFE_AS_MAP}/4");
        let families: [(&str, &[&str]); 20] = [
            (
                "B3/S23",
                &["b3s23", "S23/B3", "B3_S23", "23/3", "life", " B3 / S32 ", "B3/23", "23/3/2"],
            ),
            ("B3/S23", &[LIFE_AS_MAP, &life_padded, "B3aceijknqry/S2a2-a3"]),
            ("LifeHistory", &["lifehistory", "B3/S23History", "life-history"]),
            ("LifeInvestigator", &["b3s23investigator", "StateInvestigator"]),
            ("B3/S234c", &["Conway++", "conway++"]),
            ("B3/S2-ei3", &["Conway--"]),
            ("B36/S125", &["2x2", "'2X2'"]),
            ("R5,C0,M1,S34..58,B34..45,NM", &["r5b34t45s34t58"]),
            ("R3,C5,M1,S13..27,B12..20,NM", &["g5r3b12t20s13t27"]),
            ("R2,C2,S0,3,6-11,B7-9", &["r2b0001c0s0007e4z"]),
            ("R2,C4,S,B1-2,4,24", &["G4R2B80000BS000000"]),
            ("B2/S", &["B2", "/2", "Seeds", "b2s", "B2/"]),
            ("B/S23", &["S23", "23/", "bs23"]),
            ("B3678/S34678", &["Day & Night", "DayAndNight", "day-night"]),
            ("345/2/4", &["B2/S345/C4", "g4b2s345", "B2/S345/4", "B2/S345/G4", "Star Wars"]),
            ("/2/3", &["Brian's Brain", "Brian’s Brain", "BriansBrain", "brians-brain", "B2/S/C3"]),
            ("23/3/4", &[&star_wars_like]),
            ("B2-a/S12", &["B2ceikn/S12", "b2-as12", "12/2-a"]),
            ("B2/S34H", &["34/2h", "b2s34h"]),
            ("1/2/5V", &["B2/S1/C5V", "B2/S1V/C5", "g5b2s1v"]),
        ];
        for (canonical, spellings) in families {
            for spelling in spellings {
                assert_eq!(spelling.parse::<Rule>().unwrap().to_string(), canonical, "{spelling}");
            }
        }
    }

    #[test]
    fn a_bad_rule_is_refused_with_its_cause() {
        for (text, cause) in [
            ("B9/S23", "never 9"),
            ("B5/S2V", "never 5"),
            ("B2z/S", "'z' cannot follow 2"),
            ("B2-/S", "letters must follow"),
            ("B3/S23/C257", "2 to 256"),
            ("B3/S23/B4", "birth twice"),
            ("1/2/3/4", "three parts"),
            ("B2a/S2m34H", "'a' cannot follow 2"),
            ("MAPabc", "86, 22 or 6"),
            ("B03/S23History", "birth on zero"),
            ("Nonesuch", "Nonesuch.rule"),
            ("R2,C2,S2,B3,NL", "triangular"),
            ("HighLif", "did you mean HighLife"),
            ("Life++", "did you mean Life"),
            ("HighLife-", "no built-in rule"),
            ("Seeds*History", "no built-in rule"),
            ("B03/S23Investigator", "birth on zero"),
            ("345/2/4Investigator", "only a two-state rule"),
            ("r2b1c0s0007e0", "birth takes 6 hexadecimal digits"),
            ("23", "write B before"),
            ("", "empty"),
        ] {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains(text), "{message}");
        }
    }

    #[test]
    fn where_no_file_is_read_a_missing_table_is_asked_for_once() {
        for name in ["HighLif", "Nonesuch"] {
            let message = RuleFinder::default().rule(name).unwrap_err().to_string();
            assert_eq!(message.matches("rule table").count(), 1, "{message}");
        }
    }

    proptest! {
        #![proptest_config(testing::cases(2000))]

        #[test]
        fn a_rule_reads_back_as_it_is_written(rule in testing::any_spelled_rule()) {
            prop_assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        }

        #[test]
        fn any_text_is_a_rule_or_a_refusal_that_names_it(text in "(MAP)?[BSbsgCHV0-9/_acez=é:,-]{0,12}") {
            if let Err(refusal) = text.parse::<Rule>() {
                prop_assert!(refusal.to_string().contains(&text));
            }
        }
    }
}
