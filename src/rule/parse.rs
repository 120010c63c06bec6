//! Parses a rule in any supported notation.

use std::str::FromStr;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::compass::CENTRE;
use super::extension::Extension;
use super::history::Markings;
use super::range::is_range_rule;
use super::{Neighbourhood, Notation, Parsed, RangeRule, Rule, RuleFinder, TruthTable, names};
use crate::util::format;
use crate::{Error, Result};

/// The base64 of MAP rules: padding is optional, and the last character's spare bits are ignored.
pub(super) const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads a spelling or a name. A rule table is looked for in the folders that `TERALIFE_RULES`
/// lists, and in Golly's.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RuleFinder::usual().rule(text)
    }
}

/// Makes a rule of more states from a two-state one.
type AddStates = fn(Rule) -> Parsed<Rule>;

/// What may follow a two-state rule.
const ENDINGS: [(&str, AddStates); 3] = [
    ("History", |base| base.with_markings(Markings::History)),
    ("Super", |base| base.with_markings(Markings::Super)),
    ("Investigator", Rule::with_investigator_states),
];

/// Reads a rule that is spelled out, perhaps with one of the [`ENDINGS`]. Of the names, it knows only
/// Life, and any before such an ending.
pub(super) fn spelled(text: &str) -> Parsed<Rule> {
    if let Some((base, add_states)) = split_ending(text)
        && let Ok(base) = plain(spelling_of_base(base))
    {
        return add_states(base);
    }
    plain(text)
}

/// What the text before an ending spells. A name may be joined to the ending, as in `life-history`.
fn spelling_of_base(base: &str) -> &str {
    let without_joint = base.strip_suffix(['-', '_']).unwrap_or(base);
    names::spelling(base).or(names::spelling(without_joint)).unwrap_or(base)
}

/// The text before one of the [`ENDINGS`], and what that ending does.
pub(super) fn split_ending(text: &str) -> Option<(&str, AddStates)> {
    ENDINGS.into_iter().find_map(|(ending, add_states)| {
        let (base, last) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
        last.eq_ignore_ascii_case(ending).then_some((base, add_states))
    })
}

/// Reads a spelling that has none of the [`ENDINGS`].
fn plain(text: &str) -> Parsed<Rule> {
    if text.eq_ignore_ascii_case("Life") {
        return Ok(Rule::default());
    }
    if let Some((prefix, map)) = text.split_at_checked(3)
        && prefix.eq_ignore_ascii_case("MAP")
    {
        return by_map(map);
    }
    if let Some(number) = text.strip_prefix(['W', 'w']).and_then(|number| number.parse().ok()) {
        return wolfram(number);
    }
    if is_range_rule(text) {
        let rule = RangeRule::parse(text)?;
        return Rule::intern(rule.to_string(), || Ok(Extension::Range(rule)))
            .map_err(|error| error.to_string());
    }
    by_counts(text)
}

/// Whether a text that is no rule's spelling was meant as a name.
pub(super) fn looks_like_a_name(text: &str) -> bool {
    let is_map = text.starts_with("MAP");
    !is_map
        && !text.contains('/')
        && text.chars().take(2).filter(|c| c.is_alphabetic()).count() == 2
}

/// One of Wolfram's elementary rules. Each generation of its row is born below the last.
fn wolfram(number: u64) -> Parsed<Rule> {
    let even = u8::try_from(number).ok().filter(|number| number % 2 == 0);
    let number = even.ok_or(
        "a Wolfram rule has an even number from 0 to 254; an odd one would fill all empty space",
    )?;
    let table = TruthTable::from_fn(|block| block & CENTRE != 0 || number >> (block >> 6) & 1 == 1);
    Ok(Rule {
        notation: Some(Notation::Wolfram(number)),
        ..Rule::of_table(table, Neighbourhood::Moore, 0)
    })
}

/// Reads a count of states, in a spelling or in a rule file.
pub(super) fn parse_states(text: &str) -> Parsed<usize> {
    let states = text.parse().ok().filter(|states| (2..=256).contains(states));
    states.ok_or_else(|| {
        format!("the number of states is from 2 to 256, not {}", format::quoted(text))
    })
}

fn dying_states(states: &str) -> Parsed<u8> {
    Ok((parse_states(states)? - 2) as u8)
}

/// Reads what follows `MAP`. A slash is a base64 digit too, so only the length tells whether the
/// text ends in a number of states.
fn by_map(text: &str) -> Parsed<Rule> {
    let neighbourhood_of = |map: &str| match map.trim_end_matches('=').len() {
        86 => Some(Neighbourhood::Moore),
        22 => Some(Neighbourhood::Hexagonal),
        6 => Some(Neighbourhood::VonNeumann),
        _ => None,
    };
    let (map, states) = match text.rsplit_once('/') {
        Some(parts) if neighbourhood_of(text).is_none() => parts,
        _ => (text, "2"),
    };
    let neighbourhood = neighbourhood_of(map)
        .ok_or_else(|| format!("MAP takes 86, 22 or 6 characters, not {}", text.len()))?;
    let bytes = BASE64.decode(map).map_err(|_| "MAP takes only letters, digits, + and /")?;
    let blocks: Vec<usize> = neighbourhood.blocks().collect();
    let table = TruthTable::from_fn(|block| {
        let bit = blocks.partition_point(|&b| b < block & (neighbourhood.mask() | CENTRE));
        bytes[bit / 8] >> (7 - bit % 8) & 1 == 1
    });
    Ok(Rule::of_table(table, neighbourhood, dying_states(states)?))
}

