//! A world as plain text.

use std::io::Write;

use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{Cells, Kept, Point, Rect};
use crate::rule::Rule;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// The longest side of a pattern in an unbounded world that is written.
const MAX_SIDE: i64 = 1 << 16;

/// Writes lines of `O` for alive and spaces for dead. They cover the whole grid, or in an unbounded
/// world the pattern's bounds.
pub fn write_letters(world: &mut dyn CellReader, out: &mut impl Write) -> Result<()> {
    let rule = world.world().rule;
    if let Some(grid) = world.world().space.grid() {
        for band in grid.size.rect().bands() {
            write_band(world.read(band)?, rule, out)?;
        }
        return Ok(());
    }
    let Some(bounds) = world.bounds()? else { return Ok(()) };
    let from_the_corner = match bounds.sides().map(i64::try_from) {
        [Ok(width), Ok(height)] if width.max(height) <= MAX_SIDE => {
            Rect::new(Point::default(), width, height)
        }
        _ => {
            let cause = format!(
                "the pattern is past the limit of {MAX_SIDE} cells a side for a printed board"
            );
            return Err(Error::Limit(cause).with_remedy(Remedy::Macrocell));
        }
    };
    for band in from_the_corner.bands() {
        write_band(world.read_from(&bounds.corner, band)?, rule, out)?;
    }
    Ok(())
}

fn write_band(cells: Cells, rule: Rule, out: &mut impl Write) -> Result<()> {
    // Under a rule such as LifeHistory, every odd state is alive.
    let cells = if rule.has_markings() { Kept::OddStates.of(&cells, 1) } else { cells };
    let band = cells.rect();
    for y in band.top..band.bottom() {
        let mut line = vec![b' '; band.width as usize];
        let alive = cells.alive_in_row(y, band.left..band.right());
        alive.for_each(|x| line[(x - band.left) as usize] = b'O');
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
