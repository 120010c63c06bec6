//! Reads the `pattern` parameter, which holds a name, a code or a pattern's own text.

use crate::Result;
use crate::pattern::{Source, library};
use crate::util::error::refuse;
use crate::util::format;

/// A pattern that a visitor has sent, in any format.
pub fn source_of_bytes(bytes: &[u8]) -> Source {
    Source::memory("the pattern", bytes)
}

/// A built-in pattern, an apgcode, a soup or a pattern's text. It is never a file.
pub fn source_of_text(text: &str) -> Result<Source> {
    let trimmed = text.trim();
    if let Some(source) = Source::built_in(trimmed) {
        return source;
    }
    if looks_like_a_name(trimmed) {
        let guess = library::nearest(trimmed).map(|name| format!("; did you mean {name}?"));
        refuse!(
            "{} is no built-in pattern, apgcode or RLE{}",
            format::quoted(trimmed),
            guess.unwrap_or_default()
        );
    }
    let has_lost_its_line_breaks = trimmed.starts_with('#') && !trimmed.contains('\n');
    if has_lost_its_line_breaks {
        return Ok(source_of_bytes(with_line_breaks(trimmed).as_bytes()));
    }
    Ok(source_of_bytes(text.as_bytes()))
}

fn looks_like_a_name(text: &str) -> bool {
    let has_pattern_syntax = text.contains(['!', '$', '\n', '*']);
    let is_a_row_of_cells = text.chars().all(|letter| matches!(letter, 'O' | '.'));
    !has_pattern_syntax && !is_a_row_of_cells
}

/// Restores the lines of an RLE's comments, which are lost when it is pasted into an address bar.
/// The comments end at the size line, or, if there is none, at the last space.
fn with_line_breaks(rle: &str) -> String {
    let size_line = rle.rfind("x = ").or_else(|| rle.rfind("x="));
    let end_of_comments = size_line.or_else(|| rle.rfind(' ')).unwrap_or(0);
    let (comments, rest) = rle.split_at(end_of_comments);
    format!("{}\n{rest}", comments.replace(" #", "\n#"))
}
