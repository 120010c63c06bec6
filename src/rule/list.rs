//! Divides a list of rules at its commas, though a range rule has commas of its own.

use std::path::Path;

use super::file::source::RuleSource;
use super::unsupported;

/// The rules in a list, as they are written there.
pub fn split(list: &str) -> Vec<String> {
    // A file's path may have commas too.
    if Path::new(list).is_file() {
        return vec![list.into()];
    }
    let pieces = Vec::from_iter(list.split(',').map(str::trim));
    let mut rules = Vec::new();
    let mut rest = &pieces[..];
    while !rest.is_empty() {
        let (rule, later) = rest.split_at(length_of_first_rule(rest));
        rules.push(rule.join(","));
        rest = later;
    }
    rules
}

/// The two rules of an item such as `B3/S23..B36/S238`, which stands for every rule from one to the
/// other. `None` for any other item: a range rule and a file's path may have two dots too.
pub fn ends_of_span(item: &str) -> Option<[&str; 2]> {
    let is_one_rule = item.contains(',') || RuleSource::has_extension(item);
    let (least, greatest) = item.split_once("..").filter(|_| !is_one_rule)?;
    Some([least.trim(), greatest.trim()])
}

/// How many of the pieces between commas the first rule takes.
fn length_of_first_rule(pieces: &[&str]) -> usize {
    // The first piece, and the plain numbers that follow it.
    let with_numbers = 1 + pieces[1..].iter().take_while(|piece| is_number(piece)).count();
    if is_number(pieces[0]) {
        // Larger than Life may be written as five numbers.
        return with_numbers.min(5);
    }
    if unsupported::family(&pieces[..with_numbers].join(",")).is_some() {
        // It stays whole, for the error to name its family.
        return with_numbers;
    }
    if !pieces[0].strip_prefix(['R', 'r']).is_some_and(is_number) {
        return 1;
    }
    // A range rule has its labelled parts in this order, and a list of counts may follow each.
    let mut length = 1;
    for label in ['C', 'M', 'S', 'B'] {
        if pieces.get(length).is_some_and(|piece| has_label(piece, label)) {
            length += 1;
            length += pieces[length..].iter().take_while(|piece| is_span(piece)).count();
        }
    }
    length + length_of_neighbourhood(&pieces[length..])
}

/// How many pieces the neighbourhood takes, if they begin with one. Weights may have multipliers
/// after them.
fn length_of_neighbourhood(pieces: &[&str]) -> usize {
    let upper = Vec::from_iter(pieces.iter().take(2).map(|piece| piece.to_ascii_uppercase()));
    let is_digits = |text: &str| {
        let digits = text.trim_end_matches(['H', 'L']);
        !digits.is_empty() && digits.chars().all(|c| c.is_ascii_hexdigit())
    };
    let Some(shape) = upper.first().and_then(|piece| piece.strip_prefix('N')) else { return 0 };
    match shape.split_at_checked(1) {
        Some(("W", weights)) if is_digits(weights) => {
            1 + usize::from(upper.get(1).is_some_and(|multipliers| is_digits(multipliers)))
        }
        // A mask, or a single letter.
        Some(("@", _) | (_, "")) => 1,
        _ => 0,
    }
}

/// Whether a piece is this letter, and then perhaps a count or a span.
fn has_label(piece: &str, label: char) -> bool {
    let rest = piece.strip_prefix([label, label.to_ascii_lowercase()]);
    rest.is_some_and(|rest| rest.is_empty() || is_span(rest))
}

/// Whether a text is a count, or a span such as `7-9` or `34..58`.
fn is_span(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | '.'))
}

fn is_number(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn two_dots_make_a_span_only_between_two_rules() {
        assert_eq!(super::ends_of_span("Life .. B36/S238"), Some(["Life", "B36/S238"]));
        for item in ["B3/S23", "R5,C0,M1,S34..58,B34..45,NM", "../Mine.rule"] {
            assert_eq!(super::ends_of_span(item), None);
        }
    }

    #[test]
    fn any_two_rules_are_told_apart() {
        let rules = [
            "B3/S23",
            "B2",
            "23/36",
            "2x2",
            "Nonesuch",
            "rules/Mine.rule",
            "r2b7t9s6t11",
            "R5,C0,M1,S34..58,B34..45,NM",
            "R2,C2,S,B3,7-9,N+",
            "r2,c3,s2,4,6-9,b3,n@03ddef",
            "R1,C3,S2,B3,NW111101111,021",
            "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15",
            "R2,C2,S6-9,B7-8",
        ];
        for first in rules {
            for second in rules {
                assert_eq!(super::split(&format!("{first},{second}")), [first, second]);
            }
        }
        let in_numbers = ["5,34,45,34,58", "1,3,3,3,4", "2,7,9,6,11", "Life"];
        assert_eq!(super::split(&in_numbers.join(", ")), in_numbers);
    }
}
