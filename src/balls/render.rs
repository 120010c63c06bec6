//! Draws the balls from their buffer into any texture.

use wgpu::TextureFormat;

use super::sim::{BallSim, PackedBall};
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::wait;
use crate::grid::{Edges, Point, Rect, Topology};
use crate::pattern::Mark;
use crate::util::remedy::Remedy;
use crate::view::camera::Camera;
use crate::view::palette::{self, Colour, Palette};
use crate::view::picture::Raster;
use crate::{Error, Result};

/// The most balls that one submission draws. A software adapter holds all the triangles of a
/// submission in memory at once.
const BALLS_A_SUBMISSION: usize = 1 << 16;

shared_struct! {
    /// The uniform of `discs.wgsl`: the camera and the colours.
    struct DiscsUniform {
        /// The box's left, top, right and bottom, in the target's pixels.
        walls: [f32; 4],
        inside: [f32; 4],
        outside: [f32; 4],
        /// Every ball's colour, unless that shows its speed.
        plain: [f32; 4],
        /// [`BallLook::speed_ramp`].
        slow: [f32; 4],
        middling: [f32; 4],
        fast: [f32; 4],
        /// A position near the middle of the view, and its pixel. Balls are placed from there, so
        /// that they are exact at any zoom.
        anchor: [u32; 2],
        anchor_pixel: [f32; 2],
        /// The target's width and height.
        viewport: [f32; 2],
        /// The box's pixels in a fixed-point unit of position.
        unit: f32,
        /// The target's pixels in one of the box's.
        zoom: f32,
        /// The speed of the last colour, or 0 if every ball is plain.
        top_speed: f32,
        padding: u32,
        more_padding: [u32; 2],
    }
}

/// What a ball's colour shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tint {
    /// Nothing: every ball has the theme's accent.
    #[default]
    Plain,
    Speed,
    /// Nothing: every ball is red, in an ivory box, whatever the theme.
    Red,
}

/// How the balls and their box are coloured.
#[derive(Clone, Copy, Debug)]
pub struct BallLook {
    pub tint: Tint,
    pub theme: Palette,
}

impl BallLook {
    /// The box has its dead colour, and plain balls have its accent.
    pub fn palette(&self) -> Palette {
        let mut palette = self.theme;
        if self.tint == Tint::Red {
            palette = Palette::LIGHT;
            palette.dead = [255, 255, 240];
            palette.accent = [255, 0, 0];
        }
        palette
    }

    /// From slow to fast. They differ in lightness as well as hue.
    pub fn speed_ramp(&self) -> [Colour; 3] {
        let [_, _, slow, middling, fast] = self.theme.density_ramp();
        [slow, middling, fast]
    }
}

pub fn source(srgb_target: bool) -> ShaderSource {
    ShaderSource::default()
        .drawing(srgb_target)
        .code(&DiscsUniform::declaration())
        .code(include_str!("../../shaders/discs.wgsl"))
}

/// A render pipeline, with the uniform bound to it.
struct BoundPipeline {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl BoundPipeline {
    fn select(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
    }
}

pub struct BallRenderer {
    pub look: BallLook,
    /// The speed of the last colour.
    pub top_speed: f64,
    /// Holds a [`DiscsUniform`].
    uniform: wgpu::Buffer,
    box_pipeline: BoundPipeline,
    disc_pipeline: BoundPipeline,
}

impl BallRenderer {
    pub fn new(sim: &BallSim, format: TextureFormat, look: BallLook) -> Result<Self> {
        let gpu = &sim.gpu;
        let uniform = wait(gpu.uniform(&DiscsUniform::default()))?;
        let source = source(format.is_srgb());
        let instances = wgpu::VertexBufferLayout {
            array_stride: size_of::<PackedBall>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32x2, 1 => Float32x2, 2 => Float32],
        };
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..format.into()
        };
        let bound_pipeline = |entry_points, instances| {
            let pipeline =
                source.strip_pipeline(&gpu.device, entry_points, instances, target.clone());
            let layout = pipeline.get_bind_group_layout(0);
            let bindings = gpu.bind(&layout, &[(0, uniform.as_entire_binding())]);
            BoundPipeline { pipeline, bindings }
        };
        let box_pipeline = bound_pipeline(["cover", "shade_box"], None);
        let disc_pipeline = bound_pipeline(["place_disc", "shade_disc"], Some(instances));
        Ok(Self { look, top_speed: sim.top_speed(), uniform, box_pipeline, disc_pipeline })
    }

    /// Submits the drawing of what the camera sees, over the whole target.
    pub fn draw(&self, sim: &BallSim, camera: &Camera, target: &wgpu::TextureView) {
        let uniform = self.uniform_for(sim, camera, target.texture());
        sim.gpu.write(&self.uniform, bytemuck::bytes_of(&uniform));
        sim.gpu.submit(|commands| {
            commands.draw(target, |pass| {
                self.box_pipeline.select(pass);
                pass.draw(0..3, 0..1);
            });
        });
        for first in (0..sim.count()).step_by(BALLS_A_SUBMISSION) {
            let count = (sim.count() - first).min(BALLS_A_SUBMISSION) as u32;
            let balls = sim.state().slice((first * size_of::<PackedBall>()) as u64..);
            sim.gpu.submit(|commands| {
                commands.draw(target, |pass| {
                    self.disc_pipeline.select(pass);
                    pass.set_vertex_buffer(0, balls);
                    pass.draw(0..4, 0..count);
                });
            });
        }
    }

    fn uniform_for(&self, sim: &BallSim, camera: &Camera, target: &wgpu::Texture) -> DiscsUniform {
        let pixel_of = |at| camera.pixel_of(at).map(|part| part as f32);
        let walls = sim.physics.size.rect();
        let [left, top] = pixel_of(walls.corner());
        let [right, bottom] = pixel_of(Point { x: walls.right(), y: walls.bottom() });
        let middle = camera.cell_at(camera.middle());
        let anchor = Point {
            x: middle.x.clamp(walls.left, walls.right()),
            y: middle.y.clamp(walls.top, walls.bottom()),
        };
        let [slow, middling, fast] = self.look.speed_ramp().map(palette::in_units);
        let colours = self.look.palette();
        DiscsUniform {
            walls: [left, top, right, bottom],
            inside: palette::in_units(colours.dead),
            outside: palette::in_units(colours.outside),
            plain: palette::in_units(colours.accent),
            slow,
            middling,
            fast,
            anchor: [anchor.x - walls.left, anchor.y - walls.top]
                .map(|pixels| (pixels as f64 / sim.unit()) as u32),
            anchor_pixel: pixel_of(anchor),
            viewport: [target.width() as f32, target.height() as f32],
            unit: sim.unit() as f32,
            zoom: camera.pixels_a_cell() as f32,
            top_speed: if self.look.tint == Tint::Speed { self.top_speed as f32 } else { 0.0 },
            ..DiscsUniform::default()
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
    pub fn new(sim: &BallSim, region: Rect, scale: f64, look: BallLook) -> Result<Self> {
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
            renderer: BallRenderer::new(sim, format, look)?,
            camera,
            target: wait(sim.gpu.texture(size, format, usage))?,
        })
    }

    /// Draws the balls, and returns the red, green and blue of each pixel in reading order.
    pub fn pixels(&self, sim: &BallSim) -> Result<Vec<u8>> {
        self.renderer.draw(sim, &self.camera, &self.target);
        let pixels = wait(sim.gpu.read_pixels(self.target.texture()))?;
        Ok(pixels.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue]).collect())
    }
}
