//! Finds a pattern that is drawn with a line for each row: plaintext, Life 1.05 without its first
//! line, rows with spaces for dead cells, or a table.
//!
//! Each run of consecutive lines that look like rows is a *candidate*. The first candidate that is
//! valid in one of those syntaxes, and has a live cell, is the pattern. Among prose the tests are
//! stricter, since a line such as `***` or `1` is then more likely a divider or a number.

use std::ops::Range;

use super::lines::{FoundPattern, indented_lines_in, is_comment, is_hashes};
use crate::pattern::format::{Format, Syntax};
use crate::pattern::{plaintext, printed, table};

/// `lines` are the first lines of `view` that are not blank, or all of them.
pub fn find(lines: &[String], view: &[u8]) -> Option<FoundPattern> {
    let search = RowSearch {
        lines,
        view,
        has_prose: lines.iter().any(|line| is_prose(line)),
        first_position_line: lines.iter().position(|line| line.starts_with("#P")),
    };
    let candidates = runs_of_rows(lines);
    let first_that_is = |wanted| candidates.iter().find_map(|run| search.try_run(run, wanted));
    if let Some(found) = first_that_is(WantedBoard::WithALiveCell) {
        return Some(found);
    }
    // An empty board is a pattern too, but among prose a row of dots is only an ellipsis.
    if search.has_prose { None } else { first_that_is(WantedBoard::PerhapsEmpty) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WantedBoard {
    WithALiveCell,
    PerhapsEmpty,
}

/// Whether a line is a row in any of the syntaxes, perhaps with a typo.
fn looks_like_a_row(line: &str) -> bool {
    if is_comment(line) {
        return is_hashes(line);
    }
    plaintext::is_nearly_row(line) || printed::is_nearly_row(line) || table::is_nearly_row(line)
}

/// Whether a line is neither a row, nor a comment, nor the punctuation that may be around rows.
fn is_prose(line: &str) -> bool {
    let is_punctuation = table::is_bracket(line) || line.starts_with("```");
    !looks_like_a_row(line) && !is_comment(line) && !is_punctuation
}

/// Whether a line opens a piece of code in Markdown or on a forum.
fn opens_code(line: &str) -> bool {
    line.starts_with("```") || line.ends_with("[code]")
}

fn runs_of_rows(lines: &[String]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..lines.len()).filter(|&index| looks_like_a_row(&lines[index])) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

struct RowSearch<'a> {
    lines: &'a [String],
    view: &'a [u8],
    has_prose: bool,
    /// The first line that begins `#P`, with which Life 1.05 gives a position.
    first_position_line: Option<usize>,
}

impl RowSearch<'_> {
    fn try_run(&self, run: &Range<usize>, wanted: WantedBoard) -> Option<FoundPattern> {
        // Rows after a position, or at the start of a piece of code, are meant as rows.
        let position_line = self.first_position_line.filter(|&line| line < run.start);
        let is_code = self.lines[..run.start].last().is_some_and(|line| opens_code(line));
        let is_among_prose = self.has_prose && position_line.is_none() && !is_code;

        let candidate = RowCandidate::new(&self.lines[run.clone()], is_among_prose);
        let found = candidate.classify(wanted, self.view)?;
        Some(match position_line {
            // Life 1.05 often comes without its first line.
            Some(line) if found.syntax == Syntax::Format(Format::Plaintext) => {
                FoundPattern::new(Format::Life105, line)
            }
            _ => FoundPattern { line: run.start + found.line, ..found },
        })
    }
}

/// A run of lines that look like rows.
struct RowCandidate<'a> {
    lines: &'a [String],
    is_among_prose: bool,
    /// How many of the first lines are a decoration: lines of `#`, or the `***` under a title.
    banner: usize,
    /// The lines after the banner, without those of `#`.
    rows: Vec<&'a str>,
}

