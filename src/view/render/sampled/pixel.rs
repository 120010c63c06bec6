//! The colour of one pixel. `shade` in `view.wgsl` takes the same steps.

use std::sync::LazyLock;

use super::axis::PixelLine;
use super::heat_map::HeatsInView;
use super::painter::Past;
use super::ramps::{Ramps, Rgba};
use crate::grid::Point;
use crate::view::density::{self, Exposure};
use crate::view::picture::Ages;
use crate::view::sampler::{BlockTable, ViewSample};

/// How far a torus's seam is towards the colour of lines.
const SEAM_STRENGTH: f32 = 0.6;
/// When colouring by age from afar, a block is this many times as bright as its tone.
const TONE_GAIN_WITH_AN_AGE: f32 = 1.5;
/// It is only this many times as bright if none of its cells has a known age.
const TONE_GAIN_WITH_NO_AGE: f32 = 0.5;

/// The cell from which each [`PixelLine::position`] is counted.
#[derive(Clone, Copy)]
pub enum BlockOrigin {
    /// A grid's corner. Positions are in cells.
    Grid(Point),
    /// The corner of an unbounded world's sample. Positions are in blocks.
    Sample(Point),
}

/// All that a pixel's colour depends on, apart from its column and its row.
pub struct PixelShading<'a> {
    pub sample: &'a ViewSample<Rgba>,
    pub ramps: &'a Ramps,
    pub past: Past<'a>,
    /// Only while colouring by activity.
    pub heats: Option<HeatsInView<'a>>,
    pub origin: BlockOrigin,
    /// The base-2 logarithm of a block's side.
    pub level: u32,
    pub copy_dimming: f32,
    pub grid_opacity: f32,
    pub exposure: Exposure,
}

impl PixelShading<'_> {
    #[inline]
    pub fn pixel(&self, column: &PixelLine, row: &PixelLine) -> Rgba {
        let ramps = self.ramps;
        if !(column.is_in_the_world && row.is_in_the_world) {
            return ramps.outside;
        }
        let mut colour = match self.sample {
            ViewSample::Cells(cells) => {
                self.with_grid_line(cells.at(column.block, row.block), column, row)
            }
            ViewSample::Shares(shares) => {
                self.by_density(blended_tone(shares, column, row, self.exposure), column, row)
            }
        };
        if let Some(heats) = &self.heats {
            let heat = heats.at([column.position, row.position], self.level);
            colour = ramps.by_activity(colour, heat, self.level);
        }
        if column.is_on_seam || row.is_on_seam {
            colour = colour.mix(ramps.lines, SEAM_STRENGTH);
        }
        if column.is_in_a_copy || row.is_in_a_copy {
            colour = colour.mix(ramps.outside, self.copy_dimming);
        }
        colour
    }

    #[inline]
    fn with_grid_line(&self, colour: Rgba, column: &PixelLine, row: &PixelLine) -> Rgba {
        let strength = column.grid_line.max(row.grid_line);
        if strength * self.grid_opacity == 0.0 {
            return colour;
        }
        let line = self.ramps.dead.mix(self.ramps.lines, strength);
        colour.mix(line, self.grid_opacity)
    }

    /// The colour of a pixel from afar.
    #[inline]
    fn by_density(&self, tone: f32, column: &PixelLine, row: &PixelLine) -> Rgba {
        let ramps = self.ramps;
        match self.past {
            Past::Ages(ages) if tone > 0.0 => {
                match ages.mean(self.block_corner(column, row), 1 << self.level) {
                    Some(age) => {
                        let brightness = (TONE_GAIN_WITH_AN_AGE * tone).min(1.0);
                        ramps.dead.mix(ramps.by_age(Ages::share(age)), brightness)
                    }
                    None => ramps.dead.mix(ramps.alive, TONE_GAIN_WITH_NO_AGE * tone),
                }
            }
            Past::Trails(ages) => {
                let strength = ages.trail(self.block_corner(column, row), 1 << self.level);
                ramps.by_trail(strength.sqrt()).mix(ramps.alive, tone)
            }
            _ => ramps.by_density(tone),
        }
    }

    /// The top-left cell of a pixel's block.
    #[inline]
    fn block_corner(&self, column: &PixelLine, row: &PixelLine) -> Point {
        let level = self.level;
        let x = i64::from(column.position);
        let y = i64::from(row.position);
        match self.origin {
            BlockOrigin::Sample(first) => {
                Point { x: first.x + (x << level), y: first.y + (y << level) }
            }
            BlockOrigin::Grid(first) => {
                Point { x: first.x + (x >> level << level), y: first.y + (y >> level << level) }
            }
        }
    }
}

/// A pixel's tone, from the four nearest blocks. Each counts by how much of the pixel lies over it.
#[inline]
fn blended_tone(
    table: &BlockTable<f32>,
    column: &PixelLine,
    row: &PixelLine,
    exposure: Exposure,
) -> f32 {
    /// [`density::tone`] takes a power, so it is looked up in a table with this many steps.
    const STEPS: usize = 4096;
    static TONES: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..=STEPS).map(|step| density::tone(step as f32 / STEPS as f32)).collect()
    });
    let shares = [
        table.at(column.block, row.block),
        table.at(column.other_block, row.block),
        table.at(column.block, row.other_block),
        table.at(column.other_block, row.other_block),
    ];
    if shares == [0.0; 4] {
        return 0.0;
    }
    let (x, y) = (column.overlap, row.overlap);
    let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
    let mut mean_share = 0.0;
    // How much of the pixel lies over blocks that have cells.
    let mut presence: f32 = 0.0;
    for (share, weight) in shares.into_iter().zip(weights) {
        mean_share += weight * share;
        presence += if share > 0.0 { weight } else { 0.0 };
    }
    let tone = TONES[((mean_share * STEPS as f32 + 0.5) as usize).min(STEPS)];
    // With the fourth root, a lone block stays bright even when it is split among four pixels.
    tone.max(exposure.least_tone(shares) * presence.sqrt().sqrt())
}
