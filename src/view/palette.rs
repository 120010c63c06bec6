//! The colours that a world is drawn in.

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

    /// A block of which this share is alive. However few its cells, it can be seen.
    pub fn dense(share: f32) -> Self {
        if share > 0.0 { Self::along(Self::DENSITIES, share.powf(0.7)) } else { Self::DEAD }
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

    pub fn is_dying(self) -> bool {
        self.0 >= Self::DYING
    }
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
    /// From afar, a region that is half as bright as a full one.
    pub haze: Colour,
    /// Past the edge of the world.
    pub outside: Colour,
    /// Grid lines, and a torus's seam.
    pub lines: Colour,
    /// A cell that has just begun to die, and one that is nearly dead.
    pub dying: [Colour; 2],
    /// A live cell halfway to the oldest age, and one of that age.
    pub ageing: [Colour; 2],
    /// A place that is still changing; also a cell that is about to die.
    pub hot: Colour,
    /// The selection, the controls' accent, and a cell that is about to be born.
    pub accent: Colour,
    /// The colours of the rule's states, if it has its own.
    legend: Option<&'static Legend>,
}

impl Palette {
    /// The brightness of a block with a single cell in it.
    pub const FAINTEST: f32 = 0.3;

    /// With the rule's own colours, if it has any. Its own background decides between dark and light.
    pub fn for_rule(self, rule: Rule) -> Self {
        let legend = rule.legend();
        match legend.and_then(|legend| legend.background) {
            Some(dead) if distance(dead, Self::LIGHT.dead) < distance(dead, Self::DARK.dead) => {
                Self { dead, legend, ..Self::LIGHT }
            }
            Some(dead) => Self { dead, legend, ..Self::DARK },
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
        for (stops, first) in [
            (&[self.dead, self.haze, self.alive][..], Self::FAINTEST),
            (&[self.alive, self.ageing[0], self.ageing[1]], 0.0),
            (&self.dying, 0.0),
        ] {
            let share = |step| f32::from(step) / f32::from(Shade::RAMP - 1);
            table.extend(
                (0..Shade::RAMP).map(|step| blend(stops, first + (1.0 - first) * share(step))),
            );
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
        haze: [0x82, 0xa9, 0xbd],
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
        haze: [0x6a, 0x88, 0xb0],
        outside: [0xe2, 0xe0, 0xd8],
        lines: [0x8f, 0x96, 0xa3],
        dying: [[0x2a, 0x7a, 0xc9], [0xc3, 0xda, 0xf2]],
        ageing: [[0xb5, 0x4a, 0x12], [0xee, 0xb9, 0x45]],
        hot: [0xd5, 0x5e, 0x00],
        accent: [0x00, 0x72, 0xb2],
        legend: None,
    };
}
