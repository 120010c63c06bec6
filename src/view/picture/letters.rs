//! A world as plain text.

use std::io::Write;

use crate::Result;
use crate::engine::CellReader;

/// Writes the whole grid as lines of `O` for alive, and spaces.
pub fn write_letters(world: &mut dyn CellReader, out: &mut impl Write) -> Result<()> {
    let grid = world.world().size.rect();
    for band in grid.bands() {
        let cells = world.read(band)?;
        for y in band.top..band.bottom() {
            let mut line = vec![b' '; grid.width as usize];
            let alive = cells.alive_in_row(y, grid.left..grid.right());
            alive.for_each(|x| line[(x - grid.left) as usize] = b'O');
            line.push(b'\n');
            out.write_all(&line)?;
        }
    }
    Ok(())
}
