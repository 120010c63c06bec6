//! Tells the lines of RLE from prose and from the lines of other formats.

use crate::pattern::text::after;

/// How many of a line's `x`s are tried as the start of a size line.
const MOST_STARTS_TRIED: usize = 20;

/// Where `x = W, y = H` begins in a line. A forum may have put a label in front.
pub fn size_line_start(line: &str) -> Option<usize> {
    let mut starts = line.match_indices(['x', 'X']).map(|(at, _)| at).take(MOST_STARTS_TRIED);
    starts.find(|&at| {
        let (before, rest) = line.split_at(at);
        let has_y =
            || rest.match_indices(['y', 'Y']).any(|(y, _)| begins_with_key(&rest[y..], "y"));
        is_blank_or_a_label(before) && begins_with_key(rest, "x") && has_y()
    })
}

fn begins_with_key(text: &str, key: &str) -> bool {
    after(text, key).is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Whether a text is empty, or ends as `Pattern:`, `[code]` and `Code: Select all` do.
fn is_blank_or_a_label(text: &str) -> bool {
    let label = text.trim_end().to_ascii_lowercase();
    label.is_empty() || label.ends_with([':', ']', '`']) || label.ends_with("select all")
}

/// Whether a line is cells and nothing else, up to any `!`.
pub fn is_body(line: &str) -> bool {
    let cells = line.split('!').next().unwrap_or(line);
    let has_two_states = cells.chars().all(|c| matches!(c, 'b' | 'o' | '$' | '0'..='9' | ' '));
    if has_two_states && cells.contains(['b', 'o', '$']) {
        return true;
    }
    // The letters of further states also spell words, so more is asked of them: the end of a row,
    // or else a single word that has a count or ends the pattern.
    let has_count =
        cells.contains(|c: char| c.is_ascii_digit()) && cells.contains(char::is_alphabetic);
    let is_one_word_of_cells = !cells.contains(' ') && (has_count || line.ends_with('!'));
    cells.chars().all(is_body_character) && (cells.contains('$') || is_one_word_of_cells)
}

fn is_body_character(c: char) -> bool {
    matches!(c, 'b' | 'o'..='z' | 'A'..='X' | '.' | '$' | '0'..='9' | ' ')
}

/// Whether a line is more likely cells with a typo than prose: two thirds of its characters are
/// RLE's usual ones, or it is one word with a `$`.
pub fn is_nearly_body(line: &str) -> bool {
    let is_usual = |c: &char| matches!(c, 'b' | 'o' | 'A' | '.' | '$' | '!' | '0'..='9');
    let is_mostly_usual = 3 * line.chars().filter(is_usual).count() >= 2 * line.chars().count();
    let has_a_tag = line.contains(['b', 'o', 'A', '$']);
    (is_mostly_usual && has_a_tag) || (line.contains('$') && !line.contains(' '))
}
