//! Gives each block of a view a shade, in the colours that the window would use.

use std::sync::LazyLock;

use super::ages::Ages;
use crate::Result;
use crate::engine::CellReader;
use crate::grid::{Cell, Cells, Point};
use crate::rule::Rule;
use crate::view::density::{self, Exposure};
use crate::view::palette::Shade;
use crate::view::sampler::{
    BlockTable, CellPainter, PixelBlocks, StateChoice, ViewSample, ViewSampler, states_of_blocks,
};

/// How cells become shades.
#[derive(Clone, Copy)]
pub struct Shading<'a> {
    /// With these, single live cells are coloured by age.
    pub ages: Option<&'a Ages>,
    /// Whether single cells past a grid show what lies across its edges.
    pub wraps: bool,
    pub exposure: Exposure,
}

impl Shading<'_> {
    /// Like [`Shading::sample`], but under a rule with colours of its own, a block has the colour of
    /// one of its cells.
    pub fn sample_in_colour(
        self,
        world: &mut dyn CellReader,
        blocks: &PixelBlocks,
    ) -> Result<Vec<Shade>> {
        let mut shades = self.sample(world, blocks)?;
        let Some(legend) = world.world().rule.legend() else { return Ok(shades) };
        if !shades.iter().any(|shade| shade.is_a_block()) {
            return Ok(shades);
        }
        let choice = match self.exposure {
            Exposure::ByDensity => StateChoice::First,
            Exposure::Lit => StateChoice::LiveOrFirst,
        };
        let states = states_of_blocks(world, blocks, choice)?.unwrap_or_default();
        for (shade, state) in shades.iter_mut().zip(states).filter(|&(_, state)| state > 0) {
            *shade = Shade::of_state(state, legend.colours.len());
        }
        Ok(shades)
    }

    /// A shade for each block, in reading order.
    pub fn sample(self, world: &mut dyn CellReader, blocks: &PixelBlocks) -> Result<Vec<Shade>> {
        let painter = ShadePainter::new(world.world().rule, self.ages);
        let sampler = ViewSampler { painter, wraps: self.wraps, inverted: false };
        let mut shades = match sampler.sample(world, blocks)? {
            ViewSample::Cells(table) => table.values,
            ViewSample::Shares(table) => shades_of_shares(&table, self.exposure),
        };
        let [columns, rows] = blocks.within(world.world().space, self.wraps);
        for (row, shades) in (0..).zip(shades.chunks_mut(blocks.across() as usize)) {
            let within = if rows.contains(&row) { columns.clone() } else { 0..0 };
            shades[..within.start as usize].fill(Shade::OUTSIDE);
            shades[within.end as usize..].fill(Shade::OUTSIDE);
        }
        Ok(shades)
    }
}

/// Each shade that a single cell can have under a rule, with no recorded ages, and that cell's state.
pub fn states_of_shades(rule: Rule) -> impl Iterator<Item = (Shade, u8)> {
    let painter = ShadePainter::new(rule, None);
    let in_each_state = (1..rule.states()).map(|state| Cell::from_state(state as u8));
    let of_each_age = (2..=rule.max_age().map_or(0, u8::from)).map(Cell::from_age);
    let occupied = in_each_state
        .chain(of_each_age)
        .map(move |cell| (painter.shade_of(cell, Point::default()), cell.state()));
    [(Shade::DEAD, 0), (Shade::OUTSIDE, 0)].into_iter().chain(occupied)
}

/// What it needs of the rule is looked up once, since finding a rule's legend takes a lock.
#[derive(Clone, Copy)]
struct ShadePainter<'a> {
    /// How many colours the rule has for its states, if it has its own.
    own_colours: Option<usize>,
    /// The highest that a cell's counter of its age, or of its dying, goes under the rule.
    counter_limit: f32,
    rule_counts_ages: bool,
    ages: Option<&'a Ages>,
}

impl<'a> ShadePainter<'a> {
    fn new(rule: Rule, ages: Option<&'a Ages>) -> Self {
        Self {
            own_colours: rule.legend().map(|legend| legend.colours.len()),
            counter_limit: rule.counter_limit().into(),
            rule_counts_ages: rule.max_age().is_some(),
            ages,
        }
    }

    /// The shade of a cell that is not dead.
    fn shade_of(&self, cell: Cell, at: Point) -> Shade {
        if let Some(colours) = self.own_colours {
            return Shade::of_state(cell.state(), colours);
        }
        let limit = self.counter_limit;
        if !cell.is_alive() {
            // The dying states begin at 2.
            return Shade::dying(f32::from(cell.state() - 2) / (limit - 1.0).max(1.0));
        }
        if self.rule_counts_ages {
            return Shade::aged(f32::from(cell.age() - 1) / limit.max(1.0));
        }
        match self.ages {
            Some(ages) => Shade::aged(ages.of(at).map_or(0.0, Ages::share)),
            None => Shade::ALIVE,
        }
    }
}

impl CellPainter for ShadePainter<'_> {
    type Pixel = Shade;

    fn dead(&self) -> Shade {
        Shade::DEAD
    }

    fn occupied(&self, cells: &Cells, at: Point) -> Shade {
        self.shade_of(cells.get(at), at)
    }

    fn without_ages(self) -> Self {
        Self { ages: None, ..self }
    }
}

/// A block's least tone comes from the block itself, the next in reading order, and the two below
/// those. Past the table's end, the block's own share stands in.
fn shades_of_shares(table: &BlockTable<f32>, exposure: Exposure) -> Vec<Shade> {
    let BlockTable { values: shares, width } = table;
    let shade = |(index, &share): (usize, &f32)| {
        if share == 0.0 {
            return Shade::DEAD;
        }
        let share_at = |apart| *shares.get(index + apart).unwrap_or(&share);
        let least_tone = exposure.least_tone([0, 1, *width, width + 1].map(share_at));
        Shade::dense(density::larger(tone_of(share), least_tone))
    };
    shares.iter().enumerate().map(shade).collect()
}

/// [`density::tone`], from a table for the shares that a block of up to 64x64 cells can have. Working
/// it out would take most of a frame's time.
fn tone_of(share: f32) -> f32 {
    const STEPS: u16 = 64 * 64;
    static TONES: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..=STEPS).map(|step| density::tone(f32::from(step) / f32::from(STEPS))).collect()
    });
    let steps = share * f32::from(STEPS);
    match TONES.get(steps as usize) {
        Some(&tone) if steps as usize as f32 == steps => tone,
        _ => density::tone(share),
    }
}
