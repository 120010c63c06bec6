//! The colours that a world is drawn in.

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

/// Colours that differ in lightness as well as hue, so that colour-blind people can read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    pub dead: Colour,
    pub alive: Colour,
    /// Past the edge of the world.
    pub outside: Colour,
    /// Grid lines, and a torus's seam.
    pub lines: Colour,
    /// A cell that has just begun to die, and one that is nearly dead.
    pub dying: [Colour; 2],
    /// A live cell halfway to the oldest age, and one of that age.
    pub ageing: [Colour; 2],
}

impl Palette {
    pub const DARK: Self = Self {
        dead: [0x10, 0x14, 0x1c],
        alive: [0xf4, 0xf1, 0xe4],
        outside: [0x07, 0x08, 0x0c],
        lines: [0x4a, 0x56, 0x6e],
        dying: [[0x4f, 0xa3, 0xf0], [0x23, 0x2f, 0x6b]],
        ageing: [[0xf2, 0xb1, 0x34], [0xb8, 0x3f, 0x2c]],
    };
}
