//! The balls on the device: two buffers, stepped from one into the other by `balls.wgsl`.

use wgpu::{Buffer, BufferUsages};

use super::{Ball, BallSettings, Collisions, Physics, highest_speed};
use crate::Result;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{Commands, GROUPS_ACROSS, Gpu, Kernel, dispatch_many};

shared_struct! {
    /// A [`Ball`] as the shaders have it.
    pub struct Packed {
        /// In fixed-point units of `Tank::unit` pixels.
        position: [u32; 2],
        velocity: [f32; 2],
        radius: f32,
        padding: u32,
    }
}

shared_struct! {
    /// The uniform of `balls.wgsl`: the box, its grid of cells, and the sub-step.
    struct Tank {
        /// In fixed-point units, as is `cell_side`.
        size: [u32; 2],
        cell_side: u32,
        cells_across: u32,
        count: u32,
        is_elastic: u32,
        /// The pixels in a fixed-point unit: a power of two.
        unit: f32,
        reach: f32,
        /// The length of a sub-step.
        span: f32,
        padding: u32,
    }
}

/// The most sub-steps in a time slice.
const SLICE_SUBSTEPS: u32 = 64;
/// About how many ball updates a time slice does.
const SLICE_UPDATES: u32 = 1 << 20;

pub fn source() -> ShaderSource {
    ShaderSource::default()
        .number("GROUPS_ACROSS", GROUPS_ACROSS)
        .code(&Packed::declaration())
        .code(&Tank::declaration())
        .code(include_str!("../../shaders/balls.wgsl"))
}

pub struct BallSim {
    pub gpu: Gpu,
    pub physics: Physics,
    /// The whole steps so far, and the collisions between balls in them.
    pub steps: u64,
    pub collisions: u64,
    tank: Tank,
    uniform: Buffer,
    states: [Buffer; 2],
    current: usize,
    /// The buffers of these names in `balls.wgsl`.
    heads: Buffer,
    totals: Buffer,
    kernels: [Kernel; 3],
    /// The highest speed in the latest step, which decides the next one's sub-steps.
    fastest: f64,
    initial_fastest: f64,
    /// The sub-steps that remain in the current step.
    substeps_left: u32,
}

impl BallSim {
    pub fn new(gpu: &Gpu, settings: &BallSettings) -> Result<Self> {
        Self::placed(gpu, settings, &settings.place()?)
    }

    /// Starts from balls that [`BallSettings::place`] has already made.
    pub fn placed(gpu: &Gpu, settings: &BallSettings, balls: &[Ball]) -> Result<Self> {
        Self::with_physics(gpu, Physics::new(settings.size, settings.collisions, balls), balls)
    }

    pub(super) fn with_physics(gpu: &Gpu, physics: Physics, balls: &[Ball]) -> Result<Self> {
        let sides = [physics.size.width(), physics.size.height()];
        let count = balls.len() as u64;
        let units = (1 << 30) / sides[0].max(sides[1]).next_power_of_two();
        // A cell is wide enough for any two that can meet, and there are about two for each ball.
        let widest = balls.iter().map(|ball| 2.0 * ball.radius).fold(0.0, f64::max) + physics.reach;
        let cell = widest.max((physics.size.area() as f64 / count as f64 / 2.0).sqrt());
        let size = sides.map(|side| side * units);
        let cell_side = (1.001 * cell * f64::from(units)) as u32 + 1;
        let [cells_across, cells_down] = size.map(|side| side / cell_side + 3);
        let tank = Tank {
            size,
            cell_side,
            cells_across,
            count: count as u32,
            is_elastic: (physics.collisions == Collisions::Elastic).into(),
            unit: (units as f32).recip(),
            reach: physics.reach as f32,
            ..Tank::default()
        };
        let pack = |ball: &Ball| Packed {
            position: ball.position.map(|at| (at * f64::from(units)).round() as u32),
            velocity: ball.velocity.map(|part| part as f32),
            radius: ball.radius as f32,
            padding: 0,
        };
        let states = [
            gpu.storage_of(&Vec::from_iter(balls.iter().map(pack)), BufferUsages::VERTEX)?,
            gpu.storage::<Packed>(count, BufferUsages::VERTEX)?,
        ];
        let words = |count: u64| gpu.storage::<u32>(count, BufferUsages::empty());
        let heads = words(u64::from(cells_across) * u64::from(cells_down))?;
        let links = words(count)?;
        let choices = words(count)?;
        let totals = words(2)?;
        let uniform = gpu.uniform(&tank)?;

        // The kernel of an entry point that uses these binding numbers.
        let kernel = |name, used: &[u32]| -> Result<Kernel> {
            let mut kernel = gpu.kernel(&source(), name)?;
            for from in 0..2 {
                let (now, next) = (&states[from], &states[1 - from]);
                let by_number = [&uniform, now, next, &heads, &links, &choices, &totals, &heads];
                let binding =
                    |&number: &u32| (number, by_number[number as usize].as_entire_binding());
                kernel.bind(gpu, &Vec::from_iter(used.iter().map(binding)));
            }
            Ok(kernel)
        };
        // A sub-step runs them in this order.
        let kernels = [
            kernel("enlist", &[0, 1, 3, 4])?,
            kernel("choose", &[0, 1, 4, 5, 7])?,
            kernel("advance", &[0, 1, 2, 5, 6])?,
        ];
        // Drivers finish compiling at the first dispatch. Do that now, so that it is not timed.
        gpu.wait(gpu.compute(|pass| {
            for kernel in &kernels {
                kernel.select(pass, 0);
                pass.dispatch_workgroups(1, 1, 1);
            }
        }))?;
        let fastest = highest_speed(balls);
        Ok(Self {
            gpu: gpu.clone(),
            physics,
            steps: 0,
            collisions: 0,
            tank,
            uniform,
            states,
            current: 0,
            heads,
            totals,
            kernels,
            fastest,
            initial_fastest: fastest,
            substeps_left: 0,
        })
    }

