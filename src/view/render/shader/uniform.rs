//! What `view.wgsl` is told of the camera and the palette.

use crate::engine::WorldSpec;
use crate::gpu::shader::shared_struct;
use crate::view::camera::Camera;
use crate::view::palette::{Colour, Palette};
use crate::view::render::Look;

shared_struct! {
    pub struct ViewUniform {
        dead: [f32; 4],
        alive: [f32; 4],
        haze: [f32; 4],
        hot: [f32; 4],
        outside: [f32; 4],
        lines: [f32; 4],
        dying: [f32; 4],
        nearly_dead: [f32; 4],
        middle_aged: [f32; 4],
        old: [f32; 4],
        /// The rule's own colour for each state from 1 up, as bytes.
        states: [[[u32; 4]; 32]; 2],
        /// Left, top, right and bottom, in pixels, of one world's worth about the view's middle.
        nearest_copy: [f32; 4],
        /// The first pixel's cell, counted from the grid's corner. Negative numbers wrap.
        origin: [u32; 2],
        /// How far past that cell the pixel is, and the width of a pixel, in fixed-point blocks.
        fraction: [u32; 2],
        step: u32,
        /// The base-2 logarithm of a block's side.
        level: u32,
        counter_limit: u32,
        /// In pixels.
        line_width: u32,
        /// The opacity of the grid lines.
        grid: f32,
        /// The brightness of a block with a single cell in it.
        faintest: f32,
        /// 1 to show the dead as alive, and the living as dead.
        inverted: u32,
        whole_height: u32,
    }
}

impl ViewUniform {
    pub fn new(world: WorldSpec, camera: &Camera, look: &Look) -> Self {
        let palette = look.palette.for_rule(world.rule);
        let mut states = [0u32; 256];
        for (packed, [red, green, blue]) in states.iter_mut().zip(palette.state_colours()) {
            *packed = u32::from_le_bytes([red, green, blue, 255]);
        }
        let (grid, level, cell) = (world.size.rect(), camera.level(), camera.cell_at([0, 0]));
        let fraction = camera.start_from(&cell.into(), level).map(|part| part as u32);
        let cell = world.topology().cell_at(cell).unwrap_or(cell);
        let pixels_a_cell = camera.pixels_a_cell();
        let copy_edge = |axis: usize, side: f64| {
            let cells = [grid.width, grid.height][axis] as f64;
            (f64::from(camera.middle()[axis]) + 0.5 + side * cells * pixels_a_cell / 2.0) as f32
        };
        let colour = |[red, green, blue]: Colour| {
            [red, green, blue, 255].map(|part| f32::from(part) / 255.0)
        };
        Self {
            dead: colour(palette.dead),
            alive: colour(palette.alive),
            haze: colour(palette.haze),
            hot: colour(palette.hot),
            outside: colour(palette.outside),
            lines: colour(palette.lines),
            dying: colour(palette.dying[0]),
            nearly_dead: colour(palette.dying[1]),
            middle_aged: colour(palette.ageing[0]),
            old: colour(palette.ageing[1]),
            states: bytemuck::cast(states),
            nearest_copy: [
                copy_edge(0, -1.0),
                copy_edge(1, -1.0),
                copy_edge(0, 1.0),
                copy_edge(1, 1.0),
            ],
            origin: [(cell.x - grid.left) as u32, (cell.y - grid.top) as u32],
            fraction,
            step: camera.step_in_blocks() as u32,
            level,
            counter_limit: world.rule.counter_limit().into(),
            line_width: camera.scale_factor().round().max(1.0) as u32,
            grid: look.grid_opacity(camera),
            faintest: Palette::FAINTEST,
            inverted: look.inverted.into(),
            whole_height: world.size.height(),
        }
    }
}
