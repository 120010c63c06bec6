//! Searches some lines for the start of a pattern.
//!
//! Many lines are valid in several syntaxes, and so is some prose: `boo!` is RLE, and `***` is
//! plaintext. So each kind of evidence is sought in all the lines before any weaker kind is.

use super::lines::{FoundPattern, announced_format, is_comment, lines_in};
use super::rows;
use crate::pattern::format::{Format, Syntax};
use crate::pattern::{apgcode, dblife, plaintext, printed, rle};

/// The kinds of evidence, from the strongest to the weakest.
const EVIDENCE: [fn(&LinesInView) -> Option<FoundPattern>; 8] = [
    announcement,
    rle_with_several_rows,
    apgcode_alone,
    dblife_rows,
    drawn_rows,
    any_rle,
    damaged_rle,
    apgcode_in_a_list,
];

/// Where the pattern in some text begins, if it has one.
pub fn find(view: &[u8]) -> Option<FoundPattern> {
    let text = LinesInView { view, lines: lines_in(view).collect() };
    EVIDENCE.iter().find_map(|search| search(&text))
}

struct LinesInView<'a> {
    view: &'a [u8],
    /// The view's lines that are not blank.
    lines: Vec<String>,
}

impl LinesInView<'_> {
    /// The first line that is no comment, and that passes a test.
    fn first(&self, test: impl Fn(&str) -> bool) -> Option<usize> {
        self.lines.iter().position(|line| !is_comment(line) && test(line))
    }

    /// The first of the lines just above this one that all pass a test, or else this line.
    fn back_over(&self, line: usize, test: impl Fn(&str) -> bool) -> usize {
        line - self.lines[..line].iter().rev().take_while(|line| test(line)).count()
    }

    /// Where the RLE that has this line begins. Lines just above it that are nearly RLE are a damaged
    /// part of it, and not prose.
    fn start_of_rle(&self, line: usize) -> usize {
        self.back_over(line, |line| !is_comment(line) && rle::is_nearly_body(line))
    }
}

/// A line that names its format, such as `#Life 1.06` or `x = 3, y = 3`.
fn announcement(text: &LinesInView) -> Option<FoundPattern> {
    let mut lines = text.lines.iter().enumerate();
    lines.find_map(|(index, line)| Some(FoundPattern::new(announced_format(line)?, index)))
}

/// A line of valid RLE that has a `$`, such as `bo$2bo$3o!`. The RLE may begin further up.
fn rle_with_several_rows(text: &LinesInView) -> Option<FoundPattern> {
    text.first(|line| rle::is_body(line) && line.contains('$'))?;
    any_rle(text)
}

/// A line that is one apgcode, such as `xq4_153`.
fn apgcode_alone(text: &LinesInView) -> Option<FoundPattern> {
    text.first(apgcode::is_apgcode).map(|line| FoundPattern::new(Format::Apgcode, line))
}

/// A row with counts, such as `2.O`, or a command, such as `2k3h@!`. Plaintext's reader takes these.
fn dblife_rows(text: &LinesInView) -> Option<FoundPattern> {
    let lines = &text.lines;
    let found =
        lines.iter().position(|line| dblife::is_live_row(line) || dblife::is_command(line))?;
    let is_row = |line: &str| dblife::is_nearly_row(line) || plaintext::is_nearly_row(line);

    // A row with counts is valid RLE too, in which `O` is state 15. Any line that can only be RLE
    // decides for that.
    if text.first(|line| rle::is_body(line) && !is_row(line)).is_some() {
        return None;
    }

    // The rows just above may have no counts. Comments at the top of them are not a part of it.
    let top = text.back_over(found, |line| is_row(line) || is_comment(line));
    let first_row = (top..found).find(|&at| !is_comment(&lines[at])).unwrap_or(found);

    // Plaintext further up is a part of it too, and the reader will refuse the text between.
    let further_up = rows::find(&lines[..first_row], text.view)
        .filter(|earlier| earlier.syntax == Syntax::Format(Format::Plaintext));
    further_up.or(Some(FoundPattern::new(Format::Plaintext, first_row)))
}

/// Lines that draw the pattern, a row in each. They give way to RLE that begins no later, unless
/// they are a table.
fn drawn_rows(text: &LinesInView) -> Option<FoundPattern> {
    let found = rows::find(&text.lines, text.view)?;
    // A line of `o` is both RLE and a row, so it is no evidence of RLE.
    let rle_line = text.first(|line| rle::is_body(line) && !printed::is_row(line));
    let rle_comes_first = rle_line.is_some_and(|line| text.start_of_rle(line) <= found.line);
    (found.syntax == Syntax::Table || !rle_comes_first).then_some(found)
}

/// A line of valid RLE, such as `3o!`.
fn any_rle(text: &LinesInView) -> Option<FoundPattern> {
    let line = text.first(rle::is_body)?;
    Some(FoundPattern::new(Format::Rle, text.start_of_rle(line)))
}

/// A line that is nearly RLE, such as `bo?$2bo`. The reader will say what is wrong with it.
fn damaged_rle(text: &LinesInView) -> Option<FoundPattern> {
    let line = text.first(|line| rle::is_nearly_body(line) && line.contains(['$', '!']))?;
    Some(FoundPattern::new(Format::Rle, line))
}

/// A line that begins with an apgcode, such as `xq4_153 9`.
fn apgcode_in_a_list(text: &LinesInView) -> Option<FoundPattern> {
    let line = text.first(|line| apgcode::first_in_list(line).is_some())?;
    Some(FoundPattern::new(Format::Apgcode, line))
}
