//! Numbers and users' text, as messages show them.

use std::time::Duration;

use unit_prefix::NumberPrefix;

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    thousands::Separable::separate_with_commas(&number)
}

/// `1 frame`, `2 frames`.
pub fn counted(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A number of bytes as `1.50 GiB`.
pub fn bytes(count: u64) -> String {
    match NumberPrefix::binary(count as f64) {
        NumberPrefix::Standalone(bytes) => format!("{bytes} B"),
        NumberPrefix::Prefixed(prefix, number) => format!("{number:.2} {prefix}B"),
    }
}

/// A rate to three figures with its SI prefix: `87.2 G`, `940`.
pub fn scaled(value: f64) -> String {
    /// From here on, the prefixes are ones that few readers know.
    const PAST_EXA: f64 = 1e21;
    if value >= PAST_EXA {
        return format!("{value:.2e}");
    }
    // Rounding comes first, since it may carry into the next prefix: 999.6 is 1.00 k.
    let rounded = format!("{value:.2e}").parse().unwrap_or(value);
    let (number, prefix) = match NumberPrefix::decimal(rounded) {
        // Two decimals show fewer than three figures of this, and it must not be rounded twice.
        NumberPrefix::Standalone(..1.0) => (value, String::new()),
        NumberPrefix::Standalone(number) => (number, String::new()),
        NumberPrefix::Prefixed(prefix, number) => (number, format!(" {prefix}")),
    };
    let decimals = match number {
        100.0.. => 0,
        10.0.. => 1,
        _ => 2,
    };
    format!("{number:.decimals$}{prefix}")
}

/// How much was done in each second. A time too short to measure counts as a nanosecond.
pub fn per_second(amount: f64, time: Duration) -> f64 {
    amount / time.max(Duration::from_nanos(1)).as_secs_f64()
}

/// Text from a file or a flag, with control characters, line separators and bidirectional overrides
/// replaced.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let ends_a_line = |c| matches!(c, '\u{2028}' | '\u{2029}');
    let harmless = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() || reorders(c) || ends_a_line(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

/// A path as a message shows it.
pub fn path(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// Users' text in quotes. A long one is cut short, so that the message around it can be read.
pub fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("'{}…'", printable(&text[..end])),
        None => format!("'{}'", printable(text)),
    }
}

/// A name without its case, spaces and punctuation.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The name that `typed` is most likely a typo of, if any is close.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    /// Longer text is no name, and would be slow to compare.
    const MAX_LENGTH: usize = 100;
    /// With no bonus, this allows three wrong letters in ten.
    const CLOSE: f64 = 0.7;

    let typed = key(typed);
    if typed.len() >= MAX_LENGTH {
        return None;
    }
    let scored = names.map(|name| (similarity(&typed, &key(name)), name));
    let close = scored.filter(|&(score, _)| score >= CLOSE);
    close.max_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, name)| name)
}

/// 1 for equal keys and 0 for wholly different ones, plus bonuses. People often type only a part
/// of a name, or get only its end wrong, and the distance between the two is then misleadingly long.
fn similarity(typed: &str, name: &str) -> f64 {
    const SHORTEST_PART: usize = 4;
    const BONUS_FOR_A_PART: f64 = 0.5;
    const START_LENGTH: usize = 6;
    const BONUS_FOR_THE_START: f64 = 0.35;

    let is_a_part = typed.len() >= SHORTEST_PART && name.contains(typed);
    let shares_the_start = name.get(..START_LENGTH).is_some_and(|start| typed.starts_with(start));
    let bonus =
        BONUS_FOR_A_PART * f64::from(is_a_part) + BONUS_FOR_THE_START * f64::from(shares_the_start);
    strsim::normalized_damerau_levenshtein(typed, name) + bonus
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_keep_three_figures() {
        let shown = [0.1349, 0.5, 9.996, 12.34, 999.4, 999.6, 87.24e9].map(scaled);
        assert_eq!(shown, ["0.13", "0.50", "10.0", "12.3", "999", "1.00 k", "87.2 G"]);
    }

    #[test]
    fn control_characters_are_replaced() {
        assert_eq!(quoted("a\x1b[2Jb\n"), "'a\u{fffd}[2Jb\u{fffd}'");
    }
}
