//! Draws the balls from their buffer into any texture.

use wgpu::TextureFormat;

use super::BallSim;
use super::sim::Packed;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::grid::{Edges, Point, Rect, Topology};
use crate::pattern::Mark;
use crate::util::remedy::Remedy;
use crate::view::camera::Camera;
use crate::view::palette::{self, Colour};
use crate::view::picture::Raster;
use crate::{Error, Result};

shared_struct! {
    /// The uniform of `discs.wgsl`: the camera and the colours.
    struct Sight {
        /// The box's left, top, right and bottom, in the target's pixels.
        walls: [f32; 4],
        /// [`Tint::SPEED_RAMP`].
        slow: [f32; 4],
        middling: [f32; 4],
        fast: [f32; 4],
        /// A position near the middle of the view, and its pixel. Balls are placed from there, so
        /// that they are exact at any zoom.
        anchor: [u32; 2],
        anchor_pixel: [f32; 2],
        viewport: [f32; 2],
        unit: f32,
        zoom: f32,
        /// The speed of the last colour, or 0 for red.
        top_speed: f32,
        padding: u32,
        more_padding: [u32; 2],
    }
}

/// What a ball's colour shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tint {
    /// Nothing: every ball is red.
    #[default]
    Red,
    /// Its speed, from dark blue to yellow.
    Speed,
}

impl Tint {
    /// From slow to fast. They differ in lightness as well as hue.
    pub const SPEED_RAMP: [Colour; 3] = [[33, 51, 140], [204, 64, 115], [255, 191, 26]];
}

pub fn source(srgb_target: bool) -> ShaderSource {
    ShaderSource::default()
        .drawing(srgb_target)
        .code(&Sight::declaration())
        .code(include_str!("../../shaders/discs.wgsl"))
}

pub struct BallRenderer {
    pub tint: Tint,
    /// The speed of the last colour.
    pub top_speed: f64,
    uniform: wgpu::Buffer,
    /// For the box, and for the balls.
    passes: [(wgpu::RenderPipeline, wgpu::BindGroup); 2],
}

impl BallRenderer {
    pub fn new(sim: &BallSim, format: TextureFormat, tint: Tint) -> Result<Self> {
        let gpu = &sim.gpu;
        let uniform = gpu.uniform(&Sight::default())?;
        let source = source(format.is_srgb());
        let instances = wgpu::VertexBufferLayout {
            array_stride: size_of::<Packed>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32x2, 1 => Float32x2, 2 => Float32],
        };
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..format.into()
        };
        let pass = |entry_points, instances| {
            let pipeline =
                source.strip_pipeline(&gpu.device, entry_points, instances, target.clone());
            let layout = pipeline.get_bind_group_layout(0);
            let bindings = gpu.bind(&layout, &[(0, uniform.as_entire_binding())]);
            (pipeline, bindings)
        };
        let passes = [
            pass(["cover", "shade_box"], None),
            pass(["place_disc", "shade_disc"], Some(instances)),
        ];
        Ok(Self { tint, top_speed: sim.top_speed(), uniform, passes })
    }

    /// Submits the drawing of what the camera sees, over the whole target.
    pub fn draw(&self, sim: &BallSim, camera: &Camera, target: &wgpu::TextureView) {
        let walls = sim.physics.size.rect();
        let middle = camera.cell_at(camera.middle());
        let anchor = Point {
            x: middle.x.clamp(walls.left, walls.right()),
            y: middle.y.clamp(walls.top, walls.bottom()),
        };
        let [[left, top], [right, bottom], anchor_pixel] =
            [walls.corner(), Point { x: walls.right(), y: walls.bottom() }, anchor]
                .map(|at| camera.pixel_of(at).map(|part| part as f32));
        let [slow, middling, fast] = Tint::SPEED_RAMP.map(palette::in_units);
        let sight = Sight {
            slow,
            middling,
            fast,
            walls: [left, top, right, bottom],
            anchor: [anchor.x - walls.left, anchor.y - walls.top]
                .map(|pixels| (pixels as f64 / sim.unit()) as u32),
            anchor_pixel,
            viewport: [target.texture().width(), target.texture().height()].map(|side| side as f32),
            unit: sim.unit() as f32,
            zoom: camera.pixels_a_cell() as f32,
            top_speed: if self.tint == Tint::Speed { self.top_speed as f32 } else { 0.0 },
            ..Sight::default()
        };
        sim.gpu.write(&self.uniform, bytemuck::bytes_of(&sight));
        // A software adapter holds all the triangles of a submission at once.
        const BATCH: u32 = 1 << 16;
        let count = sim.count() as u32;
        let batches = (0..count)
            .step_by(BATCH as usize)
            .map(|first| (&self.passes[1], 0..4, first..count.min(first + BATCH)));
        for ((pipeline, bindings), corners, instances) in
            [(&self.passes[0], 0..3, 0..1)].into_iter().chain(batches)
        {
            sim.gpu.submit(|commands| {
                commands.draw(target, |pass| {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bindings, &[]);
                    pass.set_vertex_buffer(
                        0,
                        sim.state()
                            .slice(u64::from(instances.start) * size_of::<Packed>() as u64..),
                    );
                    pass.draw(corners, 0..instances.len() as u32);
                });
            });
        }
    }
}

/// Renders the balls off screen.
pub struct BallPictures {
    pub raster: Raster,
    renderer: BallRenderer,
    camera: Camera,
    target: wgpu::TextureView,
}

impl BallPictures {
    const MAX_SIDE: u32 = 8192;

    /// Renders `region`, at `scale` picture pixels for each pixel of the box.
    pub fn new(sim: &BallSim, region: Rect, scale: f64, tint: Tint) -> Result<Self> {
        let size @ [width, height] =
            [region.width, region.height].map(|side| ((side as f64 * scale).round() as u32).max(1));
        let limit = Self::MAX_SIDE.min(sim.gpu.limits.max_texture_dimension_2d);
        if width.max(height) > limit {
            return Err(Error::Limit(format!(
                "a picture of {width}x{height} pixels is past the limit of {limit} a side"
            ))
            .with_remedy(Remedy::SmallerPicture));
        }
        let format = TextureFormat::Rgba8Unorm;
        let mut camera =
            Camera::new(Topology::new(sim.physics.size, Edges::Dead).into(), size, 1.0);
        camera.fill(region);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        Ok(Self {
            raster: Raster { size, table: None, mark: Mark::WITHOUT_CELLS },
            renderer: BallRenderer::new(sim, format, tint)?,
            camera,
            target: sim.gpu.texture(size, format, usage)?,
        })
    }

    /// Red, green and blue, in reading order.
    pub fn pixels(&self, sim: &BallSim) -> Result<Vec<u8>> {
        self.renderer.draw(sim, &self.camera, &self.target);
        Ok(sim
            .gpu
            .read_pixels(self.target.texture())?
            .into_iter()
            .flat_map(|[red, green, blue, _]| [red, green, blue])
            .collect())
    }
}
