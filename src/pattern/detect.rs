//! Tells a file's format by its content, and finds the pattern among the prose of a post.

use super::text::{Text, after, decode, is_indentation};
use super::{Format, Header, apgcode, plaintext, rle};
use crate::Result;
use crate::error::refuse;

/// Reads up to where the pattern begins.
pub fn start(text: &mut Text) -> Result<(Format, Header)> {
    let mut header = Header::default();
    while let Some(line) = text.next_line()?
        && is_comment(&line)
        && by_signature(&line).is_none()
    {
        rle::comment(text, &line, &mut header)?;
    }
    let view = text.view()?;
    let (format, before) = match find(view) {
        Some(found) => found,
        None if view.is_empty() && header.about.is_empty() => refuse!("it is empty"),
        None if view.is_empty() => refuse!("it has comments and no cells; it may be cut short"),
        None if view.contains(&0) => refuse!("it is not text, and so not a pattern"),
        None if view.starts_with(b"@RULE") => refuse!("it is a rule table, which is not supported"),
        None => return Err(text.error(0, NO_PATTERN)),
    };
    let mut prose = 0;
    for _ in 0..before {
        let line = text.next_line()?.unwrap_or_default();
        prose += usize::from(!is_comment(&line));
        rle::comment(text, &line, &mut header)?;
    }
    if prose > 0 {
        let lines = if prose == 1 { "line" } else { "lines" };
        header.notes.push(format!("took {prose} {lines} of text before the pattern as comments"));
    }
    Ok((format, header))
}

const NO_PATTERN: &str = "no pattern was found; teralife reads RLE, plaintext, Life 1.05, Life 1.06, macrocell and apgcodes";

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '!'])
}

/// The format that a line announces.
fn by_signature(line: &str) -> Option<Format> {
    let line = after(line, "[code]").unwrap_or(line);
    match after(line, "#Life").map(str::trim_start) {
        Some(version) if version.starts_with("1.05") => Some(Format::Life105),
        Some(version) if version.starts_with("1.06") => Some(Format::Life106),
        _ if after(line, "[M2]").is_some() => Some(Format::Macrocell),
        _ => (!is_comment(line) && rle::size_line_start(line).is_some()).then_some(Format::Rle),
    }
}

/// The format, and how many lines that are not blank come before the pattern. A signature counts
/// for more than looks, since a word such as "boo!" is RLE too.
fn find(view: &[u8]) -> Option<(Format, usize)> {
    let unindented = view.split(|&byte| byte == b'\n').filter_map(|line| {
        Some(decode(&line[line.iter().position(|&byte| !is_indentation(byte))?..]))
    });
    let decoded: Vec<_> = unindented.collect();
    let lines: Vec<&str> = decoded.iter().map(|line| line.trim_end()).collect();
    let first =
        |test: &dyn Fn(&str) -> bool| lines.iter().position(|line| !is_comment(line) && test(line));
    // A block takes in the lines above it that are nearly of its kind: they are damaged, not prose.
    let block = |found: usize, nearly: fn(&str) -> bool| {
        found
            - lines[..found]
                .iter()
                .rev()
                .take_while(|line| !is_comment(line) && nearly(line))
                .count()
    };

    let signed =
        lines.iter().enumerate().find_map(|(index, line)| Some((by_signature(line)?, index)));
    let rle = || first(&rle::is_body).map(|found| (Format::Rle, block(found, rle::is_nearly_body)));
    let rows = || {
        let found = first(&plaintext::is_live_row).or(first(&plaintext::is_row))?;
        // Life 1.05 often comes without its first line.
        let first_block = lines[..found].iter().position(|line| line.starts_with("#P"));
        Some(
            first_block.map_or((Format::Plaintext, block(found, plaintext::is_nearly_row)), |at| {
                (Format::Life105, at)
            }),
        )
    };
    let code = || first(&apgcode::is_one).map(|found| (Format::Apgcode, found));
    let damaged = || {
        first(&|line| rle::is_nearly_body(line) && line.contains(['$', '!']))
            .map(|found| (Format::Rle, found))
    };
    let surely_rle = || first(&|line| rle::is_body(line) && line.contains('$')).and_then(|_| rle());
    let live_rows = || rows().filter(|&(_, at)| rle().is_none_or(|(_, rle_at)| rle_at > at));
    signed.or_else(surely_rle).or_else(code).or_else(live_rows).or_else(rle).or_else(damaged)
}
