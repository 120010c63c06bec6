//! Numbers and users' text, as messages show them.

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
pub fn scaled(mut value: f64) -> String {
    if value >= 1e21 {
        return format!("{value:.2e}");
    }
    let mut prefixes = [" k", " M", " G", " T", " P", " E"].into_iter();
    let mut prefix = "";
    while value >= 999.5
        && let Some(larger) = prefixes.next()
    {
        value /= 1000.0;
        prefix = larger;
    }
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}{prefix}")
}

/// Text from a file or a flag, with control characters and bidirectional overrides replaced.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let harmless = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() || reorders(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

/// A path as a message shows it.
pub fn path(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// Users' text in quotes, truncated to 60 characters.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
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
    let typed = Some(key(typed)).filter(|typed| typed.len() < 100)?;
    let similarity = |name: &str| {
        let name = key(name);
        let is_part = typed.len() >= 4 && name.contains(&typed);
        let shares_start =
            typed.len() >= 6 && name.get(..6).is_some_and(|start| typed.starts_with(start));
        let bonus = 0.5 * f64::from(is_part) + 0.35 * f64::from(shares_start);
        strsim::normalized_damerau_levenshtein(&typed, &name) + bonus
    };
    let close =
        names.map(|name| (similarity(name), name)).filter(|(similarity, _)| *similarity >= 0.7);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_keep_three_figures() {
        let shown = [0.5, 12.34, 999.4, 999.6, 87.24e9].map(scaled);
        assert_eq!(shown, ["0.50", "12.3", "999", "1.00 k", "87.2 G"]);
    }

    #[test]
    fn control_characters_are_replaced() {
        assert_eq!(quoted("a\x1b[2Jb\n"), "'a\u{fffd}[2Jb\u{fffd}'");
    }
}
