//! The balls on the device: two buffers, stepped from one into the other by `balls.wgsl`.
//!
//! Whatever needs an answer from the device is a future. The last `impl` waits for those, for
//! native callers.

use wgpu::{Buffer, BufferUsages};

use super::ball::{Ball, greatest_radius, highest_speed};
use super::physics::Physics;
use super::settings::{BallSettings, Collisions};
use crate::Result;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{Commands, Download, GROUPS_ACROSS, Gpu, Kernel, dispatch_invocations, wait};

/// The most sub-steps in a time slice.
const SLICE_SUBSTEPS: u32 = 64;
/// About how many ball updates a time slice does.
const SLICE_UPDATES: u32 = 1 << 20;

/// Positions are in fixed point, and the box's longer side is at most this many units. So the
/// difference of two positions fits a signed word.
const MAX_UNITS: u32 = 1 << 30;
/// The grid that finds a ball's neighbours has about this many cells for each ball.
const CELLS_A_BALL: f64 = 2.0;
/// A cell is made wider by this factor, so that rounding cannot put two balls that meet two cells
/// apart.
const CELL_MARGIN: f64 = 1.001;

/// The top of the colour scale, as a multiple of the highest speed at the start. Elastic collisions
/// spread the speeds out, and the others keep them.
const ELASTIC_TOP_SPEED: f64 = 1.6;
const KEPT_TOP_SPEED: f64 = 1.05;

shared_struct! {
    /// A [`Ball`] as the shaders have it.
    pub struct PackedBall {
        /// In fixed-point units.
        position: [u32; 2],
        velocity: [f32; 2],
        radius: f32,
        padding: u32,
    }
}

impl PackedBall {
    /// `unit` is the pixels in a fixed-point unit.
    fn new(ball: &Ball, unit: f64) -> Self {
        Self {
            position: ball.position.map(|pixels| (pixels / unit).round() as u32),
            velocity: ball.velocity.map(|part| part as f32),
            radius: ball.radius as f32,
            padding: 0,
        }
    }

    fn unpack(&self, unit: f64) -> Ball {
        Ball {
            position: self.position.map(|units| f64::from(units) * unit),
            velocity: self.velocity.map(f64::from),
            radius: self.radius.into(),
        }
    }
}

shared_struct! {
    /// The uniform of `balls.wgsl`: the box, its grid of cells, and the sub-step.
    struct BallUniform {
        /// The box, in fixed-point units.
        size: [u32; 2],
        /// In fixed-point units. Two balls that can meet are in the same cell or in adjacent ones.
        cell_side: u32,
        /// With the grid's border.
        cells_across: u32,
        /// The number of balls.
        count: u32,
        /// 1 or 0.
        is_elastic: u32,
        /// The pixels in a fixed-point unit: a power of two.
        unit: f32,
        /// [`Physics::reach`].
        reach: f32,
        /// The length of a sub-step, in steps.
        duration: f32,
        padding: u32,
    }
}

impl BallUniform {
    /// The uniform before the first step, whose sub-steps have no length yet.
    fn new(physics: Physics, balls: &[Ball]) -> Self {
        let sides = [physics.size.width(), physics.size.height()];
        let units_a_pixel = MAX_UNITS / sides[0].max(sides[1]).next_power_of_two();
        let size = sides.map(|side| side * units_a_pixel);

        let furthest_meeting = 2.0 * greatest_radius(balls) + physics.reach;
        let cell_area = physics.size.area() as f64 / balls.len() as f64 / CELLS_A_BALL;
        let cell_pixels = furthest_meeting.max(cell_area.sqrt());
        let cell_side = (CELL_MARGIN * cell_pixels * f64::from(units_a_pixel)) as u32 + 1;
        Self {
            size,
            cell_side,
            cells_across: cells_along(size[0], cell_side),
            count: balls.len() as u32,
            is_elastic: (physics.collisions == Collisions::Elastic).into(),
            unit: (units_a_pixel as f32).recip(),
            reach: physics.reach as f32,
            ..Self::default()
        }
    }

    fn cells(&self) -> u64 {
        u64::from(self.cells_across) * u64::from(cells_along(self.size[1], self.cell_side))
    }
}

/// The cells along a side of the box: the whole ones, one for the remainder, and a border at each
/// end.
fn cells_along(side: u32, cell_side: u32) -> u32 {
    side / cell_side + 3
}

