//! Run-length encoding: Golly's usual format.

mod body;
mod recording;
mod size_line;
mod write;

use super::fields::{is_known_rule, rule_after_tag};
use super::text::{TextReader, after};
use super::{Canvas, Header};
use crate::Result;

pub use size_line::THREE_DIMENSIONS;
pub use write::write;

/// Consumes a comment line, which may be a `#CXRLE` or rule directive.
pub fn comment(text: &mut TextReader, line: &str, header: &mut Header) -> Result<()> {
    if let Some(fields) = after(line, "#CXRLE") {
        extended_fields(text, line, fields, header)?;
    } else if let Some(rule) = rule_in(line) {
        header.rule = text.rule(line, rule);
    } else {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

/// In RLE, `#R` is also an old way to give the position, so it counts only with a known rule.
fn rule_in(line: &str) -> Option<&str> {
    rule_after_tag(line).filter(|rule| {
        line.starts_with("#r")
            || (rule.contains(|c: char| c == '/' || c.is_alphabetic()) && is_known_rule(rule))
    })
}

/// Reads `Pos=x,y Gen=n`.
fn extended_fields(text: &TextReader, line: &str, fields: &str, header: &mut Header) -> Result<()> {
    let lower = fields.to_ascii_lowercase();
    let value = |key: &str| {
        let rest = fields[lower.find(key)? + key.len()..].trim_start().strip_prefix('=')?;
        let next_key =
            rest.match_indices(' ').find(|(at, _)| rest[at + 1..].starts_with(char::is_alphabetic));
        Some(next_key.map_or(rest, |(at, _)| &rest[..at]))
    };
    if let Some(position) = value("pos") {
        let (x, y) = position.split_once(',').unwrap_or((position, &position[position.len()..]));
        header.origin = Some([text.big_coordinate(line, x)?, text.big_coordinate(line, y)?].into());
    }
    if let Some(generation) = value("gen") {
        header.generation = text.generation(line, generation)?;
    }
    Ok(())
}

/// Where `x = W, y = H` begins in a line. A forum may have put a label in front.
pub fn size_line_start(line: &str) -> Option<usize> {
    let is_key =
        |text: &str, key| after(text, key).is_some_and(|rest| rest.trim_start().starts_with('='));
    line.match_indices(['x', 'X']).map(|(at, _)| at).take(20).find(|&at| {
        let label = line[..at].trim_end().to_ascii_lowercase();
        let is_label =
            label.is_empty() || label.ends_with([':', ']', '`']) || label.ends_with("select all");
        is_label
            && is_key(&line[at..], "x")
            && line[at..].match_indices(['y', 'Y']).any(|(y, _)| is_key(&line[at + y..], "y"))
    })
}

/// Whether a line is cells and nothing else, up to any `!`. Capitals alone may be prose, and do not
/// count.
pub fn is_body(line: &str) -> bool {
    let cells = line.split('!').next().unwrap_or(line);
    let two_state = cells.chars().all(|c| matches!(c, 'b' | 'o' | '$' | '0'..='9' | ' '));
    let any_state = cells.chars().all(is_body_character);
    let has_count =
        cells.contains(|c: char| c.is_ascii_digit()) && cells.contains(char::is_alphabetic);
    let is_one_word = !cells.contains(' ') && (has_count || line.ends_with('!'));
    (two_state && cells.contains(['b', 'o', '$']))
        || (any_state && (cells.contains('$') || is_one_word))
}

/// Whether a line consists mostly of RLE characters.
pub fn is_nearly_body(line: &str) -> bool {
    let usual =
        line.chars().filter(|c| matches!(c, 'b' | 'o' | 'A' | '.' | '$' | '!' | '0'..='9')).count();
    let is_mostly_usual =
        3 * usual >= 2 * line.chars().count() && line.contains(['b', 'o', 'A', '$']);
    is_mostly_usual || (line.contains('$') && !line.contains(' '))
}

fn is_body_character(c: char) -> bool {
    matches!(c, 'b' | 'o'..='z' | 'A'..='X' | '.' | '$' | '0'..='9' | ' ')
}

pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let line = text.next_line()?.unwrap_or_default();
    if let Some(start) = size_line_start(&line) {
        size_line::read(text, &line, start, header)?;
    }
    body::read(text, header, canvas)?;
    let comments = header.metadata.comments.len();
    text.take_comments(header)?;
    if header.metadata.comments[comments..].iter().any(|line| size_line_start(line).is_some()) {
        header.notes.push("another pattern follows the first one's '!', and was not read".into());
    }
    Ok(())
}
