//! The colours that a world is drawn in.

use super::density;
use crate::rule::{Legend, Rule};

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

/// What a pixel of a view shows, as an index into [`Palette::table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Shade(pub u8);

impl Shade {
    pub const DEAD: Self = Self(0);
    pub const OUTSIDE: Self = Self(1);
    pub const LINE: Self = Self(2);
    pub const ALIVE: Self = Self(Self::AGES);
    /// Each ramp has this many steps, from its own first index.
    const RAMP: u8 = 32;
    const DENSITIES: u8 = Self::RAMP;
    const AGES: u8 = 2 * Self::RAMP;
    const DYING: u8 = 3 * Self::RAMP;
    const STATES: usize = 256 - Self::AGES as usize;

    fn along(ramp: u8, share: f32) -> Self {
        Self(ramp + (share.clamp(0.0, 1.0) * f32::from(Self::RAMP - 1)).round() as u8)
    }

    /// A block that has cells, and this tone.
    pub fn dense(tone: f32) -> Self {
        Self::along(Self::DENSITIES, tone.sqrt())
    }

    /// A live cell, from 0 for the newborn to 1 for the oldest.
    pub fn aged(share: f32) -> Self {
        Self::along(Self::AGES, share)
    }

    /// A dying cell, from 0 for the first state to 1 for the last.
    pub fn dying(share: f32) -> Self {
        Self::along(Self::DYING, share)
    }

    /// A state from 1 up, under a rule that has colours of its own for this many. They take the place
    /// of the ramps of ages and dying states. Past 192, some share a shade.
    pub fn of_state(state: u8, colours: usize) -> Self {
        Self(Self::AGES + (usize::from(state - 1) * colours.min(Self::STATES) / colours) as u8)
    }

    pub fn has_cells(self) -> bool {
        self.0 >= Self::DENSITIES
    }

    pub fn is_a_block(self) -> bool {
        (Self::DENSITIES..Self::AGES).contains(&self.0)
    }

    pub fn is_dying(self) -> bool {
        self.0 >= Self::DYING
    }
}

/// Red, green, blue and opacity from 0 to 1, for a shader.
pub fn in_units([red, green, blue]: Colour) -> [f32; 4] {
    [red, green, blue, 255].map(|part| f32::from(part) / 255.0)
}

fn distance(first: Colour, second: Colour) -> u32 {
    (0..3).map(|part| u32::from(first[part].abs_diff(second[part]))).sum()
}

/// The colour at this share of the way through some others.
pub fn blend(stops: &[Colour], share: f32) -> Colour {
    let place = share * (stops.len() - 1) as f32;
    let index = (place as usize).min(stops.len() - 2);
    [0, 1, 2].map(|part| {
        let [from, to] = [stops[index][part], stops[index + 1][part]].map(f32::from);
        (from + (to - from) * (place - index as f32)).round() as u8
    })
}

/// Colours that differ in lightness as well as hue, so that colour-blind people can read them.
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
    /// The colours of the rule's states, if it has its own.
    legend: Option<&'static Legend>,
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

    pub fn is_light(&self) -> bool {
        distance(self.dead, Self::LIGHT.dead) < distance(self.dead, Self::DARK.dead)
    }

    pub fn density_ramp(&self) -> [Colour; 5] {
        [self.dead, self.densities[0], self.densities[1], self.densities[2], self.alive]
    }

    /// A block of this [`density::tone`], with so much of the ramp's hue.
    pub fn by_density(&self, tone: f32, hue_strength: f32) -> Colour {
        let plain = blend(&[self.dead, self.alive], tone);
        blend(&[plain, blend(&self.density_ramp(), density::ramp_place(tone))], hue_strength)
    }

    /// From the newborn to the oldest.
    pub fn age_ramp(&self) -> [Colour; 3] {
        [self.alive, self.ageing[0], self.ageing[1]]
    }

    /// From a cell that has just died to one that is forgotten.
    pub fn trail_ramp(&self) -> [Colour; 3] {
        [self.trail[0], self.trail[1], self.dead]
    }

    /// With the rule's own colours, if it has any. Its own background decides between dark and light.
    pub fn for_rule(self, rule: Rule) -> Self {
        let legend = rule.legend();
        match legend.and_then(|legend| legend.background) {
            Some(dead) => {
                let usual =
                    if (Self { dead, ..self }).is_light() { Self::LIGHT } else { Self::DARK };
                Self { dead, legend, ..usual }
            }
            None => Self { legend, ..self },
        }
    }

    /// The rule's own colour for each state from 1 up. One that our background would hide is moved
    /// away from it.
    pub fn state_colours(&self) -> Vec<Colour> {
        let Some(legend) = self.legend else { return Vec::new() };
        let is_hidden = |colour| legend.background.is_none() && distance(colour, self.dead) < 60;
        legend
            .colours
            .iter()
            .map(
                |&colour| {
                    if is_hidden(colour) { blend(&[colour, self.alive], 0.25) } else { colour }
                },
            )
            .collect()
    }

    /// The colour of each [`Shade`].
    pub fn table(&self) -> Vec<Colour> {
        let mut table = vec![self.dead, self.outside, blend(&[self.dead, self.lines], 0.3)];
        table.resize(Shade::DENSITIES.into(), self.dead);
        let shares = (0..Shade::RAMP).map(|step| f32::from(step) / f32::from(Shade::RAMP - 1));
        // One table serves every zoom, so it has a part of the hue.
        table.extend(shares.clone().map(|share| self.by_density(share * share, 0.6)));
        for stops in [&self.age_ramp()[..], &self.dying] {
            table.extend(shares.clone().map(|share| blend(stops, share)));
        }
        let colours = self.state_colours();
        table.resize(
            table.len().max(usize::from(Shade::AGES) + colours.len().min(Shade::STATES)),
            self.dead,
        );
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
        legend: None,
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
        legend: None,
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