/// `totals` in `balls.wgsl`: what the sub-steps of one time slice have found.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct SliceTotals {
    collisions: u32,
    highest_speed: f32,
}

pub fn source() -> ShaderSource {
    ShaderSource::default()
        .number("GROUPS_ACROSS", GROUPS_ACROSS)
        .code(&PackedBall::declaration())
        .code(&BallUniform::declaration())
        .code(include_str!("../../shaders/balls.wgsl"))
}

pub struct BallSim {
    pub gpu: Gpu,
    pub physics: Physics,
    /// The whole steps so far.
    pub steps: u64,
    /// The collisions between balls so far.
    pub collisions: u64,
    /// The host's copy of what `uniform` holds.
    parameters: BallUniform,
    uniform: Buffer,
    /// A [`PackedBall`] for each ball, in each.
    states: [Buffer; 2],
    /// Which of the states is the present one.
    current: usize,
    /// The buffers of these names in `balls.wgsl`.
    heads: Buffer,
    totals: Buffer,
    /// In the order in which a sub-step runs them. Each has a set of resources from each state.
    kernels: [Kernel; 3],
    /// The highest speed in the latest step, which decides the next one's sub-steps.
    highest_speed: f64,
    initial_highest_speed: f64,
    /// The sub-steps that remain in the current step. It is 0 between steps.
    substeps_left: u32,
}

impl BallSim {
    /// Puts the balls on the device, and compiles the kernels.
    pub async fn start(gpu: &Gpu, physics: Physics, balls: &[Ball]) -> Result<Self> {
        let parameters = BallUniform::new(physics, balls);
        let count = balls.len() as u64;
        let pack = |ball| PackedBall::new(ball, parameters.unit.into());
        let states = [
            gpu.storage_of(&Vec::from_iter(balls.iter().map(pack)), BufferUsages::VERTEX).await?,
            gpu.storage::<PackedBall>(count, BufferUsages::VERTEX).await?,
        ];
        let words = |count: u64| gpu.storage::<u32>(count, BufferUsages::empty());
        let heads = words(parameters.cells()).await?;
        let links = words(count).await?;
        let choices = words(count).await?;
        let totals = gpu.storage::<SliceTotals>(1, BufferUsages::empty()).await?;
        let uniform = gpu.uniform(&parameters).await?;

        // The kernel of an entry point that uses these binding numbers.
        let kernel = async |name, used: &[u32]| -> Result<Kernel> {
            let mut kernel = gpu.kernel(&source(), name).await?;
            for from in 0..2 {
                let now = &states[from];
                let next = &states[1 - from];
                let by_number = [&uniform, now, next, &heads, &links, &choices, &totals, &heads];
                let binding =
                    |&number: &u32| (number, by_number[number as usize].as_entire_binding());
                kernel.bind(gpu, &Vec::from_iter(used.iter().map(binding)));
            }
            Ok(kernel)
        };
        let kernels = [
            kernel("enlist", &[0, 1, 3, 4]).await?,
            kernel("choose", &[0, 1, 4, 5, 7]).await?,
            kernel("advance", &[0, 1, 2, 5, 6]).await?,
        ];
        // Drivers finish compiling at the first dispatch. Do that now, so that it is not timed.
        let warm_up = gpu.compute(|pass| {
            for kernel in &kernels {
                kernel.select(pass, 0);
                pass.dispatch_workgroups(1, 1, 1);
            }
        });
        gpu.completion(warm_up).await?;

        let highest_speed = highest_speed(balls);
        Ok(Self {
            gpu: gpu.clone(),
            physics,
            steps: 0,
            collisions: 0,
            parameters,
            uniform,
            states,
            current: 0,
            heads,
            totals,
            kernels,
            highest_speed,
            initial_highest_speed: highest_speed,
            substeps_left: 0,
        })
    }

    pub fn count(&self) -> usize {
        self.parameters.count as usize
    }

    /// A speed that few balls will exceed, for the top of the colour scale.
    pub fn top_speed(&self) -> f64 {
        let factor = match self.physics.collisions {
            Collisions::Elastic => ELASTIC_TOP_SPEED,
            Collisions::KeepSpeed => KEPT_TOP_SPEED,
        };
        self.initial_highest_speed * factor
    }

    /// The pixels in a fixed-point unit of position.
    pub(super) fn unit(&self) -> f64 {
        self.parameters.unit.into()
    }

