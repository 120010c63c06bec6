//! Life 1.06: a line of coordinates for each live cell.

use std::io::Write;

use super::fields::begins_with_a_number;
use super::prose::take_trailing_prose;
use super::text::TextReader;
use super::{Canvas, Export, Header, life105};
use crate::Result;

pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    header.origin = Some(Default::default());
    text.lower_gzip_allowance();
    while let Some(line) = text.next_line()? {
        if line.starts_with(['#', '[']) {
            life105::take_directive(text, &line, header)?;
        } else if begins_with_a_number(&line) {
            canvas.put(text.point(&line, &line)?, 1, 1)?;
            text.skip_line()?;
        } else {
            let expected = "each line is two numbers, x and y";
            return take_trailing_prose(text, header, begins_with_a_number, expected);
        }
    }
    Ok(())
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
