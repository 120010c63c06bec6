//! Tables of cells from a spreadsheet, NumPy or a class exercise, a line for each row. They are
//! read, not written.

use super::text::{TextReader, is_indentation};
use super::{Canvas, Header, plaintext};
use crate::Result;
use crate::grid::Point;
use crate::util::format;

const EXPECTED: &str = "a board has only 0 or . for dead and 1, # or X for alive, with no headings";

/// The rows of a line, each as its fields. Brackets may be around them, as in `a = [[0, 1], [1, 0]]`.
fn fields(line: &str) -> Vec<Vec<&str>> {
    let mut values =
        ["array(", "="].into_iter().filter_map(|label| Some(line.split_once(label)?.1));
    let line = values.find(|value| value.contains(['[', '{'])).unwrap_or(line);
    let rows: Vec<_> = match line.contains(['[', '{']) {
        true => (line.split([']', '}']))
            .filter_map(|part| Some(&part[part.rfind(['[', '{'])? + 1..]))
            .filter(|row| !row.trim().is_empty())
            .collect(),
        false => vec![line],
    };
    rows.into_iter().map(fields_of_row).collect()
}

fn fields_of_row(row: &str) -> Vec<&str> {
    let unquoted = |field| str::trim(field).trim_matches(['"', '\'']);
    if row.contains(',') && row.trim_matches([',', ' ']).is_empty() {
        return vec![&row[..0]];
    }
    // Between a spreadsheet's separators, an empty field is a dead cell.
    let trimmed = row.trim_end_matches([',', ' ']);
    if let Some(separator) = [',', ';', '\t'].into_iter().find(|&c| trimmed.contains(c)) {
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
        _ => field
            .parse()
            .ok()
            .filter(|number: &f64| [0.0, 1.0].contains(number))
            .map(|number| number == 1.0),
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

/// Whether a line is more likely a row with a typo or a heading's numbers in it than prose.
pub fn is_nearly_row(line: &str) -> bool {
    let fields = fields(line).concat();
    let usual = fields.iter().filter(|field| cell(field).is_some() || field.parse::<f64>().is_ok());
    !fields.is_empty() && 5 * usual.count() >= 3 * fields.len()
}

/// The cells of a table's line.
pub fn cells_in(line: &str) -> impl Iterator<Item = bool> {
    fields(line).concat().into_iter().filter_map(cell)
}

pub fn rows_in(line: &str) -> usize {
    fields(line).len()
}

/// A line of nothing but brackets, which may be around a table.
pub fn is_bracket(line: &str) -> bool {
    line.contains([']', '}']) && line.chars().all(|c| "]}),; ".contains(c))
}

/// Reads a table. Blank lines are not rows of it.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let (mut y, mut digits_across) = (0, None);
    while !text.view()?.is_empty() {
        let view = text.view()?;
        // Tabs may be separators around empty fields, unless the cells have others between them.
        let indentation =
            view.iter().take_while(|&&byte| byte != b'\t' && is_indentation(byte)).count();
        text.skip(indentation);
        let line = text.whole_line("a table's row")?;
        let trimmed = line.trim();
        let row =
            if trimmed.contains('\t') || cells_in(trimmed).count() < 2 { &line } else { trimmed };
        let is_empty_row = line.contains('\t') && y > 0;
        if (line.trim().is_empty() && !is_empty_row) || is_bracket(&line) {
            text.skip_line()?;
            continue;
        }
        if !is_nearly_row(row) {
            return plaintext::trailing_prose(
                text,
                header,
                |line| is_row(line) && cells_in(line).count() > 3,
                EXPECTED,
            );
        }
        // Without separators, the position of a missing digit is unknown.
        let needs_every_cell = row.contains(['0', '1']) && !line.contains([',', ';', '\t']);
        for row in fields(row) {
            if is_mixed(&row) {
                return Err(text.error(0, format!("the row has both dots and digits; {EXPECTED}")));
            }
            if needs_every_cell && *digits_across.get_or_insert(row.len()) != row.len() {
                return Err(text
                    .error(0, "the row is not as long as the first; write 0 for every dead cell"));
            }
            for (x, fields) in (0..).step_by(64).zip(row.chunks(64)) {
                let mut which = 0;
                for (bit, field) in fields.iter().enumerate() {
                    let unexpected = || {
                        text.error_in(
                            &line,
                            field,
                            format!("unexpected {}; {EXPECTED}", format::quoted(field)),
                        )
                    };
                    which |= u64::from(cell(field).ok_or_else(unexpected)?) << bit;
                }
                if which != 0 {
                    canvas.put(Point { x, y }, which, 1)?;
                }
            }
            // A row may end in a separator.
            let width = row.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
            y += 1;
            header.frame = [header.frame[0].max(width as i64), y];
        }
        text.skip_line()?;
    }
    Ok(())
}
