//! A run of the balls with no window: stepping, checking, pictures and the report.

use std::hash::Hasher;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use serde_json::json;

use super::flags::BallsFlags;
use crate::balls::{Ball, BallCheck, BallLook, BallPictures, BallSim, Physics, kinetic_energy};
use crate::cli::progress::Progress;
use crate::cli::{Failures, Outcome, note, print_json, tell};
use crate::gpu;
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::{files, format};
use crate::view::palette::Palette;
use crate::view::picture::Animation;
use crate::{Error, Result};

/// The steps to take, unless `--steps` says. The flag's help repeats it.
const DEFAULT_STEPS: u64 = 1000;
/// The longest side of a picture, unless a scale is given.
const DEFAULT_SIDE: f64 = 1600.0;

pub struct HeadlessBalls<'a> {
    flags: &'a BallsFlags,
    sim: BallSim,
    /// Draws the balls, if `--output` or `--record` is given.
    pictures: Option<BallPictures>,
    /// Compares each step with the CPU's, if `--verify` is given.
    check: Option<BallCheck>,
    /// The time spent in stepping, without checking or drawing.
    stepping: Duration,
    failures: Failures,
}

impl<'a> HeadlessBalls<'a> {
    pub fn new(flags: &'a BallsFlags, sim: BallSim) -> Result<Self> {
        Ok(Self {
            flags,
            pictures: flags.has_pictures().then(|| pictures(flags, &sim)).transpose()?,
            sim,
            check: flags.verify.then(BallCheck::default),
            stepping: Duration::ZERO,
            failures: Failures::default(),
        })
    }

    /// Takes every step, and then writes the results. The balls were placed by `seed`.
    pub fn run(mut self, seed: u64) -> Result<Outcome> {
        let first_energy = kinetic_energy(&self.sim.balls()?);
        self.step_to_the_end()?;
        match self.check.as_ref().and_then(|check| check.fault.as_ref()) {
            Some(fault) => tell("verification failed", fault),
            None => self.save_picture()?,
        }
        self.report(seed, first_energy)?;
        let outcome = if self.has_a_fault() { Outcome::Difference } else { Outcome::Done };
        self.failures.into_result().map(|()| outcome)
    }

    fn has_a_fault(&self) -> bool {
        self.check.as_ref().is_some_and(|check| check.fault.is_some())
    }

