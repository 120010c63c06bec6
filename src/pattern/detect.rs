//! Detects a file's format from its content, and finds the pattern among the prose of a post.

use std::ops::Range;

use super::text::{TextReader, after, first_line, is_indentation};
use super::{
    Format, Header, Syntax, apgcode, dblife, foreign, mcell, plaintext, printed, rle, table,
};
use crate::Result;
use crate::rule::RuleSource;
use crate::util::error::refuse;

/// Reads up to where the pattern begins.
pub fn start(text: &mut TextReader) -> Result<(Syntax, Header)> {
    let mut header = Header::default();
    let view = text.view()?;
    if foreign::is_binary(view) {
        refuse!("it is not text, and so not a pattern");
    }
    // The server's text has one line before its board.
    let heading = if view.starts_with(b"generation ") {
        (first_line(view).len() + 1).min(view.len())
    } else {
        0
    };
    if printed::is_exact(&view[heading..]) {
        text.skip(heading);
        return Ok((Syntax::Printed, header));
    }
    if view.trim_ascii_start().starts_with(mcell::SIGNATURE.as_bytes()) {
        return Ok((Syntax::MCell, header));
    }
    take_first_comments(text, &mut header)?;
    if text.view()?.trim_ascii_start().starts_with(b"@RULE") {
        take_rule(text, &mut header)?;
        take_first_comments(text, &mut header)?;
    }
    let view = text.view()?;
    match lines(view).next() {
        Some(line) if RuleSource::is_definition_header(&line) => refuse!("{ONLY_A_RULE}"),
        Some(line) if after(&line, "3D version=").is_some() => refuse!("{}", rle::THREE_DIMENSIONS),
        _ => {}
    }
    let (syntax, before) = match find(view) {
        Some(found) => found,
        None if is_blank(view) && header.metadata.is_empty() => refuse!("it is empty"),
        None if lines(view).all(|line| is_comment(&line)) => {
            refuse!("it has comments and no cells; it may be cut short")
        }
        None if view.contains(&0) => refuse!("it is not text, and so not a pattern"),
        None => {
            // Move to the first line that is not blank, for the error to name it.
            text.next_line()?;
            return Err(text.error(0, NO_PATTERN));
        }
    };
    let mut prose = 0;
    for _ in 0..before {
        let line = text.next_line()?.unwrap_or_default();
        prose += usize::from(!is_comment(&line));
        rle::comment(text, &line, &mut header)?;
    }
    if syntax == Syntax::Printed {
        header.notes.push("its rows have no dots, so their spaces are taken as dead cells".into());
    }
    if prose > 0 {
        let lines = if prose == 1 { "line" } else { "lines" };
        header.notes.push(format!("took {prose} {lines} of text before the pattern as comments"));
    }
    Ok((syntax, header))
}

const ONLY_A_RULE: &str = "it is a rule and not a pattern; give it as the rule, or put it in a zip archive with its pattern";
const NO_PATTERN: &str = "no pattern was found; teralife reads RLE, plaintext, Life 1.05, Life 1.06, macrocell, MCell, dblife, PNG, zip archives, apgcodes and boards of 0 and 1";

/// Consumes the leading comments, which may be longer than the buffer. The first line that is not
/// one keeps its leading spaces, which may be cells.
fn take_first_comments(text: &mut TextReader, header: &mut Header) -> Result<()> {
    // A line of `#` that opened a frame of comments, and so may close it.
    let mut frame = None;
    // The lines of a banner are checked together, at its first line.
    let mut is_in_a_banner = false;
    loop {
        let view = text.view()?;
        let Some(line) = lines(view).next() else {
            let length = view.len();
            text.skip(length);
            if length == 0 {
                return Ok(());
            }
            continue;
        };
        let closes_frame = frame.take_if(|frame| *frame == line).is_some();
        if !is_comment(&line)
            || by_signature(&line).is_some()
            || (!closes_frame && !is_in_a_banner && begins_hashes(view))
        {
            return Ok(());
        }
        is_in_a_banner = is_hashes(&line) && !closes_frame;
        if is_hashes(&line) && frame.is_none() && header.metadata.is_empty() {
            frame = Some(line);
        }
        let line = text.next_line()?.unwrap_or_default();
        rle::comment(text, &line, header)?;
    }
}

/// Consumes a rule's text that comes before an RLE pattern.
fn take_rule(text: &mut TextReader, header: &mut Header) -> Result<()> {
    loop {
        let view = text.view()?;
        if view.is_empty() {
            refuse!("{ONLY_A_RULE}");
        }
        let line = String::from_utf8_lossy(first_line(view));
        if line.starts_with("#CXRLE") || by_signature(line.trim()).is_some() {
            return Ok(());
        }
        text.take_rule_line(header, 0)?;
    }
}

