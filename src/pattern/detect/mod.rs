//! Recognises a file's format from its content, and finds the pattern among the prose of a post.
//!
//! A file's name is never used, since a pattern may be pasted, piped or misnamed. [`start`] takes
//! these steps, and stops at the first that decides:
//!
//! 1. It refuses bytes that are not text.
//! 2. It recognises the two syntaxes that can be told at a glance: the exact output of `--print`,
//!    and MCell.
//! 3. It consumes the [`preamble`]: leading comments, and any rule file among them.
//! 4. It refuses what looks like a pattern but is none: a rule table, and a 3D pattern.
//! 5. It searches the lines in view for [`evidence`] of each syntax, from the strongest to the weakest.
//! 6. It consumes the lines before that evidence as comments.
//!
//! Each format's own module says which lines look like its own. This one weighs those answers.

mod evidence;
mod lines;
mod preamble;
mod rows;

use super::format::Syntax;
use super::header::Header;
use super::text::{TextReader, after, first_line};
use super::{foreign, mcell, printed, rle};
use crate::rule::RuleSource;
use crate::util::error::refuse;
use crate::{Error, Result};
use lines::{is_comment, lines_in};
use preamble::ONLY_A_RULE;

const NOT_TEXT: &str = "it is not text, and so not a pattern";
const NO_PATTERN: &str = "no pattern was found; teralife reads RLE, plaintext, Life 1.05, Life 1.06, macrocell, MCell, dblife, PNG, zip archives, apgcodes and boards of 0 and 1";

/// Reads up to where the pattern begins. Returns its syntax, and what the text before it says.
pub fn start(text: &mut TextReader) -> Result<(Syntax, Header)> {
    let mut header = Header::default();
    if foreign::is_binary(text.view()?) {
        refuse!("{NOT_TEXT}");
    }
    if let Some(syntax) = at_a_glance(text)? {
        return Ok((syntax, header));
    }
    preamble::take(text, &mut header)?;

    let view = text.view()?;
    refuse_look_alikes(view)?;
    let Some(found) = evidence::find(view) else { return Err(why_none(text, &header)?) };

    let prose_lines = take_as_comments(text, found.line, &mut header)?;
    if found.syntax == Syntax::Printed {
        header.notes.push("its rows have no dots, so their spaces are taken as dead cells".into());
    }
    if prose_lines > 0 {
        let lines = if prose_lines == 1 { "line" } else { "lines" };
        let note = format!("took {prose_lines} {lines} of text before the pattern as comments");
        header.notes.push(note);
    }
    Ok((found.syntax, header))
}

/// The syntax, if the start of the text leaves no doubt. The reader is then at the pattern.
fn at_a_glance(text: &mut TextReader) -> Result<Option<Syntax>> {
    let view = text.view()?;
    // The server's text has one line before its board.
    let has_a_heading = view.starts_with(b"generation ");
    let heading = if has_a_heading { (first_line(view).len() + 1).min(view.len()) } else { 0 };
    if printed::is_exact(&view[heading..]) {
        text.skip(heading);
        return Ok(Some(Syntax::Printed));
    }
    let is_mcell = view.trim_ascii_start().starts_with(mcell::SIGNATURE.as_bytes());
    Ok(is_mcell.then_some(Syntax::MCell))
}

/// Refuses a `.table` or `.tree` file, and a 3D pattern. Their lines could pass for cells.
fn refuse_look_alikes(view: &[u8]) -> Result<()> {
    let Some(first) = lines_in(view).next() else { return Ok(()) };
    if RuleSource::is_definition_header(&first) {
        refuse!("{ONLY_A_RULE}");
    }
    if after(&first, "3D version=").is_some() {
        refuse!("{}", rle::THREE_DIMENSIONS);
    }
    Ok(())
}

/// The error for a text in which no pattern was found after the preamble.
fn why_none(text: &mut TextReader, header: &Header) -> Result<Error> {
    let view = text.view()?;
    let cause = if lines_in(view).next().is_none() && header.metadata.is_empty() {
        "it is empty"
    } else if lines_in(view).all(|line| is_comment(&line)) {
        "it has comments and no cells; it may be cut short"
    } else if view.contains(&0) {
        NOT_TEXT
    } else {
        // Move to the first line that is not blank, for the error to name it.
        text.next_line()?;
        return Ok(text.error(0, NO_PATTERN));
    };
    Ok(Error::Input(cause.into()))
}

/// Consumes so many lines that are not blank. Returns how many of them were not marked as comments.
fn take_as_comments(text: &mut TextReader, count: usize, header: &mut Header) -> Result<usize> {
    let mut prose_lines = 0;
    for _ in 0..count {
        let line = text.next_line()?.unwrap_or_default();
        prose_lines += usize::from(!is_comment(&line));
        rle::take_comment(text, &line, header)?;
    }
    Ok(prose_lines)
}
