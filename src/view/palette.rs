//! The colours that a world is drawn in.

use super::density;
use crate::rule::Rule;

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

/// How far a grid line's colour is from the dead colour to [`Palette::lines`].
pub const GRID_LINE_STRENGTH: f32 = 0.3;

/// A rule's own colour that is at less than this [`distance`] from the background is hidden by it.
const LEAST_VISIBLE_DISTANCE: u32 = 60;
/// A hidden colour is moved this share of the way to the live colour.
const HIDDEN_COLOUR_SHIFT: f32 = 0.25;
/// One table of shades serves every zoom, so its densities have a fixed part of their ramp's hue.
const TABLE_HUE_STRENGTH: f32 = 0.6;

/// What a pixel of a picture shows, as an index into [`Palette::table`].
///
/// | indices | show |
/// |---|---|
/// | 0 to 2 | a dead cell, the outside of the world, and a grid line |
/// | 32 to 63 | a block of cells from afar, by its tone |
/// | 64 to 95 | a live cell, by its age |
/// | 96 to 127 | a dying cell, by its state |
///
/// Under a rule with colours of its own, the indices from 64 up are its states instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Shade(pub u8);

impl Shade {
    pub const DEAD: Self = Self(0);
    pub const OUTSIDE: Self = Self(1);
    pub const LINE: Self = Self(2);
    /// A live cell whose age is not shown. It looks newborn.
    pub const ALIVE: Self = Self(Self::FIRST_AGE);

    /// The shades in each of the three ramps.
    const RAMP_LENGTH: u8 = 32;
    const FIRST_DENSITY: u8 = Self::RAMP_LENGTH;
    const FIRST_AGE: u8 = 2 * Self::RAMP_LENGTH;
    const FIRST_DYING: u8 = 3 * Self::RAMP_LENGTH;
    const FIRST_STATE: u8 = Self::FIRST_AGE;
    /// The most shades that a rule's own states can have.
    const MAX_STATES: usize = 256 - Self::FIRST_STATE as usize;

    /// The shade that is this share of the way along the ramp that begins at `first`.
    fn along(first: u8, share: f32) -> Self {
        Self(first + (share.clamp(0.0, 1.0) * f32::from(Self::RAMP_LENGTH - 1)).round() as u8)
    }

    /// A block that has cells, and this tone. The square root gives the darker tones more shades.
    pub fn dense(tone: f32) -> Self {
        Self::along(Self::FIRST_DENSITY, tone.sqrt())
    }

    /// A live cell, from 0 for the newborn to 1 for the oldest.
    pub fn aged(share: f32) -> Self {
        Self::along(Self::FIRST_AGE, share)
    }

    /// A dying cell, from 0 for the first dying state to 1 for the last.
    pub fn dying(share: f32) -> Self {
        Self::along(Self::FIRST_DYING, share)
    }

    /// A state from 1 up, under a rule that has `colours` colours of its own. If there are more than
    /// 192, some states share a shade.
    pub fn of_state(state: u8, colours: usize) -> Self {
        let shades = colours.min(Self::MAX_STATES);
        Self(Self::FIRST_STATE + (usize::from(state - 1) * shades / colours) as u8)
    }

    pub fn has_cells(self) -> bool {
        self.0 >= Self::FIRST_DENSITY
    }

    /// Whether it shows a block of cells from afar.
    pub fn is_a_block(self) -> bool {
        (Self::FIRST_DENSITY..Self::FIRST_AGE).contains(&self.0)
    }

    pub fn is_dying(self) -> bool {
        self.0 >= Self::FIRST_DYING
    }
}

/// Red, green, blue and opacity from 0 to 1, for a shader.
pub fn in_units([red, green, blue]: Colour) -> [f32; 4] {
    [red, green, blue, 255].map(|part| f32::from(part) / 255.0)
}

/// The sum of the differences in red, green and blue.
fn distance(first: Colour, second: Colour) -> u32 {
    (0..3).map(|part| u32::from(first[part].abs_diff(second[part]))).sum()
}

/// The colour at this share of the way along a ramp of two or more evenly spaced stops.
pub fn blend(stops: &[Colour], share: f32) -> Colour {
    let place = share * (stops.len() - 1) as f32;
    let stop_before = (place as usize).min(stops.len() - 2);
    let past_that_stop = place - stop_before as f32;
    [0, 1, 2].map(|part| {
        let from = f32::from(stops[stop_before][part]);
        let to = f32::from(stops[stop_before + 1][part]);
        (from + (to - from) * past_that_stop).round() as u8
    })
}