impl<'a> RowCandidate<'a> {
    fn new(lines: &'a [String], is_among_prose: bool) -> Self {
        // Where `O` is the live cell, a line of `*` at the top underlines the prose above it.
        let may_have_an_underline = is_among_prose && any_has(lines, &['O']);
        let is_underline = |line: &str| may_have_an_underline && line.chars().all(|c| c == '*');
        let banner = lines.iter().take_while(|line| is_comment(line) || is_underline(line)).count();
        let rows = lines[banner..].iter().map(String::as_str).filter(|line| !is_comment(line));
        Self { lines, is_among_prose, banner, rows: rows.collect() }
    }

    /// Its syntax, and the first of its own lines that the pattern has.
    fn classify(&self, wanted: WantedBoard, view: &[u8]) -> Option<FoundPattern> {
        let is_drawn = |row: &&str| plaintext::is_live_row(row) || printed::is_row(row);
        if self.rows.iter().any(is_drawn) {
            if self.is_a_divider() {
                return None;
            }
            if self.has_spaces_for_dead_cells(view) {
                return Some(FoundPattern { syntax: Syntax::Printed, line: self.banner });
            }
        }
        if self.is_plaintext(wanted) {
            return Some(FoundPattern::new(Format::Plaintext, self.banner));
        }
        self.as_a_table(wanted)
    }

    /// Whether it is a line such as `***` or `* * *` between paragraphs, or several of the same.
    fn is_a_divider(&self) -> bool {
        let has_letters = any_has(self.lines, &['O', 'o']);
        let rows_are_equal = self.rows.iter().all(|row| *row == self.rows[0]);
        let has_rows_with_dots = self.rows.len() > 1 && any_has(self.lines, &['.']);
        self.is_among_prose && !has_letters && rows_are_equal && !has_rows_with_dots
    }

    /// Whether the rows have no dots, and have spaces within them or are indented unevenly.
    fn has_spaces_for_dead_cells(&self, view: &[u8]) -> bool {
        if any_has(&self.rows, &['.']) {
            return false;
        }
        // The rows have lost their indentation, so it is taken from the first such rows in view.
        let rows_in_view = indented_lines_in(view).filter(|(_, line)| printed::is_row(line));
        let margins = Vec::from_iter(rows_in_view.take(self.rows.len()).map(|(margin, _)| margin));
        any_has(&self.rows, &[' ']) || margins.iter().any(|&margin| margin != margins[0])
    }

    /// One valid row with a live cell is enough, since the reader will name the typos in the others.
    fn is_plaintext(&self, wanted: WantedBoard) -> bool {
        if self.rows.iter().any(|row| plaintext::is_live_row(row)) {
            return true;
        }
        wanted == WantedBoard::PerhapsEmpty
            && !self.rows.is_empty()
            && self.rows.iter().all(|row| plaintext::is_row(row))
    }

    /// In a table `#` is a live cell, so the banner's lines are candidates for rows too.
    fn as_a_table(&self, wanted: WantedBoard) -> Option<FoundPattern> {
        let valid_lines = Vec::from_iter(self.lines.iter().filter(|line| table::is_row(line)));
        let cells = Vec::from_iter(valid_lines.iter().flat_map(|line| table::cells_in(line)));
        let row_count: usize = valid_lines.iter().map(|line| table::rows_in(line)).sum();
        // The first letters of `True` and `False` count as digits.
        let has_digits = any_has(&valid_lines, &['0', '1', 'T', 't', 'F', 'f']);

        // Hashes or crosses with no dead cell among them are a banner, or a sign-off such as `xxx`.
        let is_a_decoration = !has_digits && !cells.contains(&false);
        let is_a_number_in_prose = self.is_among_prose && row_count <= 1;
        let lacks_a_live_cell = wanted == WantedBoard::WithALiveCell && !cells.contains(&true);
        if is_a_decoration || is_a_number_in_prose || lacks_a_live_cell {
            return None;
        }
        // Above a table of digits, lines of `#` are a banner after all.
        Some(FoundPattern { syntax: Syntax::Table, line: if has_digits { self.banner } else { 0 } })
    }
}

/// Whether any of the lines has any of the characters.
fn any_has(lines: &[impl AsRef<str>], characters: &[char]) -> bool {
    lines.iter().any(|line| line.as_ref().contains(characters))
}
