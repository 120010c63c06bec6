//! One period of a ship or an oscillator, recorded from a camera that moves with it.

use std::path::Path;

use super::animation::Animation;
use super::spec::{PictureSpec, Style};
use crate::Result;
use crate::analysis::{self, SparsePattern};
use crate::engine::cpu::CpuEngine;
use crate::engine::{Engine, GridSpec};
use crate::grid::{Edges, Rect, Size};
use crate::util::error::refuse;

/// The cells of background around the pattern.
const MARGIN: i64 = 3;

/// Records a loop whose last frame leads into its first, and says how many frames it has. There is a
/// frame every `frame_step` generations, and `rate` of them are shown each second.
pub fn record_loop(
    pattern: &SparsePattern,
    path: &Path,
    style: Style,
    frame_step: u64,
    rate: f64,
) -> Result<u64> {
    let identity = analysis::identify(pattern, analysis::IDENTIFY_GENERATIONS)?;
    let Some(cycle) = identity.cycle() else {
        refuse!("only a ship or an oscillator can be followed. {identity}")
    };
    if !cycle.period.is_multiple_of(frame_step) {
        refuse!(OtherFrameStep => "a frame step of {frame_step} does not divide the period, which is {}", cycle.period);
    }
    let frames = cycle.period / frame_step;
    let view = cycle.hull().grown(MARGIN);

    // The camera moves by fractions of a cell. So each phase is copied to a canvas that is one cell
    // larger than the view, and the frame is cut from a picture of that canvas.
    let canvas = Size::new(view.width as u32 + 1, view.height as u32 + 1)?;
    let world = GridSpec::new(canvas, Edges::Dead, pattern.rule);
    let frame_spec = PictureSpec::frame(world.space(), view, style)?;
    let canvas_style = Style { scale: Some(frame_spec.scale), ..style };
    let canvas_spec = PictureSpec::frame(world.space(), canvas.rect(), canvas_style)?;
    let mut engine = CpuEngine::new(world)?;

    let raster = frame_spec.raster(pattern.rule);
    let [width, height] = raster.size.map(|side| side as usize);
    let [canvas_width, _] = canvas_spec.raster(pattern.rule).size;
    let pixels_a_cell = i64::from(frame_spec.scale.pixels);
    let mut animation = Animation::create(path, raster, rate, frames)?;
    for (generation, phase) in (0..).zip(cycle.phases()).step_by(frame_step as usize) {
        let cells_moved = cycle.velocity().offset(generation, 1);
        let seen = Rect::new(view.shifted(cells_moved).corner(), view.width + 1, view.height + 1);
        engine.write(&phase.cells(seen).moved_to(canvas.rect().corner()))?;
        let canvas_pixels = canvas_spec.pixels(&mut engine)?;

        // The part of the camera's movement that is less than a whole cell.
        let pixels_moved = cycle.velocity().offset(generation, pixels_a_cell);
        let left = pixels_moved.x.rem_euclid(pixels_a_cell) as usize;
        let top = pixels_moved.y.rem_euclid(pixels_a_cell) as usize;
        let rows = canvas_pixels.chunks(canvas_width as usize).skip(top).take(height);
        let frame = Vec::from_iter(rows.flat_map(|row| &row[left..][..width]).copied());
        animation.add(&frame)?;
    }
    animation.finish()?;
    Ok(frames)
}
