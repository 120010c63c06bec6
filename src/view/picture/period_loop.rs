//! One period of a ship or an oscillator, recorded from a camera that moves with it.

use std::path::Path;

use super::{Animation, Shot, Style};
use crate::Result;
use crate::analysis::{self, SparsePattern};
use crate::engine::cpu::CpuEngine;
use crate::engine::{Engine, GridSpec};
use crate::grid::{Edges, Point, Rect, Size};
use crate::util::error::refuse;

/// The cells of background around the pattern.
const MARGIN: i64 = 3;

/// Records a loop whose last frame leads into its first, and says how many frames it has.
pub fn record_loop(
    pattern: &SparsePattern,
    path: &Path,
    style: Style,
    frame_step: u64,
    rate: f64,
) -> Result<u64> {
    let identity = analysis::identify(pattern, analysis::GENERATIONS)?;
    let Some(cycle) = identity.cycle() else {
        refuse!("only a ship or an oscillator can be followed. {identity}")
    };
    if !cycle.period.is_multiple_of(frame_step) {
        refuse!(OtherFrameStep => "a frame step of {frame_step} does not divide the period, which is {}", cycle.period);
    }
    let view = cycle.hull().grown(MARGIN);
    let canvas = Size::new(view.width as u32 + 1, view.height as u32 + 1)?;
    let world = GridSpec::new(canvas, Edges::Dead, pattern.rule);
    let shot = Shot::frame(world.space(), view, style)?;
    let raster = shot.raster(pattern.rule);
    let zoom = i64::from(shot.scale.pixels);
    let frames = cycle.period / frame_step;

    // Each frame is cut from a picture that is one cell larger, so that the camera can move by
    // fractions of a cell.
    let wider =
        Shot::frame(world.space(), canvas.rect(), Style { scale: Some(shot.scale), ..style })?;
    let mut engine = CpuEngine::new(world)?;
    let [width, height] = raster.size.map(|side| side as usize);
    let pitch = wider.raster(pattern.rule).size[0] as usize;
    let mut animation = Animation::create(path, raster, rate, frames)?;
    for (generation, phase) in (0..).zip(cycle.phases()).step_by(frame_step as usize) {
        let seen = Rect::new(
            view.shifted(cycle.velocity().offset(generation, 1)).corner(),
            view.width + 1,
            view.height + 1,
        );
        engine.write(&phase.cells(seen).moved_to(canvas.rect().corner()))?;
        let Point { x, y } = cycle.velocity().offset(generation, zoom);
        let [left, top] = [x, y].map(|pixels| pixels.rem_euclid(zoom) as usize);
        let pixels = wider.pixels(&mut engine)?;
        let rows = pixels.chunks(pitch).skip(top).take(height);
        animation.add(&rows.flat_map(|row| &row[left..][..width]).copied().collect::<Vec<_>>())?;
    }
    animation.finish().map(|()| frames)
}