fn is_blank(view: &[u8]) -> bool {
    lines(view).next().is_none()
}

/// The lines that are not blank, without their indentation.
fn lines(view: &[u8]) -> impl Iterator<Item = String> {
    view.split(|&byte| byte == b'\n').filter_map(|line| {
        Some(
            String::from_utf8_lossy(&line[line.iter().position(|&byte| !is_indentation(byte))?..])
                .trim_end()
                .to_owned(),
        )
    })
}

fn is_comment(line: &str) -> bool {
    // A spreadsheet's errors, such as `#N/A`, begin as comments do.
    let is_a_sheets_row =
        || line.contains([',', ';', '\t']) && !line.contains(' ') && table::is_nearly_row(line);
    line.starts_with(['#', '!']) && !is_a_sheets_row()
}

fn is_hashes(line: &str) -> bool {
    line.chars().all(|c| matches!(c, '#' | '.' | ' '))
}

/// Whether the next lines are rows of `#` and `.`, and not a banner of `#`.
fn begins_hashes(view: &[u8]) -> bool {
    lines(view).take(64).take_while(|line| is_hashes(line)).any(|line| line.contains('.'))
}

/// The format whose signature or size line this is.
fn by_signature(line: &str) -> Option<Format> {
    let line = after(line, "[code]").unwrap_or(line);
    match after(line, "#Life").map(str::trim_start) {
        Some(version) if version.starts_with("1.05") => Some(Format::Life105),
        Some(version) if version.starts_with("1.06") => Some(Format::Life106),
        _ if after(line, "[M2]").is_some() => Some(Format::Macrocell),
        _ => (!is_comment(line) && rle::size_line_start(line).is_some()).then_some(Format::Rle),
    }
}

/// The syntax, and how many lines that are not blank come before the pattern. A signature takes
/// priority over guesses from the content, since a word such as "boo!" is valid RLE.
fn find(view: &[u8]) -> Option<(Syntax, usize)> {
    let lines: Vec<_> = lines(view).collect();
    let first =
        |test: &dyn Fn(&str) -> bool| lines.iter().position(|line| !is_comment(line) && test(line));
    // A block includes the lines above it that are nearly RLE: they are damaged, not prose.
    let block_start = |found: usize| {
        found
            - lines[..found]
                .iter()
                .rev()
                .take_while(|line| !is_comment(line) && rle::is_nearly_body(line))
                .count()
    };

    let with_signature =
        lines.iter().enumerate().find_map(|(index, line)| Some((by_signature(line)?, index)));
    let rle = || first(&rle::is_body).map(|found| (Format::Rle, block_start(found)));
    let code = || first(&apgcode::is_apgcode).map(|found| (Format::Apgcode, found));
    let listed_code =
        || first(&|line| apgcode::first_in_list(line).is_some()).map(|at| (Format::Apgcode, at));
    let damaged = || {
        first(&|line| rle::is_nearly_body(line) && line.contains(['$', '!']))
            .map(|found| (Format::Rle, found))
    };
    let surely_rle = || first(&|line| rle::is_body(line) && line.contains('$')).and_then(|_| rle());
    let as_syntax = |(format, at)| (Syntax::Format(format), at);
    let rows = || {
        // A line of `o` is both RLE and a row, so it is no evidence of RLE.
        let rle_at = first(&|line| rle::is_body(line) && !printed::is_row(line));
        find_rows(&lines, view).filter(|&(syntax, at)| {
            syntax == Syntax::Table || rle_at.is_none_or(|rle_at| block_start(rle_at) > at)
        })
    };
    // From the strongest evidence to the weakest.
    (with_signature.or_else(surely_rle).or_else(code).map(as_syntax))
        .or_else(|| find_dblife(&lines, view).map(|at| as_syntax((Format::Plaintext, at))))
        .or_else(rows)
        .or_else(|| rle().or_else(damaged).or_else(listed_code).map(as_syntax))
}

/// The first line of a pattern that has dblife's counts or commands.
fn find_dblife(lines: &[String], view: &[u8]) -> Option<usize> {
    let found =
        lines.iter().position(|line| dblife::is_live_row(line) || dblife::is_command(line))?;
    let is_row = |line: &str| dblife::is_nearly_row(line) || plaintext::is_nearly_row(line);
    // A row with counts is valid RLE too, in which `O` is state 15.
    if lines.iter().any(|line| !is_comment(line) && rle::is_body(line) && !is_row(line)) {
        return None;
    }
    let above = lines[..found].iter().rev().take_while(|line| is_row(line) || is_comment(line));
    let block = found - above.count();
    let start = (block..found).find(|&at| !is_comment(&lines[at])).unwrap_or(found);
    // Rows further up are a part of it too, and the text between is a fault.
    match find_rows(&lines[..start], view) {
        Some((Syntax::Format(Format::Plaintext), earlier)) => Some(earlier),
        _ => Some(start),
    }
}

