//! RLE's comment lines, some of which give the rule, the position or the generation.

use crate::Result;
use crate::pattern::fields::rule_after_tag;
use crate::pattern::header::Header;
use crate::pattern::text::{TextReader, after};
use crate::rule::RuleText;

/// Consumes the `line` that comes next, as a directive if it is one and otherwise as a comment.
pub fn take_comment(text: &mut TextReader, line: &str, header: &mut Header) -> Result<()> {
    if let Some(fields) = after(line, "#CXRLE") {
        read_extended_fields(text, line, fields, header)?;
    } else if let Some(rule) = rule_in(line) {
        header.rule = text.rule(line, rule);
    } else {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

/// In RLE, `#r` gives the rule. `#R` is also an old way to give the position, so it counts only if
/// it is followed by a rule that needs no file.
fn rule_in(line: &str) -> Option<&str> {
    let rule = rule_after_tag(line)?;
    let is_more_than_numbers = rule.contains(|c: char| c == '/' || c.is_alphabetic());
    let is_a_rule =
        line.starts_with("#r") || (is_more_than_numbers && RuleText::needs_no_file(rule));
    is_a_rule.then_some(rule)
}

/// Reads Golly's `Pos=x,y Gen=n`. `fields` is a slice of the `line` that comes next.
fn read_extended_fields(
    text: &TextReader,
    line: &str,
    fields: &str,
    header: &mut Header,
) -> Result<()> {
    if let Some(position) = value_of("pos", fields) {
        // A missing y is an empty slice at the end, so that the error has a column.
        let (x, y) = position.split_once(',').unwrap_or((position, &position[position.len()..]));
        header.origin = Some([text.big_coordinate(line, x)?, text.big_coordinate(line, y)?].into());
    }
    if let Some(generation) = value_of("gen", fields) {
        header.generation = text.generation(line, generation)?;
    }
    Ok(())
}

/// What follows a key and its `=`, up to the next word. The key is given in lower case.
fn value_of<'a>(key: &str, fields: &'a str) -> Option<&'a str> {
    let after_key = fields.to_ascii_lowercase().find(key)? + key.len();
    let rest = fields[after_key..].trim_start().strip_prefix('=')?;
    let mut spaces = rest.match_indices(' ').map(|(at, _)| at);
    let end = spaces.find(|at| rest[at + 1..].starts_with(char::is_alphabetic));
    Some(&rest[..end.unwrap_or(rest.len())])
}
