//! Builds patterns from parts on the unbounded plane: sends two gliders together at right angles,
//! at each offset, and says what is left. The longest collision is printed as RLE.
//!
//! ```sh
//! cargo run --release --example collisions
//! ```

use teralife::{Clip, Edges, Fill, Result, Rule, Setup, Simulation, Stability, Turn};

/// The second glider starts so many cells to the right of the first.
const DISTANCE: i64 = 12;

fn collision(offset: i64) -> Result<Simulation> {
    let glider = Clip::named("glider", Rule::default())?;
    let crossing = glider.turned(Turn::Clockwise);
    let mut life = Setup::new().edges(Edges::None).fill(Fill::Cells(0)).build()?;
    life.paste(&glider, 0, 0)?;
    life.paste(&crossing, DISTANCE, offset)?;
    life.set_name(&format!("Two gliders at right angles, at offset {offset}"))?;
    Ok(life)
}

fn main() -> Result<()> {
    let mut lifespans = Vec::new();
    for offset in -4..=4 {
        let mut life = collision(offset)?;
        let Some(settled) = life.settle(Stability::World, 10_000)? else {
            println!("offset {offset:2}: does not settle");
            continue;
        };
        let cells = life.cells()?.len();
        println!("offset {offset:2}: {cells:2} cells from generation {}", settled.generation);
        lifespans.push((settled.generation, offset));
    }
    if let Some((_, offset)) = lifespans.into_iter().max() {
        print!("\n{}", collision(offset)?.to_rle()?);
    }
    Ok(())
}
