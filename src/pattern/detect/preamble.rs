//! Consumes the comments, and any rule file, with which a text begins.
//!
//! They may be longer than the reader's view, so they must be out of the way before the search for
//! the pattern begins.

use super::lines::{announced_format, is_comment, is_hashes, lines_in};
use crate::Result;
use crate::pattern::header::Header;
use crate::pattern::rle;
use crate::pattern::text::{TextReader, first_line};
use crate::util::error::refuse;

pub const ONLY_A_RULE: &str = "it is a rule and not a pattern; give it as the rule, or put it in a zip archive with its pattern";

/// How many lines of `#` are searched for a dot, which would show that they are cells.
const HASH_LINES_SEARCHED: usize = 64;

/// The first line that is left keeps its leading spaces, which may be cells.
pub fn take(text: &mut TextReader, header: &mut Header) -> Result<()> {
    take_comments(text, header)?;
    if text.view()?.trim_ascii_start().starts_with(b"@RULE") {
        take_rule(text, header)?;
        take_comments(text, header)?;
    }
    Ok(())
}

/// Consumes comments, up to a line that announces a format or that may have cells.
///
/// The hard case is a line of `#`, which may be the top row of a board or a decoration:
///
/// ```text
/// ###        #####        ##########
/// #..        #####        # glider #
///            .O.          ##########
///                         .#.
/// a board    a banner     a frame, and then a board
/// ```
///
/// Consecutive lines of `#` are a board if a line among them has a dot. But a line that repeats the
/// one which opened a frame closes that frame, even if a board follows at once.
fn take_comments(text: &mut TextReader, header: &mut Header) -> Result<()> {
    // The line of `#` that opened a frame, until the same line closes it.
    let mut frame_line = None;
    // Whether the last line was in a banner. A banner is checked only once, at its first line.
    let mut is_in_a_banner = false;
    while let Some(line) = peek_line(text)? {
        if !is_comment(&line) || announced_format(&line).is_some() {
            break;
        }
        let closes_frame = frame_line.take_if(|opening| *opening == line).is_some();
        if !closes_frame && !is_in_a_banner && begins_with_a_board_of_hashes(text.view()?) {
            break;
        }
        is_in_a_banner = is_hashes(&line) && !closes_frame;
        if is_hashes(&line) && frame_line.is_none() && header.metadata.is_empty() {
            frame_line = Some(line);
        }
        let line = text.next_line()?.unwrap_or_default();
        rle::take_comment(text, &line, header)?;
    }
    Ok(())
}

/// The next line that is not blank. Nothing is consumed unless all that is in view is blank.
fn peek_line(text: &mut TextReader) -> Result<Option<String>> {
    loop {
        let view = text.view()?;
        let line = lines_in(view).next();
        if line.is_some() || view.is_empty() {
            return Ok(line);
        }
        let blank = view.len();
        text.skip(blank);
    }
}

fn begins_with_a_board_of_hashes(view: &[u8]) -> bool {
    let mut hashes = lines_in(view).take(HASH_LINES_SEARCHED).take_while(|line| is_hashes(line));
    hashes.any(|line| line.contains('.'))
}

/// Consumes a rule's text, up to a line that surely belongs to a pattern.
fn take_rule(text: &mut TextReader, header: &mut Header) -> Result<()> {
    loop {
        let view = text.view()?;
        if view.is_empty() {
            refuse!("{ONLY_A_RULE}");
        }
        let line = String::from_utf8_lossy(first_line(view));
        if line.starts_with("#CXRLE") || announced_format(line.trim()).is_some() {
            return Ok(());
        }
        text.take_rule_line(header, 0)?;
    }
}