/// A theme's colours. They differ in lightness as well as hue, so that colour-blind people can tell them
/// apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    pub dead: Colour,
    pub alive: Colour,
    /// From afar: ash, a region that is still active, and a fresh soup.
    pub densities: [Colour; 3],
    /// Past the edge of the world.
    pub outside: Colour,
    /// Grid lines, and a torus's seam.
    pub lines: Colour,
    /// A cell that has just begun to die, and one that is nearly dead.
    pub dying: [Colour; 2],
    /// A live cell halfway to the oldest age, and one of that age.
    pub ageing: [Colour; 2],
    /// Where a cell has just died, and where one died a while ago.
    pub trail: [Colour; 2],
    /// A place that is still changing; also a cell that is about to die.
    pub hot: Colour,
    /// The selection, the controls' accent, and a cell that is about to be born.
    pub accent: Colour,
    /// The world's rule, if it has its own colours for its states.
    rule_with_colours: Option<Rule>,
}

impl Palette {
    pub const NAMED: [(&str, Self); 5] = [
        ("dark", Self::DARK),
        ("light", Self::LIGHT),
        ("ember", Self::EMBER),
        ("ocean", Self::OCEAN),
        ("phosphor", Self::PHOSPHOR),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(own, _)| *own == name).map(|&(_, palette)| palette)
    }

    /// The name of the theme after this one, going round at the end.
    pub fn next_name(&self) -> &'static str {
        let index = Self::NAMED.iter().position(|(_, palette)| palette == self);
        let (name, _) = Self::NAMED[index.map_or(0, |index| (index + 1) % Self::NAMED.len())];
        name
    }

    /// Whether its background is nearer to the light theme's than to the dark one's.
    pub fn is_light(&self) -> bool {
        distance(self.dead, Self::LIGHT.dead) < distance(self.dead, Self::DARK.dead)
    }

    /// From an empty block to a full one. [`density::ramp_place`] says where a tone lies on it.
    pub fn density_ramp(&self) -> [Colour; 5] {
        [self.dead, self.densities[0], self.densities[1], self.densities[2], self.alive]
    }

    /// The colour of a block with this [`density::tone`]. With a `hue_strength` of 0 it is a mix of the
    /// dead and the live colours, and with 1 it is on the ramp of densities.
    pub fn by_density(&self, tone: f32, hue_strength: f32) -> Colour {
        let plain = blend(&[self.dead, self.alive], tone);
        let on_the_ramp = blend(&self.density_ramp(), density::ramp_place(tone));
        blend(&[plain, on_the_ramp], hue_strength)
    }

    /// From the newborn to the oldest.
    pub fn age_ramp(&self) -> [Colour; 3] {
        [self.alive, self.ageing[0], self.ageing[1]]
    }

    /// From a cell that has just died to one that is forgotten.
    pub fn trail_ramp(&self) -> [Colour; 3] {
        [self.trail[0], self.trail[1], self.dead]
    }

    /// This palette with the rule's own colours, if it has any. A rule with its own background gets the
    /// dark or the light theme, whichever suits that background.
    pub fn for_rule(self, rule: Rule) -> Self {
        let legend = rule.legend();
        let rule_with_colours = legend.is_some().then_some(rule);
        let Some(dead) = legend.and_then(|legend| legend.background) else {
            return Self { rule_with_colours, ..self };
        };
        let is_light = Self { dead, ..self }.is_light();
        let theme = if is_light { Self::LIGHT } else { Self::DARK };
        Self { dead, rule_with_colours, ..theme }
    }

    /// The rule's own colour for each state from 1 up, or none. If the rule has no background of its
    /// own, a colour that this palette's would hide is moved away from it.
    pub fn state_colours(&self) -> Vec<Colour> {
        let Some(legend) = self.rule_with_colours.and_then(|rule| rule.legend()) else {
            return Vec::new();
        };
        let visible = |&colour: &Colour| {
            let is_hidden =
                legend.background.is_none() && distance(colour, self.dead) < LEAST_VISIBLE_DISTANCE;
            if is_hidden { blend(&[colour, self.alive], HIDDEN_COLOUR_SHIFT) } else { colour }
        };
        legend.colours.iter().map(visible).collect()
    }

    /// The colour of each [`Shade`].
    pub fn table(&self) -> Vec<Colour> {
        let line = blend(&[self.dead, self.lines], GRID_LINE_STRENGTH);
        let mut table = vec![self.dead, self.outside, line];
        table.resize(Shade::FIRST_DENSITY.into(), self.dead);

        let last_step = f32::from(Shade::RAMP_LENGTH - 1);
        let shares = || (0..Shade::RAMP_LENGTH).map(|step| f32::from(step) / last_step);
        // Squaring undoes the square root in `Shade::dense`.
        table.extend(shares().map(|share| self.by_density(share * share, TABLE_HUE_STRENGTH)));
        table.extend(shares().map(|share| blend(&self.age_ramp(), share)));
        table.extend(shares().map(|share| blend(&self.dying, share)));

        let colours = self.state_colours();
        let end_of_states = usize::from(Shade::FIRST_STATE) + colours.len().min(Shade::MAX_STATES);
        table.resize(table.len().max(end_of_states), self.dead);
        // Going backwards, the lowest of the states that share a shade gives it its colour.
        for (&colour, state) in colours.iter().zip(1..=u8::MAX).rev() {
            table[usize::from(Shade::of_state(state, colours.len()).0)] = colour;
        }
        table
    }

    pub const DARK: Self = Self {
        dead: [0x10, 0x14, 0x1c],
        alive: [0xf4, 0xf1, 0xe4],
        densities: [[0x24, 0x30, 0x5c], [0x64, 0x42, 0x6c], [0xc0, 0x78, 0x56]],
        trail: [[0x3f, 0x8f, 0xd8], [0x25, 0x33, 0x74]],
        outside: [0x07, 0x08, 0x0c],
        lines: [0x4a, 0x56, 0x6e],
        dying: [[0x4f, 0xa3, 0xf0], [0x23, 0x2f, 0x6b]],
        ageing: [[0xf2, 0xb1, 0x34], [0xb8, 0x3f, 0x2c]],
        hot: [0xff, 0x8c, 0x1a],
        accent: [0x56, 0xb4, 0xe9],
        rule_with_colours: None,
    };

    pub const LIGHT: Self = Self {
        dead: [0xfb, 0xfa, 0xf5],
        alive: [0x14, 0x1b, 0x2d],
        densities: [[0xe6, 0xe0, 0xbc], [0x96, 0xc4, 0xb8], [0x3f, 0x86, 0xb4]],
        trail: [[0x6a, 0xa8, 0xe0], [0xc9, 0xde, 0xf0]],
        outside: [0xe2, 0xe0, 0xd8],
        lines: [0x8f, 0x96, 0xa3],
        dying: [[0x2a, 0x7a, 0xc9], [0xc3, 0xda, 0xf2]],
        ageing: [[0xb5, 0x4a, 0x12], [0xee, 0xb9, 0x45]],
        hot: [0xd5, 0x5e, 0x00],
        accent: [0x00, 0x72, 0xb2],
        rule_with_colours: None,
    };

    const EMBER: Self = Self {
        dead: [0x14, 0x0e, 0x0c],
        alive: [0xff, 0xe9, 0xb8],
        densities: [[0x4a, 0x1a, 0x1e], [0x96, 0x2f, 0x1c], [0xe8, 0x7a, 0x1e]],
        trail: [[0xe0, 0x62, 0x1c], [0x6a, 0x1a, 0x1c]],
        outside: [0x09, 0x06, 0x05],
        lines: [0x68, 0x4e, 0x44],
        dying: [[0xe0, 0x62, 0x1c], [0x55, 0x1a, 0x1c]],
        hot: [0xff, 0x6a, 0x4d],
        accent: [0xf0, 0xa2, 0x3c],
        ..Self::DARK
    };

    const OCEAN: Self = Self {
        dead: [0x06, 0x1a, 0x2e],
        alive: [0xe2, 0xfb, 0xf6],
        densities: [[0x0c, 0x39, 0x5e], [0x12, 0x62, 0x80], [0x35, 0xb0, 0xa8]],
        trail: [[0x22, 0xa6, 0xb0], [0x0e, 0x48, 0x74]],
        outside: [0x03, 0x0d, 0x18],
        lines: [0x36, 0x5f, 0x80],
        dying: [[0x22, 0xa6, 0xb0], [0x0e, 0x3a, 0x64]],
        accent: [0x4c, 0xd0, 0xc4],
        ..Self::DARK
    };

    const PHOSPHOR: Self = Self {
        dead: [0x05, 0x0b, 0x07],
        alive: [0xb9, 0xff, 0xb0],
        densities: [[0x0a, 0x30, 0x24], [0x14, 0x58, 0x2e], [0x3c, 0xa8, 0x44]],
        trail: [[0x2c, 0x9c, 0x48], [0x0c, 0x40, 0x28]],
        outside: [0x01, 0x03, 0x02],
        lines: [0x32, 0x58, 0x3e],
        dying: [[0x2c, 0x9c, 0x48], [0x0c, 0x34, 0x22]],
        accent: [0x5c, 0xd6, 0x72],
        ..Self::DARK
    };
}