    pub fn count(&self) -> usize {
        self.tank.count as usize
    }

    /// A speed that few balls will exceed, for the top of the colour scale.
    pub fn top_speed(&self) -> f64 {
        self.initial_fastest
            * if self.physics.collisions == Collisions::Elastic { 1.6 } else { 1.05 }
    }

    /// The pixels in a unit of position.
    pub(super) fn unit(&self) -> f64 {
        self.tank.unit.into()
    }

    /// The length of the latest sub-step.
    pub(super) fn span(&self) -> f64 {
        self.tank.span.into()
    }

    /// A [`Packed`] for each ball.
    pub(super) fn state(&self) -> &Buffer {
        &self.states[self.current]
    }

    pub fn balls(&self) -> Result<Vec<Ball>> {
        self.first_balls(self.count())
    }

    /// Reads the first `most` balls, or all if there are fewer.
    pub fn first_balls(&self, most: usize) -> Result<Vec<Ball>> {
        let bytes = (most.min(self.count()) * size_of::<Packed>()) as u64;
        let unpack = |ball: &Packed| Ball {
            position: ball.position.map(|at| f64::from(at) * self.unit()),
            velocity: ball.velocity.map(f64::from),
            radius: ball.radius.into(),
        };
        self.gpu.read_back(
            bytes,
            |commands, buffer| {
                commands.copies().copy_buffer_to_buffer(self.state(), 0, buffer, 0, bytes)
            },
            |bytes| bytemuck::cast_slice(bytes).iter().map(unpack).collect(),
        )
    }

    pub fn step(&mut self) -> Result<()> {
        while !self.advance()? {}
        Ok(())
    }

    /// Runs one time slice, and returns whether it completed a step.
    pub fn advance(&mut self) -> Result<bool> {
        self.advance_by((SLICE_UPDATES / self.tank.count).clamp(1, SLICE_SUBSTEPS))
    }

    /// As [`Self::advance`], for at most `most` sub-steps.
    pub(super) fn advance_by(&mut self, most: u32) -> Result<bool> {
        let gpu = self.gpu.clone();
        let begins = self.substeps_left == 0;
        if begins {
            self.substeps_left = self.physics.substeps(self.fastest);
            let span = (self.substeps_left as f32).recip();
            if self.tank.span != span {
                self.tank.span = span;
                gpu.write(&self.uniform, bytemuck::bytes_of(&self.tank));
            }
        }
        let record = |commands: &mut Commands<'_>, buffer: &Buffer| {
            commands.copies().clear_buffer(&self.totals, 0, None);
            for _ in 0..most.min(self.substeps_left) {
                commands.copies().clear_buffer(&self.heads, 0, None);
                commands.compute(|pass| {
                    for kernel in &self.kernels {
                        kernel.select(pass, self.current);
                        dispatch_many(pass, self.tank.count.div_ceil(64));
                    }
                });
                self.current = 1 - self.current;
                self.substeps_left -= 1;
            }
            commands.copies().copy_buffer_to_buffer(&self.totals, 0, buffer, 0, None);
        };
        let [collisions, fastest] =
            gpu.read_back(8, record, bytemuck::pod_read_unaligned::<[u32; 2]>)?;
        self.collisions += u64::from(collisions);
        // The maximum over the whole step, so that the result does not depend on the time slices.
        let earlier = if begins { 0.0 } else { self.fastest };
        self.fastest = f64::from(f32::from_bits(fastest)).max(earlier);
        self.steps += u64::from(self.substeps_left == 0);
        Ok(self.substeps_left == 0)
    }
}
