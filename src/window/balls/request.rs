//! What the balls' scene starts from.

use super::bar::BAR_HEIGHT;
use crate::balls::{Ball, BallSettings, Tint};
use crate::view::palette::Palette;

/// A box that is larger than this, in points, is scaled down to fit the window.
const MAX_WIDTH: f64 = 1280.0;
const MAX_HEIGHT: f64 = 800.0;
/// However small the box is, it gets so many points each way.
const MIN_SIDE: u32 = 400;

pub struct BallsRequest {
    pub settings: BallSettings,
    /// The balls, where `settings` places them.
    pub balls: Vec<Ball>,
    /// Seconds between steps.
    pub delay: f64,
    pub tint: Tint,
    /// `None` for the theme that Life last had.
    pub theme: Option<Palette>,
}

impl BallsRequest {
    pub const DEFAULT_DELAY: f64 = 0.01;

    pub(in crate::window) const LEAST_WINDOW_SIZE: [u32; 2] = [MIN_SIDE, MIN_SIDE + BAR_HEIGHT];

    /// The width and height, in points, of a window that holds the box and the bar below it.
    pub(in crate::window) fn window_size(&self) -> [u32; 2] {
        let size = self.settings.size;
        let [width, height] = [size.width(), size.height()].map(f64::from);
        let scale = (MAX_WIDTH / width).min(MAX_HEIGHT / height).min(1.0);
        let [width, height] = [width, height].map(|side| ((side * scale) as u32).max(MIN_SIDE));
        [width, height + BAR_HEIGHT]
    }
}
