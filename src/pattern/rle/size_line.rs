//! Reads an RLE's header line: `x = W, y = H`, and then perhaps `rule = R` and other keys.

use super::recognise::is_body;
use crate::Result;
use crate::pattern::Header;
use crate::pattern::text::{TextReader, after};
use crate::rule::RuleText;
use crate::util::format;

pub const THREE_DIMENSIONS: &str =
    "it is one of Golly's three-dimensional patterns, and teralife runs only two dimensions";

const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// Consumes the header, which begins at `start` in the line. Pasting may have joined the cells to
/// its end, and those are left to be read.
pub fn read(text: &mut TextReader, line: &str, start: usize, header: &mut Header) -> Result<()> {
    let mut rest = &line[start..];
    for (side, key) in ["x", "y"].into_iter().enumerate() {
        let Some(value) = after(rest, key).and_then(|rest| rest.trim_start().strip_prefix('='))
        else {
            return Err(text.error_in(line, rest, format!("expected '{key} =' here")));
        };
        let value = value.trim_start();
        let end = value.find(SEPARATORS).unwrap_or(value.len());
        header.frame[side] = text.coordinate(line, &value[..end])?;
        rest = value[end..].trim_start_matches(SEPARATORS);
    }
    let rest = read_other_keys(text, line, rest, header)?;
    if rest.is_empty() {
        return text.skip_line();
    }
    // A byte that is not UTF-8 is longer in `line` than in the file, so the offset of the rest
    // would be wrong.
    if line.contains(char::REPLACEMENT_CHARACTER) {
        return Err(text.error_in(line, rest, "expected the end of the header"));
    }
    text.skip(line.len() - rest.len());
    Ok(())
}

/// Reads the keys after `x` and `y`, from `rest`, which is the end of `line`. Returns what is left.
fn read_other_keys<'a>(
    text: &TextReader,
    line: &str,
    mut rest: &'a str,
    header: &mut Header,
) -> Result<&'a str> {
    let mut ignored = Vec::new();
    while let Some((key, after_key)) = split_key(rest) {
        let (value, after_value) = after_key.split_at(value_end(after_key));
        let value = value.trim().trim_end_matches(SEPARATORS);
        match key.to_ascii_lowercase().as_str() {
            "rule" => header.rule = text.rule(line, value).or(header.rule.take()),
            "z" => return Err(text.error_in(line, key, THREE_DIMENSIONS)),
            // To ignore a misspelt key would run the pattern under another rule.
            _ if value.contains('/') && RuleText::needs_no_file(value) => {
                return Err(text.error_in(line, key, "expected 'rule =' before a rule"));
            }
            _ => ignored.push(key),
        }
        rest = after_value.trim_start_matches(SEPARATORS);
    }
    if !ignored.is_empty() {
        header.notes.push(format!("ignored {} in the header", format::quoted(&ignored.join(", "))));
    }
    Ok(rest)
}

/// The key that a text begins with, and all that follows its `=`.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let (key, rest) = text.split_at(end);
    let rest = rest.trim_start().strip_prefix('=')?;
    key.starts_with(|c: char| c.is_ascii_alphabetic()).then_some((key, rest))
}

/// Where the value that a text begins with ends: at the next key, or at cells. A value may have
/// separators in it, as `Day & Night` and `B3/S23:T30,20` do.
fn value_end(text: &str) -> usize {
    let first = text.len() - text.trim_start().len();
    let last_row_end = text.rfind(['$', '!']).unwrap_or(0);
    let ends_value = |&at: &usize| {
        let next = &text[at + 1..];
        let begins_cells = text[at..].starts_with(' ') && at < last_row_end && is_body(next);
        split_key(next).is_some() || begins_cells
    };
    // The search starts within the value, since a MAP rule's padding makes it look like a key.
    let mut separators = text[first..].match_indices(SEPARATORS).map(|(at, _)| first + at);
    separators.find(ends_value).unwrap_or(text.len())
}