/// The first block of lines that is a pattern with a line for each row.
fn find_rows(lines: &[String], view: &[u8]) -> Option<(Syntax, usize)> {
    let is_row = |line: &String| {
        let is_rowlike = plaintext::is_nearly_row(line)
            || printed::is_nearly_row(line)
            || table::is_nearly_row(line);
        if is_comment(line) { is_hashes(line) } else { is_rowlike }
    };
    let is_prose = |line: &String| {
        !is_row(line) && !is_comment(line) && !table::is_bracket(line) && !line.starts_with("```")
    };
    let has_prose = lines.iter().any(is_prose);
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for block in lines.chunk_by(|a, b| is_row(a) == is_row(b)) {
        if is_row(&block[0]) {
            blocks.push(start..start + block.len());
        }
        start += block.len();
    }
    // Life 1.05 often comes without its first line.
    let first_position = lines.iter().position(|line| line.starts_with("#P"));
    let find = |needs_live_cell: bool| {
        blocks.iter().find_map(|block| {
            let position_line = first_position.filter(|&at| at < block.start);
            let is_fenced = lines[..block.start]
                .last()
                .is_some_and(|line| line.starts_with("```") || line.ends_with("[code]"));
            let is_in_prose = has_prose && position_line.is_none() && !is_fenced;
            let (syntax, skipped) =
                classify(&lines[block.clone()], view, is_in_prose, needs_live_cell)?;
            Some(match position_line {
                Some(at) if syntax == Syntax::Format(Format::Plaintext) => {
                    (Syntax::Format(Format::Life105), at)
                }
                _ => (syntax, block.start + skipped),
            })
        })
    };
    find(true).or_else(|| find(false).filter(|_| !has_prose))
}

/// What a block of rows is written in, and how many of its first lines are a banner. Among prose,
/// one row is more likely a divider such as `***`, or a number.
fn classify(
    block: &[String],
    view: &[u8],
    has_prose: bool,
    needs_live_cell: bool,
) -> Option<(Syntax, usize)> {
    let has = |marks: &[char]| block.iter().any(|line| line.contains(marks));
    let may_be_underlined = has_prose && has(&['O']);
    let is_underline = |line: &str| may_be_underlined && line.trim_matches('*').is_empty();
    let banner = block.iter().take_while(|line| is_comment(line) || is_underline(line)).count();
    let rows = Vec::from_iter(block[banner..].iter().filter(|line| !is_comment(line)));
    let is_plain = |line: &&String| plaintext::is_row(line);
    let has_letters = rows.iter().any(|line| plaintext::is_live_row(line) || printed::is_row(line));
    let is_divider = has_prose
        && !has(&['O', 'o'])
        && rows.iter().all(|line| *line == rows[0])
        && (rows.len() == 1 || !has(&['.']));

    if has_letters && is_divider {
        return None;
    }
    if has_letters
        && !rows.iter().any(|line| line.contains('.'))
        && has_leading_or_inner_spaces(&rows, view)
    {
        return Some((Syntax::Printed, banner));
    }
    if rows.iter().any(|line| plaintext::is_live_row(line))
        || (!needs_live_cell && !rows.is_empty() && rows.iter().all(is_plain))
    {
        return Some((Syntax::Format(Format::Plaintext), banner));
    }
    let valid_rows = Vec::from_iter(block.iter().filter(|line| table::is_row(line)));
    let cells = Vec::from_iter(valid_rows.iter().flat_map(|line| table::cells_in(line)));
    let has_digits = valid_rows.iter().any(|line| line.contains(['0', '1', 'T', 't', 'F', 'f']));
    // Hashes or crosses with no dot among them are a banner, or a sign-off such as `xxx`.
    let is_unambiguous = has_digits || cells.contains(&false);
    let is_enough =
        !has_prose || valid_rows.iter().map(|line| table::rows_in(line)).sum::<usize>() > 1;
    (is_unambiguous && is_enough && (cells.contains(&true) || !needs_live_cell))
        .then_some((Syntax::Table, if has_digits { banner } else { 0 }))
}

/// Whether these rows, which have no dots, use spaces for dead cells.
fn has_leading_or_inner_spaces(rows: &[&String], view: &[u8]) -> bool {
    let margins = view.split(|&byte| byte == b'\n').filter_map(|line| {
        let margin = line.iter().position(|&byte| !is_indentation(byte))?;
        printed::is_row(String::from_utf8_lossy(&line[margin..]).trim_end()).then_some(margin)
    });
    let margins = Vec::from_iter(margins.take(rows.len()));
    rows.iter().any(|line| line.contains(' ')) || margins.iter().any(|&margin| margin != margins[0])
}
