//! What `view.wgsl` is told of the camera and the palette.

use num_traits::ToPrimitive;

use crate::gpu::shader::shared_struct;
use crate::grid::{BigPoint, Size};
use crate::rule::Rule;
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
        /// The world's left, top, right and bottom, in pixels.
        world_pixels: [f32; 4],
        /// The first pixel's cell, counted from the grid's corner. Negative numbers wrap.
        origin: [u32; 2],
        /// How far past that cell the pixel is, and the width of a pixel, in fixed-point blocks.
        fraction: [u32; 2],
        /// Added to a cell's place in the grid, this gives a multiple of 10 where its coordinate is one.
        to_tenths: [u32; 2],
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
        more_padding: [u32; 2],
    }
}

impl ViewUniform {
    /// For a grid of this size, whose cell (0, 0) is at `grid_origin` in the world.
    pub fn new(
        size: Size,
        rule: Rule,
        grid_origin: &BigPoint,
        camera: &Camera,
        look: &Look,
    ) -> Self {
        let palette = look.palette.for_rule(rule);
        let mut states = [0u32; 256];
        for (packed, [red, green, blue]) in states.iter_mut().zip(palette.state_colours()) {
            *packed = u32::from_le_bytes([red, green, blue, 255]);
        }
        let (space, level) = (camera.space(), camera.level());
        let mut cell = camera.exact_cell_at([0, 0]);
        let fraction = camera.start_from(&cell, level).map(|part| part as u32);
        if space.is_torus() {
            cell = size.wrap(camera.cell_at([0, 0])).into();
        }
        let in_grid = cell.minus(grid_origin).minus(size.rect().corner());
        let origin =
            in_grid.axes().map(|at| at.to_i64().expect("the view is near the grid") as u32);
        // The sum that the shader takes must not wrap between the first pixel and any cell that has
        // lines. A grid's lines begin at its corner, and an unbounded world's at the first pixel.
        let (first, first_in_grid) = match space.is_unbounded() {
            true => (cell, origin),
            false => (size.rect().corner().into(), [0; 2]),
        };
        let to_tenths = [0, 1].map(|axis| {
            let last_digit = (first.axes()[axis] % 10u8 + 10u8).to_u32().expect("it is below 20");
            last_digit.wrapping_sub(first_in_grid[axis])
        });
        let [across, down] = camera.pixels_of_the_world();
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
            world_pixels: [across.start, down.start, across.end, down.end]
                .map(|pixel| (pixel as f32).clamp(f32::MIN, f32::MAX)),
            origin,
            to_tenths,
            fraction,
            step: camera.step_in_blocks() as u32,
            level,
            counter_limit: rule.counter_limit().into(),
            line_width: camera.scale_factor().round().max(1.0) as u32,
            grid: look.grid_opacity(camera),
            hue_strength: density::hue_strength(camera.pixels_a_cell()),
            copy_dimming: copy_dimming(camera),
            tone_exponent: density::EXPONENT,
            ample_share: density::AMPLE,
            inverted: look.inverted.into(),
            whole_height: size.height(),
            padding: 0,
            more_padding: [0; 2],
        }
    }
}
