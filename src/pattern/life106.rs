//! Life 1.06: a line of coordinates for each live cell.

use std::io::Write;

use super::text::TextReader;
use super::{Canvas, Export, Header, life105, plaintext};
use crate::Result;

pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    header.origin = Some(Default::default());
    text.lower_gzip_allowance();
    while let Some(line) = text.next_line()? {
        if line.starts_with(['#', '[']) {
            life105::directive(text, &line, header)?;
        } else if begins_with_a_number(&line) {
            canvas.put(life105::point(text, &line, &line)?, 1, 1)?;
            text.skip_line()?;
        } else {
            return plaintext::trailing_prose(
                text,
                header,
                begins_with_a_number,
                "each line is two numbers, x and y",
            );
        }
    }
    Ok(())
}

pub fn begins_with_a_number(line: &str) -> bool {
    line.strip_prefix(['-', '+']).unwrap_or(line).starts_with(|c: char| c.is_ascii_digit())
}

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.06")?;
    export.each_band(|band| {
        for y in band[0].rect().top..band[0].rect().bottom() {
            for cells in band {
                for x in cells.alive_in_row(y, cells.rect().left..cells.rect().right()) {
                    writeln!(out, "{x} {y}")?;
                }
            }
        }
        Ok(())
    })
}
