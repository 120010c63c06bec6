//! Life 1.05: pieces drawn in `.` and `*`, each after a line such as `#P -1 2` that gives its place.

use std::io::Write;

use super::fields::rule_after_tag;
use super::metadata::LinePrefixes;
use super::prose::take_trailing_prose;
use super::text::{TextReader, after};
use super::{Canvas, Export, Header, plaintext};
use crate::Result;
use crate::grid::{Cells, Point, Rect};
use crate::rule::Rule;

/// The side of the pieces that are written, which is the cells in a word. The format's lines hold at most 80 characters.
const PIECE_SIDE: i64 = 64;

pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    header.origin = Some(Default::default());
    text.lower_gzip_allowance();
    let mut at = Point::default();
    while let Some(line) = text.next_line()? {
        if let Some(place) = after(&line, "#P") {
            at = if place.is_empty() { Point::default() } else { text.point(&line, place)? };
            text.skip_line()?;
        } else if line.starts_with(['#', '[']) {
            take_directive(text, &line, header)?;
        } else if plaintext::is_nearly_row(&line) {
            plaintext::read_row(text, at, canvas)?;
            at.y += 1;
        } else {
            let expected = "a row has only . and *";
            return take_trailing_prose(text, header, plaintext::is_live_row, expected);
        }
    }
    Ok(())
}

/// Consumes a line that begins with `#`, or with a forum's `[code]`, in Life 1.05 or 1.06.
pub fn take_directive(text: &mut TextReader, line: &str, header: &mut Header) -> Result<()> {
    let without_tag = after(line, "[code]").unwrap_or(line);
    if line.eq_ignore_ascii_case("#N") {
        // Alone, this means the normal rule.
        header.rule = None;
    } else if let Some(rule) = rule_after_tag(line) {
        header.rule = text.rule(line, rule);
    } else if after(without_tag, "#Life").is_none() {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.05")?;
    let prefixes = LinePrefixes { name: "#D Name: ", author: "#D Author: ", comment: "#D " };
    export.metadata.write(out, prefixes)?;
    match export.rule.rule.without_max_age() {
        rule if rule == Rule::default() => writeln!(out, "#N")?,
        rule => writeln!(out, "#R {rule}")?,
    }
    export.each_band(|band| band.iter().try_for_each(|cells| write_pieces(cells, out)))
}

/// Cuts cells into squares, and writes each from its first row with a live cell to its last.
fn write_pieces(cells: &Cells, out: &mut dyn Write) -> Result<()> {
    let rect = cells.rect();
    for top in (rect.top..rect.bottom()).step_by(PIECE_SIDE as usize) {
        for x in (rect.left..rect.right()).step_by(PIECE_SIDE as usize) {
            let mut rows = (top..rect.bottom().min(top + PIECE_SIDE))
                .filter(|&y| cells.bits(0, Point { x, y }) != 0);
            let Some(first) = rows.next() else { continue };
            writeln!(out, "#P {x} {first}")?;
            let last = rows.next_back().unwrap_or(first);
            let piece = Rect::spanning(x..x + PIECE_SIDE, first..last + 1);
            plaintext::write_rows(std::slice::from_ref(cells), piece, b'*', out)?;
        }
    }
    Ok(())
}
