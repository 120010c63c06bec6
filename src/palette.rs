//! The colours that a world is drawn in.

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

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
}

impl Palette {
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
    };
}