    /// Steps and records until the last step, a fault or a signal.
    fn step_to_the_end(&mut self) -> Result<()> {
        let steps = self.flags.steps.unwrap_or(DEFAULT_STEPS);
        let mut animation = self.start_animation(steps)?;
        // With no file to finish, a signal may simply end the program.
        let interrupt =
            if animation.is_some() { Interrupt::catch()? } else { Interrupt::default() };
        let progress = Progress::counting(steps, "steps");
        self.record_if_due(&mut animation)?;
        while self.sim.steps < steps && !interrupt.is_requested() && !self.has_a_fault() {
            self.step()?;
            progress.show(self.sim.steps);
            self.record_if_due(&mut animation)?;
        }
        if let Some(animation) = animation {
            if self.sim.steps == steps {
                self.failures.check(animation.finish());
            } else {
                animation.finish_beside_earlier()?.into_iter().for_each(note);
            }
        }
        if interrupt.is_requested() {
            let step = self.sim.steps;
            return Err(Error::Interrupted(format!("stopped by a signal at step {step}")));
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        let clock = Instant::now();
        self.stepping += match &mut self.check {
            Some(check) => check.step(&mut self.sim)?,
            None => self.sim.step().map(|()| clock.elapsed())?,
        };
        Ok(())
    }

    fn start_animation(&self, steps: u64) -> Result<Option<Animation>> {
        let flags = &self.flags.animation;
        let (Some(path), Some(pictures)) = (&flags.record, &self.pictures) else { return Ok(None) };
        let frames = (steps / flags.step()).saturating_add(1);
        Animation::create(path, pictures.raster.clone(), flags.rate(), frames).map(Some)
    }

    /// Adds a frame if this step has one. An animation that cannot be written is given up, and the
    /// run goes on if it has other results.
    fn record_if_due(&mut self, animation: &mut Option<Animation>) -> Result<()> {
        let (Some(file), Some(pictures)) = (&mut *animation, &self.pictures) else { return Ok(()) };
        if !self.sim.steps.is_multiple_of(self.flags.animation.step()) {
            return Ok(());
        }
        if let Err(error) = file.add(&pictures.pixels(&self.sim)?) {
            let has_other_results = self.flags.output.is_some() || self.flags.json;
            if !has_other_results {
                return Err(error);
            }
            self.failures.add(error);
            *animation = None;
        }
        Ok(())
    }

    fn save_picture(&mut self) -> Result<()> {
        let (Some(path), Some(pictures)) = (&self.flags.output, &self.pictures) else {
            return Ok(());
        };
        let pixels = pictures.pixels(&self.sim)?;
        self.failures.check(files::replace(path, |file| {
            pictures.raster.write_png(file, |rows| Ok(rows.write_all(&pixels)?))
        }));
        Ok(())
    }

    fn report(&mut self, seed: u64, first_energy: f64) -> Result<()> {
        let balls = self.sim.balls()?;
        let energy = kinetic_energy(&balls);
        let drift = if first_energy > 0.0 { (energy / first_energy - 1.0).abs() } else { 0.0 };
        let digest = digest(&balls);
        let seconds = self.stepping.as_secs_f64();
        let sim = &self.sim;
        let Physics { size, collisions: mode, .. } = sim.physics;
        let passed_check = self.check.as_ref().filter(|check| check.fault.is_none());

        if self.flags.json {
            if let Some(check) = passed_check {
                tell("verified", check);
            }
            // The keys are a stable interface.
            return print_json(&json!({
                "count": sim.count(),
                "width": size.width(),
                "height": size.height(),
                "mode": mode.name(),
                "seed": seed,
                "steps": sim.steps,
                "collisions": sim.collisions,
                "energy_drift": drift,
                "digest": digest,
                "adapter": sim.gpu.info.name,
                "seconds": seconds,
                "verified": self.flags.verify.then_some(passed_check.is_some()),
            }));
        }
        if self.has_a_fault() {
            return Ok(());
        }
        let rate = format::scaled(format::per_second(sim.steps as f64, self.stepping));
        let mut out = io::stdout().lock();
        writeln!(out, "balls         {} in {size}, {}, seed {seed}", sim.count(), mode.name())?;
        writeln!(out, "steps         {}", sim.steps)?;
        writeln!(out, "collisions    {}", sim.collisions)?;
        writeln!(out, "energy drift  {drift:.1e}")?;
        writeln!(out, "digest        {digest}")?;
        writeln!(out, "adapter       {}", gpu::describe(&sim.gpu.info))?;
        writeln!(out, "speed         {rate} steps a second, for {seconds:.3} s")?;
        if let Some(check) = passed_check {
            writeln!(out, "verified      {check}")?;
        }
        Ok(())
    }
}

/// What draws the region that the flags ask for, at their scale.
fn pictures(flags: &BallsFlags, sim: &BallSim) -> Result<BallPictures> {
    let whole = sim.physics.size.rect();
    let region = flags.region.map_or(whole, |region| region.shifted(whole.corner()));
    if whole.intersection(region) != Some(region) {
        refuse!("the region reaches outside the {} box", sim.physics.size);
    }
    let scale = match flags.scale {
        Some(scale) => f64::from(scale.pixels) / f64::from(scale.cells),
        None => (DEFAULT_SIDE / region.width.max(region.height) as f64).min(1.0),
    };
    let look = BallLook { tint: flags.colour, theme: flags.palette.unwrap_or(Palette::DARK) };
    BallPictures::new(sim, region, scale, look)
}

/// A checksum of the positions and velocities.
fn digest(balls: &[Ball]) -> String {
    let mut sum = crc32fast::Hasher::new();
    for ball in balls {
        for part in ball.position.into_iter().chain(ball.velocity) {
            sum.write(&part.to_le_bytes());
        }
    }
    format!("{:08x}", sum.finalize())
}
