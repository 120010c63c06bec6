//! Life 1.05: blocks of `.` and `*`, each at its own place.

use std::io::Write;

use super::fields::rule_after_tag;
use super::text::{TextReader, after};
use super::{Canvas, Export, Header, plaintext};
use crate::Result;
use crate::grid::{Cells, Point, Rect};
use crate::rule::Rule;

/// The side of the blocks that are written. The format's lines hold at most 80 characters.
const BLOCK: i64 = 64;

pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    header.origin = Some(Default::default());
    text.lower_gzip_allowance();
    let mut at = Point::default();
    while let Some(line) = text.next_line()? {
        if let Some(place) = after(&line, "#P") {
            at = if place.is_empty() { Point::default() } else { point(text, &line, place)? };
            text.skip_line()?;
        } else if line.starts_with(['#', '[']) {
            directive(text, &line, header)?;
        } else if plaintext::is_nearly_row(&line) {
            plaintext::read_row(text, at, canvas)?;
            at.y += 1;
        } else {
            return plaintext::trailing_prose(
                text,
                header,
                plaintext::is_live_row,
                "a row has only . and *",
            );
        }
    }
    Ok(())
}

/// Takes a line that begins with `#`, in Life 1.05 or 1.06.
pub fn directive(text: &mut TextReader, line: &str, header: &mut Header) -> Result<()> {
    let line_proper = after(line, "[code]").unwrap_or(line);
    if line.eq_ignore_ascii_case("#N") {
        header.rule = None;
    } else if let Some(rule) = rule_after_tag(line) {
        header.rule = text.rule(line, rule);
    } else if after(line_proper, "#Life").is_none() {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

/// Reads `x y` from `part`, a slice of the `line` that comes next.
pub fn point(text: &TextReader, line: &str, part: &str) -> Result<Point> {
    let mut numbers = part.split([' ', '\t', ',']).filter(|number| !number.is_empty());
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(x), Some(y), None] => {
            Ok(Point { x: text.coordinate(line, x)?, y: text.coordinate(line, y)? })
        }
        [.., extra] => {
            Err(text.error_in(line, extra.unwrap_or(part), "expected two numbers, x and y"))
        }
    }
}

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.05")?;
    export.metadata.write(out, ["#D Name: ", "#D Author: ", "#D "])?;
    match export.rule.rule.without_max_age() {
        rule if rule == Rule::default() => writeln!(out, "#N")?,
        rule => writeln!(out, "#R {rule}")?,
    }
    export.each_band(|band| band.iter().try_for_each(|cells| write_blocks(cells, out)))
}

fn write_blocks(cells: &Cells, out: &mut dyn Write) -> Result<()> {
    let rect = cells.rect();
    for top in (rect.top..rect.bottom()).step_by(BLOCK as usize) {
        for x in (rect.left..rect.right()).step_by(BLOCK as usize) {
            let mut rows = (top..rect.bottom().min(top + BLOCK))
                .filter(|&y| cells.bits(0, Point { x, y }) != 0);
            let Some(first) = rows.next() else { continue };
            writeln!(out, "#P {x} {first}")?;
            let block = Rect::spanning(x..x + BLOCK, first..rows.next_back().unwrap_or(first) + 1);
            plaintext::write_rows(std::slice::from_ref(cells), block, b'*', out)?;
        }
    }
    Ok(())
}
