//! The palette, in the colours that this terminal has.

use std::sync::LazyLock;

use ratatui::style::{Color, Style};

use crate::rule::Rule;
use crate::view::palette::{Colour, Palette, Shade, blend};

const PALETTE: Palette = Palette::DARK;

/// The colour of hints and borders.
const FAINT: Colour = [0x82, 0xa9, 0xbd];

static IS_TRUE_COLOUR: LazyLock<bool> = LazyLock::new(|| {
    std::env::var("COLORTERM").is_ok_and(|kind| kind == "truecolor" || kind == "24bit")
});

/// The nearest colour that the terminal has.
fn colour(wanted: Colour) -> Color {
    if *IS_TRUE_COLOUR {
        let [red, green, blue] = wanted;
        return Color::Rgb(red, green, blue);
    }
    let squared_distance = |&index: &u8| -> u32 {
        let channels = indexed_colour(index).into_iter().zip(wanted);
        channels.map(|(shown, wanted)| u32::from(shown.abs_diff(wanted)).pow(2)).sum()
    };
    Color::Indexed((FIRST_FIXED..=u8::MAX).min_by_key(squared_distance).unwrap_or(FIRST_FIXED))
}

/// The first of xterm's 256 colours that a user's theme does not change.
const FIRST_FIXED: u8 = 16;

/// xterm's fixed colours are a cube with six levels of red, green and blue, and then a ramp of greys.
fn indexed_colour(index: u8) -> Colour {
    const CUBE: u8 = 6 * 6 * 6;
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match index - FIRST_FIXED {
        in_cube @ 0..CUBE => [in_cube / 36, in_cube / 6 % 6, in_cube % 6].map(level),
        past_cube => [8 + 10 * (past_cube - CUBE); 3],
    }
}

/// The colour of each shade under a rule.
pub fn table(rule: Rule) -> Vec<Color> {
    /// A braille dot covers little of its place, so a block is moved this far towards the colour of
    /// a live cell.
    const BRIGHTENING: f32 = 0.35;
    let palette = PALETTE.for_rule(rule);
    let shown = |(index, own)| {
        if Shade(index).is_a_block() { blend(&[own, palette.alive], BRIGHTENING) } else { own }
    };
    (0..=u8::MAX).zip(palette.table()).map(shown).map(colour).collect()
}

pub fn page() -> Style {
    Style::new().fg(colour(PALETTE.alive)).bg(colour(PALETTE.dead))
}

/// The first and the last line of the screen, which are a little lighter than the page.
pub fn bar() -> Style {
    page().bg(colour(blend(&[PALETTE.dead, PALETTE.lines], 0.4)))
}

pub fn faint() -> Style {
    Style::new().fg(colour(FAINT))
}

pub fn accent() -> Style {
    Style::new().fg(colour(PALETTE.accent)).bold()
}

pub fn warning() -> Style {
    Style::new().fg(colour(PALETTE.hot))
}