    /// The length of the latest sub-step, in steps.
    pub(super) fn substep_duration(&self) -> f64 {
        self.parameters.duration.into()
    }

    /// A [`PackedBall`] for each ball, as it is now.
    pub(super) fn state(&self) -> &Buffer {
        &self.states[self.current]
    }

    /// The first `most` balls, or all if there are fewer.
    pub async fn request_balls(&self, most: usize) -> Result<Download<Vec<Ball>>> {
        let size = (most.min(self.count()) * size_of::<PackedBall>()) as u64;
        let copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            commands.copies().copy_buffer_to_buffer(self.state(), 0, buffer, 0, size)
        };
        let unit = self.unit();
        let unpack = move |bytes: &[u8]| {
            let packed: &[PackedBall] = bytemuck::cast_slice(bytes);
            packed.iter().map(|ball| ball.unpack(unit)).collect()
        };
        self.gpu.request_bytes(size, copy, unpack).await
    }

    /// Runs at most `most` sub-steps, and stops at the end of a step. It gives whether it completed
    /// the step. It is ready only when the device is done, since the speeds decide the next step's
    /// sub-steps.
    pub async fn run_substeps(&mut self, most: u32) -> Result<bool> {
        let begins_a_step = self.substeps_left == 0;
        if begins_a_step {
            self.begin_step();
        }
        let gpu = self.gpu.clone();
        let record = |commands: &mut Commands<'_>, buffer: &Buffer| {
            commands.copies().clear_buffer(&self.totals, 0, None);
            for _ in 0..most.min(self.substeps_left) {
                self.record_substep(commands);
            }
            commands.copies().copy_buffer_to_buffer(&self.totals, 0, buffer, 0, None);
        };
        let size = size_of::<SliceTotals>() as u64;
        let totals: SliceTotals =
            gpu.request_bytes(size, record, bytemuck::pod_read_unaligned).await?.await?;

        self.collisions += u64::from(totals.collisions);
        // The maximum over the whole step, so that the result does not depend on the time slices.
        let earlier_in_the_step = if begins_a_step { 0.0 } else { self.highest_speed };
        self.highest_speed = f64::from(totals.highest_speed).max(earlier_in_the_step);
        let is_complete = self.substeps_left == 0;
        if is_complete {
            self.steps += 1;
        }
        Ok(is_complete)
    }

    /// Cuts the next step into sub-steps, and tells the device their length.
    fn begin_step(&mut self) {
        self.substeps_left = self.physics.substeps(self.highest_speed);
        let duration = (self.substeps_left as f32).recip();
        if self.parameters.duration != duration {
            self.parameters.duration = duration;
            self.gpu.write(&self.uniform, bytemuck::bytes_of(&self.parameters));
        }
    }

    fn record_substep(&mut self, commands: &mut Commands<'_>) {
        commands.copies().clear_buffer(&self.heads, 0, None);
        commands.compute(|pass| {
            for kernel in &self.kernels {
                kernel.select(pass, self.current);
                dispatch_invocations(pass, self.parameters.count);
            }
        });
        self.current = 1 - self.current;
        self.substeps_left -= 1;
    }
}

/// The methods that wait for the device.
impl BallSim {
    pub fn new(gpu: &Gpu, settings: &BallSettings) -> Result<Self> {
        Self::placed(gpu, settings, &settings.place()?)
    }

    /// Starts from balls that [`BallSettings::place`] has already made.
    pub fn placed(gpu: &Gpu, settings: &BallSettings, balls: &[Ball]) -> Result<Self> {
        wait(Self::start(gpu, Physics::new(settings.size, settings.collisions, balls), balls))
    }

    pub fn balls(&self) -> Result<Vec<Ball>> {
        self.first_balls(self.count())
    }

    /// The first `most` balls, or all if there are fewer.
    pub fn first_balls(&self, most: usize) -> Result<Vec<Ball>> {
        wait(async { self.request_balls(most).await?.await })
    }

    /// Runs to the end of a step.
    pub fn step(&mut self) -> Result<()> {
        while !self.advance()? {}
        Ok(())
    }

    /// Runs one time slice, and returns whether it completed a step.
    pub fn advance(&mut self) -> Result<bool> {
        wait(self.run_substeps((SLICE_UPDATES / self.parameters.count).clamp(1, SLICE_SUBSTEPS)))
    }
}
