//! A palette's ramps, as tables of pixels.

use crate::grid::Cell;
use crate::rule::Rule;
use crate::view::camera::Camera;
use crate::view::density;
use crate::view::palette::{Colour, blend};
use crate::view::render::Look;

/// Steps in a ramp.
const STEPS: usize = 256;

/// The bytes red, green, blue and 255.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Rgba(pub u32);

impl From<Colour> for Rgba {
    fn from([red, green, blue]: Colour) -> Self {
        Self(u32::from_ne_bytes([red, green, blue, 255]))
    }
}

impl Rgba {
    /// The colour at this share of the way to another. Two bytes are mixed by each multiplication.
    #[inline]
    pub fn mix(self, other: Self, share: f32) -> Self {
        const MASK: u32 = 0x00ff_00ff;
        let weight = (256.0 * share + 0.5) as u32;
        let pair = |shift: u32| {
            let sum =
                (self.0 >> shift & MASK) * (256 - weight) + (other.0 >> shift & MASK) * weight;
            ((sum + 0x0080_0080) >> 8 & MASK) << shift
        };
        Self(pair(0) | pair(8))
    }
}

pub struct Colours {
    pub dead: Rgba,
    pub outside: Rgba,
    pub lines: Rgba,
    pub alive: Rgba,
    hot: Rgba,
    densities: Vec<Rgba>,
    ages: Vec<Rgba>,
    trails: Vec<Rgba>,
    dying: Vec<Rgba>,
    /// The rule's own colour for each state from 1 up.
    states: Vec<Rgba>,
    inverted: bool,
    counter_limit: f32,
}

#[inline]
fn along(ramp: &[Rgba], share: f32) -> Rgba {
    ramp[((share * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

impl Colours {
    pub fn new(&Look { palette, inverted, .. }: &Look, rule: Rule, camera: &Camera) -> Self {
        let palette = palette.for_rule(rule);
        let shares = (0..=STEPS).map(|step| step as f32 / STEPS as f32);
        let ramp =
            |stops: &[Colour]| shares.clone().map(|share| blend(stops, share).into()).collect();
        let hue_strength = density::hue_strength(camera.pixels_a_cell());
        Self {
            dead: palette.dead.into(),
            outside: palette.outside.into(),
            lines: palette.lines.into(),
            alive: palette.alive.into(),
            hot: palette.hot.into(),
            densities: shares
                .clone()
                .map(|tone| palette.by_density(tone, hue_strength).into())
                .collect(),
            ages: ramp(&palette.age_ramp()),
            trails: ramp(&palette.trail_ramp()),
            dying: ramp(&palette.dying),
            states: palette.state_colours().into_iter().map(Rgba::from).collect(),
            inverted,
            counter_limit: f32::from(rule.counter_limit()).max(1.0),
        }
    }

    /// A cell's own colour. `age`, from 0 to 1, takes the place of any age that its rule counts.
    #[inline]
    pub fn of_cell(&self, cell: Cell, age: Option<f32>) -> Rgba {
        let own = cell.state().checked_sub(1).and_then(|index| self.states.get(usize::from(index)));
        if let Some(&own) = own.filter(|_| age.is_none() || !cell.is_alive()) {
            return own;
        }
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
    pub fn by_age(&self, share: f32) -> Rgba {
        along(&self.ages, share)
    }

    #[inline]
    pub fn by_density(&self, tone: f32) -> Rgba {
        along(&self.densities, tone)
    }

    /// A trail whose strength is from 1 down to 0.
    #[inline]
    pub fn by_trail(&self, strength: f32) -> Rgba {
        along(&self.trails, 1.0 - strength)
    }

    /// What has settled is dimmed. From afar the hot blocks are solid, so that a single one shows.
    #[inline]
    pub fn by_activity(&self, colour: Rgba, heat: f32, level: u32) -> Rgba {
        let is_solid = level > 0 || colour == self.alive;
        let lit = if is_solid { self.hot } else { colour.mix(self.hot, 0.25) };
        self.dead.mix(colour, 0.4).mix(lit, heat)
    }
}
