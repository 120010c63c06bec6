//! Parses the lines of a macrocell file.

use std::ops::RangeInclusive;

use super::tree::{MacrocellNode, MacrocellTree};
use crate::Result;
use crate::grid::BigPoint;
use crate::grid::quadtree::MAX_LEVEL;
use crate::pattern::fields::{begins_with_a_number, rule_after_tag};
use crate::pattern::header::Header;
use crate::pattern::prose::take_trailing_prose;
use crate::pattern::text::{TextReader, after};
use crate::util::format;

/// What comes before each line of an embedded rule file.
pub const RULE_PREFIX: &str = "#T ";

/// Reads from the `[M2]` line to the end of the text.
pub fn read(text: &mut TextReader, header: &mut Header) -> Result<MacrocellTree> {
    header.origin = Some(BigPoint::ORIGIN);
    text.lower_gzip_allowance();
    // Skip the `[M2]` line.
    text.next_line()?;
    text.skip_line()?;
    let mut tree = MacrocellTree::default();
    while let Some(line) = text.next_line()? {
        if line.starts_with('#') {
            take_directive(text, &line, header)?;
        } else if begins_with_a_number(&line) {
            tree.push(branch(text, &line, &tree)?);
            text.skip_line()?;
        } else if is_node(&line) {
            tree.push(leaf(text, &line)?);
            text.skip_line()?;
        } else {
            take_trailing_prose(text, header, is_node, "a line is a leaf or five numbers")?;
        }
    }
    tree.check_is_whole()?;
    Ok(tree)
}

fn is_node(line: &str) -> bool {
    line.starts_with(['.', '*', '$']) || begins_with_a_number(line)
}

/// Consumes a line that begins with `#`.
fn take_directive(text: &mut TextReader, line: &str, header: &mut Header) -> Result<()> {
    let generation =
        after(line, "#G").filter(|rest| rest.starts_with(|c: char| c == ' ' || c.is_ascii_digit()));
    let continues_a_rule_file = header.embedded_rule.is_some() && line.starts_with("#T");
    if let Some(rule) = rule_after_tag(line) {
        header.rule = text.rule(line, rule);
    } else if let Some(generation) = generation {
        header.generation = text.generation(line, generation)?;
    } else if line.starts_with("#T @RULE") || continues_a_rule_file {
        return text.take_rule_line(header, RULE_PREFIX.len());
    } else if line.starts_with("#FRAME") {
        return Err(text.error(0, "timelines are not supported; save one frame from Golly"));
    } else {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

/// Parses a level and four quarters, which must be among the tree's nodes so far.
fn branch(text: &TextReader, line: &str, tree: &MacrocellTree) -> Result<MacrocellNode> {
    let mut fields = line.split_whitespace();
    let [Some(level), Some(nw), Some(ne), Some(sw), Some(se), None] =
        [(); 6].map(|()| fields.next())
    else {
        let cause = "a node is five numbers: its level and its four quarters";
        return Err(text.error_in(line, line, cause));
    };
    let number_in = |field: &str, allowed: RangeInclusive<u32>, what: &str| match field.parse() {
        Ok(number) if allowed.contains(&number) => Ok(number),
        _ => {
            let (least, most) = allowed.into_inner();
            let cause = format!("{what} is from {least} to {most}, not {}", format::quoted(field));
            Err(text.error_in(line, field, cause))
        }
    };
    let level = number_in(level, 1..=MAX_LEVEL, "within the limit, a level")?;
    if level == 1 {
        let mut states = [0; 4];
        for (state, field) in states.iter_mut().zip([nw, ne, sw, se]) {
            *state = number_in(field, 0..=u8::MAX.into(), "a state")? as u8;
        }
        return Ok(MacrocellNode::States(states));
    }
    let mut quarters = [0; 4];
    for (quarter, field) in quarters.iter_mut().zip([nw, ne, sw, se]) {
        *quarter = number_in(field, 0..=tree.last_number(), "an earlier node's number")?;
        if tree.level_of(*quarter).is_some_and(|own| own != level - 1) {
            let cause = format!("node {field} is not of level {}", level - 1);
            return Err(text.error_in(line, field, cause));
        }
    }
    Ok(MacrocellNode::Quarters { level, quarters })
}

/// Parses rows of `.` and `*`, each ended by `$`.
fn leaf(text: &TextReader, line: &str) -> Result<MacrocellNode> {
    let mut rows = [0; 8];
    let (mut x, mut y) = (0, 0);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'$' => {
                x = 0;
                y += 1;
            }
            b'.' | b'*' if x >= 8 || y >= 8 => {
                return Err(text.error(at, "a leaf is at most 8 by 8"));
            }
            b'.' | b'*' => {
                rows[y] |= u8::from(byte == b'*') << x;
                x += 1;
            }
            _ => return Err(text.unexpected(at, "a leaf has only ., * and $")),
        }
    }
    Ok(MacrocellNode::Leaf(rows))
}
