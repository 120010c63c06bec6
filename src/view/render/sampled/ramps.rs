//! A palette's colours as pixels, and its ramps as tables of them.

use crate::grid::Cell;
use crate::rule::Rule;
use crate::view::camera::Camera;
use crate::view::density;
use crate::view::palette::{Colour, blend};
use crate::view::render::look::Look;

/// The steps in a ramp, whose table has one entry more.
const STEPS: usize = 256;
/// When colouring by activity, what has settled keeps this much of its colour.
const SETTLED_BRIGHTNESS: f32 = 0.4;
/// Close up, the cells of a hot zone that are not alive are this far towards the hot colour.
const HOT_GLOW: f32 = 0.25;

/// The bytes red, green, blue and 255.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Rgba(pub u32);

impl From<Colour> for Rgba {
    fn from([red, green, blue]: Colour) -> Self {
        Self(u32::from_ne_bytes([red, green, blue, 255]))
    }
}

impl Rgba {
    /// The colour at this share of the way to another.
    ///
    /// A byte times a weight of up to 256 fits in 16 bits. So each multiplication mixes two bytes, which
    /// have an empty byte between them.
    #[inline]
    pub fn mix(self, other: Self, share: f32) -> Self {
        const TWO_BYTES: u32 = 0x00ff_00ff;
        const ROUNDING: u32 = 0x0080_0080;
        let weight = (256.0 * share + 0.5) as u32;
        let mix_two_bytes = |shift: u32| {
            let own = (self.0 >> shift) & TWO_BYTES;
            let others = (other.0 >> shift) & TWO_BYTES;
            let sum = own * (256 - weight) + others * weight;
            (((sum + ROUNDING) >> 8) & TWO_BYTES) << shift
        };
        Self(mix_two_bytes(0) | mix_two_bytes(8))
    }
}

/// Every colour for one frame.
pub struct Ramps {
    pub dead: Rgba,
    pub outside: Rgba,
    pub lines: Rgba,
    pub alive: Rgba,
    hot: Rgba,
    densities: Vec<Rgba>,
    ages: Vec<Rgba>,
    trails: Vec<Rgba>,
    dying: Vec<Rgba>,
    /// The rule's own colour for each state from 1 up, or none.
    states: Vec<Rgba>,
    inverted: bool,
    /// The highest that a cell's counter goes under the rule, but at least 1.
    counter_limit: f32,
}

/// A table of the colour at each step from 0 to 1.
fn tabulate(colour_at: impl Fn(f32) -> Colour) -> Vec<Rgba> {
    (0..=STEPS).map(|step| colour_at(step as f32 / STEPS as f32).into()).collect()
}

/// The entry of a table that is nearest to this share of the way along it.
#[inline]
fn along(ramp: &[Rgba], share: f32) -> Rgba {
    ramp[((share * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

impl Ramps {
    pub fn new(look: &Look, rule: Rule, camera: &Camera) -> Self {
        let palette = look.palette.for_rule(rule);
        let through = |stops: &[Colour]| tabulate(|share| blend(stops, share));
        let hue_strength = density::hue_strength(camera.pixels_a_cell());
        Self {
            dead: palette.dead.into(),
            outside: palette.outside.into(),
            lines: palette.lines.into(),
            alive: palette.alive.into(),
            hot: palette.hot.into(),
            densities: tabulate(|tone| palette.by_density(tone, hue_strength)),
            ages: through(&palette.age_ramp()),
            trails: through(&palette.trail_ramp()),
            dying: through(&palette.dying),
            states: palette.state_colours().into_iter().map(Rgba::from).collect(),
            inverted: look.inverted,
            counter_limit: f32::from(rule.counter_limit()).max(1.0),
        }
    }

    /// A single cell's colour. For a live cell, a recorded `age` from 0 to 1 takes the place of its
    /// rule's own colour, and of any age that its rule counts.
    #[inline]
    pub fn of_cell(&self, cell: Cell, age: Option<f32>) -> Rgba {
        let shows_recorded_age = age.is_some() && cell.is_alive();
        if !shows_recorded_age && let Some(colour) = self.rules_own_colour(cell) {
            return colour;
        }
        // How far the cell has aged, or how far it has gone in dying. It is 0 for a dead cell.
        let counter = f32::from(cell.age().max(cell.state()).saturating_sub(1));
        if cell.is_alive() != self.inverted {
            self.by_age(age.unwrap_or(counter / self.counter_limit))
        } else if counter > 0.0 {
            along(&self.dying, (counter - 1.0) / (self.counter_limit - 1.0).max(1.0))
        } else {
            self.dead
        }
    }

    #[inline]
    fn rules_own_colour(&self, cell: Cell) -> Option<Rgba> {
        self.states.get(usize::from(cell.state().checked_sub(1)?)).copied()
    }

    /// From 0 for the newborn to 1 for the oldest.
    #[inline]
    pub fn by_age(&self, share: f32) -> Rgba {
        along(&self.ages, share)
    }

    #[inline]
    pub fn by_density(&self, tone: f32) -> Rgba {
        along(&self.densities, tone)
    }

    /// From 1 for a cell that has just died to 0 for no trail.
    #[inline]
    pub fn by_trail(&self, strength: f32) -> Rgba {
        along(&self.trails, 1.0 - strength)
    }

    /// Dims what has settled, and lights what is hot. From afar, a hot zone is a solid colour, so that
    /// a single one shows.
    #[inline]
    pub fn by_activity(&self, colour: Rgba, heat: f32, level: u32) -> Rgba {
        let is_solid = level > 0 || colour == self.alive;
        let when_hot = if is_solid { self.hot } else { colour.mix(self.hot, HOT_GLOW) };
        let when_settled = self.dead.mix(colour, SETTLED_BRIGHTNESS);
        when_settled.mix(when_hot, heat)
    }
}
