//! The palette, in the colours that this terminal has.

use std::sync::LazyLock;

use ratatui::style::{Color, Style};

use crate::rule::Rule;
use crate::view::palette::{Colour, Palette, Shade, blend};

const PALETTE: Palette = Palette::DARK;

const FAINT: Colour = [0x82, 0xa9, 0xbd];

static IS_TRUE_COLOUR: LazyLock<bool> = LazyLock::new(|| {
    std::env::var("COLORTERM").is_ok_and(|kind| kind == "truecolor" || kind == "24bit")
});

fn colour(wanted: Colour) -> Color {
    if *IS_TRUE_COLOUR {
        return Color::Rgb(wanted[0], wanted[1], wanted[2]);
    }
    // From 16 on, the 256 colours are a cube of six levels and then a ramp of greys.
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let shown = |index: u8| match index - 16 {
        cube @ 0..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
        grey => [8 + 10 * (grey - 216); 3],
    };
    let distance = |&index: &u8| -> u32 {
        shown(index).iter().zip(wanted).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    Color::Indexed((16..=255).min_by_key(distance).unwrap_or(16))
}

/// The colour of each shade under a rule.
pub fn table(rule: Rule) -> Vec<Color> {
    let palette = PALETTE.for_rule(rule);
    // A braille dot covers little of its place, so a sparse block needs a brighter colour than a pixel does.
    let shown = |(index, own)| {
        if Shade(index).is_a_block() { blend(&[own, palette.alive], 0.35) } else { own }
    };
    (0..=u8::MAX).zip(palette.table()).map(shown).map(colour).collect()
}

pub fn page() -> Style {
    Style::new().fg(colour(PALETTE.alive)).bg(colour(PALETTE.dead))
}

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
