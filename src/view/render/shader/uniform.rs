//! What `view.wgsl` is told of the camera and the palette.

use num_traits::ToPrimitive;

use crate::gpu::shader::shared_struct;
use crate::grid::{BigPoint, Size};
use crate::rule::Rule;
use crate::view::camera::Camera;
use crate::view::density::{self, Exposure};
use crate::view::palette::{GRID_LINE_STRENGTH, Palette, in_units};
use crate::view::render::look::{Look, copy_dimming, grid_line_width};

shared_struct! {
    pub struct ViewUniform {
        dead: [f32; 4],
        alive: [f32; 4],
        /// These three are the inner stops of the ramp of densities.
        sparse: [f32; 4],
        active_region: [f32; 4],
        dense: [f32; 4],
        /// [`density::LEAST_TONES`].
        least_tones: [f32; 4],
        hot: [f32; 4],
        outside: [f32; 4],
        lines: [f32; 4],
        dying: [f32; 4],
        nearly_dead: [f32; 4],
        middle_aged: [f32; 4],
        old: [f32; 4],
        /// The rule's own colour for each state from 1 up, as the bytes of a word. The elements of an
        /// array in a uniform are 16 bytes apart, so they come four together.
        states: [[[u32; 4]; 32]; 2],
        /// The world's left, top, right and bottom, in pixels.
        world_pixels: [f32; 4],
        /// The first pixel's cell, counted from the grid's corner. Negative numbers wrap.
        origin: [u32; 2],
        /// How far the first pixel's centre is past that cell's corner, in fixed-point blocks.
        fraction: [u32; 2],
        /// Added to a cell's place in the grid, this gives a multiple of 10 where its coordinate is one.
        to_tenths: [u32; 2],
        /// The width of a pixel, in fixed-point blocks.
        step: u32,
        /// The base-2 logarithm of a block's side.
        level: u32,
        /// The highest that a cell's counter of its age, or of its dying, goes under the rule.
        counter_limit: u32,
        /// The width of a grid line, in pixels.
        line_width: u32,
        grid_opacity: f32,
        hue_strength: f32,
        copy_dimming: f32,
        tone_exponent: f32,
        /// 1 to show the dead as alive, and the living as dead.
        inverted: u32,
        /// The height of the grid, with all its slabs.
        whole_height: u32,
        ample_share: f32,
        grid_line_strength: f32,
        /// Makes the size a multiple of 16 bytes.
        padding: [u32; 2],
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
        let space = camera.space();
        let level = camera.level();
        let first_cell = camera.exact_cell_at([0, 0]);
        let fraction = camera.first_pixel_from(&first_cell, level).map(|part| part as u32);
        let first_cell =
            if space.is_torus() { size.wrap(camera.cell_at([0, 0])).into() } else { first_cell };
        let in_grid = first_cell.minus(grid_origin).minus(size.rect().corner());
        let origin =
            in_grid.axes().map(|at| at.to_i64().expect("the view is near the grid") as u32);
        // The shader adds this in 32 bits, and wrapping would change the sum's last digit. So it is
        // worked out from the first cell that can have lines: a grid's corner, or in an unbounded
        // world the first pixel's cell.
        let to_tenths = if space.is_unbounded() {
            offset_to_tenths(&first_cell, origin)
        } else {
            offset_to_tenths(&size.rect().corner().into(), [0, 0])
        };
        let [across, down] = camera.pixels_of_the_world();
        let (least_tones, ample_share) = match look.exposure {
            Exposure::ByDensity => (density::LEAST_TONES, density::AMPLE_SHARE),
            // No share is ample, so every block that has cells gets the whole of the least tone.
            Exposure::Lit => ([density::LIT_TONE; 4], 1e6),
        };
        Self {
            dead: in_units(palette.dead),
            alive: in_units(palette.alive),
            sparse: in_units(palette.densities[0]),
            active_region: in_units(palette.densities[1]),
            dense: in_units(palette.densities[2]),
            least_tones,
            hot: in_units(palette.hot),
            outside: in_units(palette.outside),
            lines: in_units(palette.lines),
            dying: in_units(palette.dying[0]),
            nearly_dead: in_units(palette.dying[1]),
            middle_aged: in_units(palette.ageing[0]),
            old: in_units(palette.ageing[1]),
            states: bytemuck::cast(packed_state_colours(&palette)),
            // The edges of an unbounded world are infinite, which a shader may not handle.
            world_pixels: [across.start, down.start, across.end, down.end]
                .map(|pixel| (pixel as f32).clamp(f32::MIN, f32::MAX)),
            origin,
            to_tenths,
            fraction,
            step: camera.step_in_blocks() as u32,
            level,
            counter_limit: rule.counter_limit().into(),
            line_width: grid_line_width(camera),
            grid_opacity: look.grid_opacity(camera),
            hue_strength: density::hue_strength(camera.pixels_a_cell()),
            copy_dimming: copy_dimming(camera),
            tone_exponent: density::EXPONENT,
            ample_share,
            inverted: look.inverted.into(),
            whole_height: size.height(),
            grid_line_strength: GRID_LINE_STRENGTH,
            padding: [0; 2],
        }
    }
}

/// [`ViewUniform::to_tenths`], from one cell's coordinates in the world and its place in the grid.
fn offset_to_tenths(cell: &BigPoint, place_in_grid: [u32; 2]) -> [u32; 2] {
    [0, 1].map(|axis| {
        // The remainder of a negative coordinate is negative, so ten is added.
        let remainder = (cell.axes()[axis] % 10u8 + 10u8).to_u32().expect("it is below 20");
        remainder.wrapping_sub(place_in_grid[axis])
    })
}

fn packed_state_colours(palette: &Palette) -> [u32; 256] {
    let mut words = [0; 256];
    for (word, [red, green, blue]) in words.iter_mut().zip(palette.state_colours()) {
        *word = u32::from_le_bytes([red, green, blue, 255]);
    }
    words
}