/// The parts of a rule that is spelled by neighbour counts, in the order that bare digits take.
const PARTS: [&str; 3] = ["survival", "birth", "the number of states"];

fn by_counts(text: &str) -> Parsed<Rule> {
    let mut text: String = text.to_ascii_lowercase().split_whitespace().collect();
    let neighbourhood = take_neighbourhood(&mut text);
    let [survival, birth, states] = split_parts(&text)?;
    let survival = counts(survival.unwrap_or(""), neighbourhood)?;
    let birth = counts(birth.unwrap_or(""), neighbourhood)?;
    let alive = TruthTable::from_fn(|block| block & CENTRE != 0);
    let table = alive & survival | !alive & birth;
    let dying_states = dying_states(states.unwrap_or("2"))?;
    let rule = Rule::of_table(table, neighbourhood, dying_states);
    let needs_letters = rule.is_hexagonal() && rule.to_string().starts_with("MAP");
    Ok(Rule { notation: needs_letters.then_some(Notation::HexagonalLetters), ..rule })
}

/// Removes the suffix `h` or `v`, if there is one, and returns what it stands for.
fn take_neighbourhood(text: &mut String) -> Neighbourhood {
    // Before a digit the letter is no suffix, as in Catagolue's `v2`.
    let is_suffix = |&at: &usize| !text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    match text.rfind(['h', 'v']).filter(is_suffix).map(|at| text.remove(at)) {
        Some('h') => Neighbourhood::Hexagonal,
        Some(_) => Neighbourhood::VonNeumann,
        None => Neighbourhood::Moore,
    }
}

/// Finds the text of each of the [`PARTS`].
fn split_parts(text: &str) -> Parsed<[Option<&str>; 3]> {
    if text.is_empty() {
        return Err("it is empty; Conway's rule is B3/S23".into());
    }
    let mut parts = [None; 3];
    let labelled = text.contains(['b', 's']);
    if !labelled && !text.contains(['/', '_']) {
        return Err("write B before the birth counts and S before the survival counts".into());
    }
    let pieces = text.split(['/', '_']).flat_map(split_before_labels);
    for (position, piece) in pieces.enumerate().filter(|(_, p)| !(labelled && p.is_empty())) {
        let (part, body) = match piece.as_bytes().first() {
            Some(b's') => (0, &piece[1..]),
            Some(b'b') => (1, &piece[1..]),
            Some(b'c' | b'g') => (2, &piece[1..]),
            // In `B3/23` the half with no letter is whichever is missing.
            _ if labelled && position < 2 => (usize::from(text.contains('s')), piece),
            _ => (position, piece),
        };
        match parts.get_mut(part) {
            Some(slot @ None) => *slot = Some(body),
            Some(_) => return Err(format!("it gives {} twice", PARTS[part])),
            None => return Err("it has more than three parts".into()),
        }
    }
    Ok(parts)
}

/// Cuts `g4b2s345` into `g4`, `b2` and `s345`.
fn split_before_labels(text: &str) -> Vec<&str> {
    let labels = text.match_indices(['b', 's', 'g']).map(|(at, _)| at).filter(|&at| at > 0);
    let cuts: Vec<usize> = [0].into_iter().chain(labels).chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// The blocks that a list such as `23` or `2-a3ij` allows, whatever their centre.
fn counts(list: &str, neighbourhood: Neighbourhood) -> Parsed<TruthTable> {
    let mut allowed = TruthTable::default();
    let mut rest = list;
    while let Some(digit) = rest.chars().next() {
        let count = digit.to_digit(10).ok_or_else(|| {
            format!("{} stands where a count should", format::quoted(&digit.to_string()))
        })? as usize;
        if count > neighbourhood.size() {
            return Err(format!("a cell has {} neighbours, never {count}", neighbourhood.size()));
        }
        let end = rest[1..].find(|c: char| c.is_ascii_digit()).map_or(rest.len(), |at| at + 1);
        let (letters, excluded) = match rest[1..end].strip_prefix('-') {
            Some("") => return Err(format!("letters must follow the '-' after {count}")),
            Some(letters) => (letters, true),
            None => (&rest[1..end], end == 1),
        };
        check_letters(letters, count, neighbourhood)?;
        let listed =
            |block| neighbourhood.letter(block).is_some_and(|letter| letters.contains(letter));
        allowed = allowed
            | TruthTable::from_fn(|block| {
                neighbourhood.count(block) == count && listed(block) != excluded
            });
        rest = &rest[end..];
    }
    Ok(allowed)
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
