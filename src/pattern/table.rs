//! Tables of cells from a spreadsheet, NumPy or a class exercise, a line for each row. They are
//! read, not written.

use super::prose::take_trailing_prose;
use super::text::{TextReader, is_indentation};
use super::{Canvas, Header};
use crate::Result;
use crate::grid::Point;
use crate::util::format;

const EXPECTED: &str = "a board has only 0 or . for dead and 1, # or X for alive, with no headings";

/// What a spreadsheet puts between fields, from the most likely.
const SEPARATORS: [char; 3] = [',', ';', '\t'];
const OPENING_BRACKETS: [char; 2] = ['[', '{'];
const CLOSING_BRACKETS: [char; 2] = [']', '}'];

/// The rows of a line, each as its fields, which are slices of the line. A line with brackets may
/// have several rows, as `a = [[0, 1], [1, 0]]` does.
fn fields(line: &str) -> Vec<Vec<&str>> {
    let line = without_label(line);
    if !line.contains(OPENING_BRACKETS) {
        return vec![fields_of_row(line)];
    }
    // A row is what lies between a closing bracket and the last opening one before it.
    let rows = line.split(CLOSING_BRACKETS).filter_map(|part| part.rsplit_once(OPENING_BRACKETS));
    rows.filter(|(_, row)| !row.trim().is_empty()).map(|(_, row)| fields_of_row(row)).collect()
}

/// The value in a line of code such as `Out[3]: array([0, 1])` or `int a[2] = {0, 1}`, whose label
/// may have brackets of its own. Any other line stays as it is.
fn without_label(line: &str) -> &str {
    let mut values =
        ["array(", "="].into_iter().filter_map(|label| Some(line.split_once(label)?.1));
    values.find(|value| value.contains(OPENING_BRACKETS)).unwrap_or(line)
}

fn fields_of_row(row: &str) -> Vec<&str> {
    let unquoted = |field| str::trim(field).trim_matches(['"', '\'']);
    let has_only_commas = row.contains(',') && row.trim_matches([',', ' ']).is_empty();
    if has_only_commas {
        return vec![&row[..0]];
    }
    // Between a spreadsheet's separators, an empty field is a dead cell. A comma at the end alone does
    // not make it a spreadsheet's row.
    let trimmed = row.trim_end_matches([',', ' ']);
    if let Some(separator) = SEPARATORS.into_iter().find(|&c| trimmed.contains(c)) {
        return row.split(separator).map(unquoted).collect();
    }
    let fields: Vec<_> =
        row.split([' ', '|', ',']).filter(|field| !field.is_empty()).map(unquoted).collect();
    match fields[..] {
        // With no separators, each character is a field.
        [word] if word.len() > 1 => word.split_inclusive(|_| true).collect(),
        _ => fields,
    }
}

/// Whether a field is a live cell, or `None` if it is no cell at all.
fn cell(field: &str) -> Option<bool> {
    match field {
        "" | "0" | "." | "False" | "FALSE" | "false" => Some(false),
        "1" | "#" | "X" | "x" | "O" | "o" | "*" | "True" | "TRUE" | "true" => Some(true),
        // NumPy may write `1.` or `1.000e+00`.
        _ => match field.parse::<f64>() {
            Ok(0.0) => Some(false),
            Ok(1.0) => Some(true),
            _ => None,
        },
    }
}

/// Digits and dots together are a number, a heading, or zeros typed for the letter O.
fn is_mixed(row: &[&str]) -> bool {
    row.contains(&".") && row.iter().any(|field| matches!(*field, "0" | "1"))
}

/// Whether a line is one or more rows of a table.
pub fn is_row(line: &str) -> bool {
    let rows = fields(line);
    !rows.is_empty()
        && rows.iter().all(|row| !is_mixed(row) && row.iter().all(|field| cell(field).is_some()))
}

/// Whether a line is more likely a row with a typo or a heading's numbers in it than prose: three
/// fifths of its fields are cells or numbers.
pub fn is_nearly_row(line: &str) -> bool {
    let fields = fields(line).concat();
    let usual = fields.iter().filter(|field| cell(field).is_some() || field.parse::<f64>().is_ok());
    !fields.is_empty() && 5 * usual.count() >= 3 * fields.len()
}

/// The cells of a table's line.
pub fn cells_in(line: &str) -> impl Iterator<Item = bool> {
    fields(line).concat().into_iter().filter_map(cell)
}

/// The number of rows that a table's line has.
pub fn rows_in(line: &str) -> usize {
    fields(line).len()
}

/// A line of nothing but brackets, which may be around a table.
pub fn is_bracket(line: &str) -> bool {
    line.contains(CLOSING_BRACKETS) && line.chars().all(|c| "]}),; ".contains(c))
}

/// Reads a table. Blank lines are not rows of it.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let mut y = 0;
    // The width of the first row that must spell out every cell.
    let mut full_width = None;
    while !text.view()?.is_empty() {
        // A tab is not skipped, since it may come after an empty field.
        let is_margin = |&&byte: &&u8| byte != b'\t' && is_indentation(byte);
        let margin = text.view()?.iter().take_while(is_margin).count();
        text.skip(margin);
        let line = text.whole_line("a table's row")?;
        let is_a_row_of_tabs = line.contains('\t') && y > 0;
        if (line.trim().is_empty() && !is_a_row_of_tabs) || is_bracket(&line) {
            text.skip_line()?;
            continue;
        }
        let cells = without_padding(&line);
        if !is_nearly_row(cells) {
            return take_trailing_prose(text, header, is_surely_a_row, EXPECTED);
        }
        // Without separators, the position of a missing digit is unknown.
        let needs_every_cell = cells.contains(['0', '1']) && !line.contains(SEPARATORS);
        for row in fields(cells) {
            if is_mixed(&row) {
                return Err(text.error(0, format!("the row has both dots and digits; {EXPECTED}")));
            }
            if needs_every_cell && *full_width.get_or_insert(row.len()) != row.len() {
                let cause = "the row is not as long as the first; write 0 for every dead cell";
                return Err(text.error(0, cause));
            }
            put_row(text, &line, &row, y, canvas)?;
            // A row may end in a separator.
            let width = row.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
            y += 1;
            header.add_row_to_frame(width as i64, y);
        }
        text.skip_line()?;
    }
    Ok(())
}

/// Tabs at the ends of a line are separators around empty fields, unless its cells have something
/// else between them. They are then padding.
fn without_padding(line: &str) -> &str {
    let trimmed = line.trim();
    let has_other_separators = !trimmed.contains('\t') && cells_in(trimmed).count() >= 2;
    if has_other_separators { trimmed } else { line }
}

/// Whether a line after some prose is too long a row to be a number or a sign-off.
fn is_surely_a_row(line: &str) -> bool {
    is_row(line) && cells_in(line).count() > 3
}

/// Puts row `y` on the canvas. Its fields are slices of the `line` that comes next.
fn put_row(
    text: &TextReader,
    line: &str,
    row: &[&str],
    y: i64,
    canvas: &mut dyn Canvas,
) -> Result<()> {
    for (x, fields) in (0..).step_by(64).zip(row.chunks(64)) {
        let mut which = 0;
        for (bit, field) in fields.iter().enumerate() {
            let Some(is_alive) = cell(field) else {
                let cause = format!("unexpected {}; {EXPECTED}", format::quoted(field));
                return Err(text.error_in(line, field, cause));
            };
            which |= u64::from(is_alive) << bit;
        }
        if which != 0 {
            canvas.put(Point { x, y }, which, 1)?;
        }
    }
    Ok(())
}
