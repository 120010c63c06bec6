//! What `view.wgsl` is told of the camera and the palette.

use crate::engine::WorldSpec;
use crate::gpu::shader::shared_struct;
use crate::grid::Point;
use crate::view::camera::Camera;
use crate::view::density;
use crate::view::palette::in_units;
use crate::view::render::Look;
use crate::view::render::renderer::copy_dimming;

shared_struct! {
    pub struct ViewUniform {
        dead: [f32; 4],
        alive: [f32; 4],
        /// The inner stops of the ramp of densities.
        sparse: [f32; 4],
        active_region: [f32; 4],
        dense: [f32; 4],
        least_tones: [f32; 4],
        hot: [f32; 4],
        outside: [f32; 4],
        lines: [f32; 4],
        dying: [f32; 4],
        nearly_dead: [f32; 4],
        middle_aged: [f32; 4],
        old: [f32; 4],
        /// The rule's own colour for each state from 1 up, as bytes.
        states: [[[u32; 4]; 32]; 2],
        /// The grid's left, top, right and bottom, in pixels.
        grid_pixels: [f32; 4],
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
        hue_strength: f32,
        copy_dimming: f32,
        tone_exponent: f32,
        /// 1 to show the dead as alive, and the living as dead.
        inverted: u32,
        whole_height: u32,
        ample_share: f32,
        padding: u32,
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
        let [[left, top], [right, bottom]] =
            [grid.corner(), Point { x: grid.right(), y: grid.bottom() }]
                .map(|at| camera.pixel_of(at));
        Self {
            dead: in_units(palette.dead),
            alive: in_units(palette.alive),
            sparse: in_units(palette.densities[0]),
            active_region: in_units(palette.densities[1]),
            dense: in_units(palette.densities[2]),
            least_tones: density::LEAST_TONES,
            hot: in_units(palette.hot),
            outside: in_units(palette.outside),
            lines: in_units(palette.lines),
            dying: in_units(palette.dying[0]),
            nearly_dead: in_units(palette.dying[1]),
            middle_aged: in_units(palette.ageing[0]),
            old: in_units(palette.ageing[1]),
            states: bytemuck::cast(states),
            grid_pixels: [left, top, right, bottom].map(|pixel| pixel as f32),
            origin: [(cell.x - grid.left) as u32, (cell.y - grid.top) as u32],
            fraction,
            step: camera.step_in_blocks() as u32,
            level,
            counter_limit: world.rule.counter_limit().into(),
            line_width: camera.scale_factor().round().max(1.0) as u32,
            grid: look.grid_opacity(camera),
            hue_strength: density::hue_strength(camera.pixels_a_cell()),
            copy_dimming: copy_dimming(camera),
            tone_exponent: density::EXPONENT,
            ample_share: density::AMPLE,
            inverted: look.inverted.into(),
            whole_height: world.size.height(),
            padding: 0,
        }
    }
}
