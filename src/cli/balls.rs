//! `teralife balls`.

use std::hash::Hasher;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::TypedValueParser;
use serde_json::json;

use super::devices::open_a_gpu;
use super::flags::one_of;
use super::pictures::{AnimationFlags, rectangle};
use super::progress::Progress;
use super::{Failures, Outcome, check_apart, note, print_json, tell};
use crate::balls::{
    Ball, BallPictures, BallSettings, BallSim, Check, Collisions, Physics, Span, Tint,
    kinetic_energy,
};
use crate::gpu;
use crate::grid::{Rect, Size};
use crate::simulation::fields::{duration, whole_number};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::{files, format};
use crate::view::picture::{Animation, Kind, Scale};
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  teralife balls
  teralife balls --count 3000 --radius 2..4 --collisions elastic --colour speed
  teralife balls --count 1000000 --size 10000 --radius 2 --headless --steps 100
  teralife balls --verify --steps 10000 --json
  teralife balls --steps 500 --record balls.gif --frame-step 5

In the window, Enter runs and pauses, Space steps, the wheel zooms, dragging pans, and g opens the settings.";

/// The longest side of a picture, unless a scale is given.
const DEFAULT_SIDE: f64 = 1600.0;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BallsFlags {
    /// The number of balls [default: 10]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    count: Option<u64>,
    /// The box in pixels, as 800x400 or one number [default: 800x400]
    #[arg(long, allow_negative_numbers = true)]
    size: Option<Size>,
    /// In pixels, as a range or one number [default: 15..30]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    radius: Option<Span>,
    /// In pixels a step [default: 0.5..2.5]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    speed: Option<Span>,
    /// What two balls do when they meet
    #[arg(long, default_value = "keep-speed", value_parser = collisions())]
    collisions: Collisions,
    /// The same seed gives the same run on one adapter [default: random, and printed]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    seed: Option<u64>,
    /// The time between steps in the window; 0 is flat out [default: 0.01]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = duration)]
    delay: Option<Duration>,
    /// What a ball's colour says
    #[arg(long, alias = "color", default_value = "red", value_parser = tint())]
    colour: Tint,
    /// Open the window paused
    #[arg(long)]
    paused: bool,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,

    /// Open no window, and report; each flag from here on implies it
    #[arg(long, help_heading = "With no window")]
    headless: bool,
    /// The steps to take [default: 1000]
    #[arg(long, help_heading = "With no window", value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    steps: Option<u64>,
    /// Compare each step with the CPU's; exit with 3 on a difference
    #[arg(long, help_heading = "With no window")]
    verify: bool,
    /// Write the result as one JSON object
    #[arg(long, help_heading = "With no window")]
    json: bool,
    /// Save a picture of the last step
    #[arg(long, help_heading = "Pictures", value_name = "FILE.png")]
    output: Option<PathBuf>,
    #[command(flatten)]
    animation: AnimationFlags,
    /// X,Y,WxH from the box's top-left corner [default: all of it]
    #[arg(long, help_heading = "Pictures", allow_hyphen_values = true, value_parser = rectangle)]
    region: Option<Rect>,
    /// The picture's pixels to one of the box's, as 2 or 1/4 [default: 1, or to fit 1600 pixels]
    #[arg(long, help_heading = "Pictures")]
    scale: Option<Scale>,
}

pub fn run(flags: BallsFlags) -> Result<Outcome> {
    let usual = BallSettings::default();
    let settings = BallSettings {
        count: flags.count.unwrap_or(usual.count),
        size: flags.size.unwrap_or(usual.size),
        radius: flags.radius.unwrap_or(usual.radius),
        speed: flags.speed.unwrap_or(usual.speed),
        collisions: flags.collisions,
        seed: flags.seed.unwrap_or(usual.seed),
    };
    let has_pictures = flags.check_pictures()?;
    let balls = settings.place()?;
    let seed_note =
        flags.seed.is_none().then(|| format!("--seed {} makes these balls again", settings.seed));
    if flags.headless || flags.steps.is_some() || flags.verify || flags.json || has_pictures {
        let gpu = open_a_gpu(flags.adapter.clone())?;
        let sim = BallSim::placed(&gpu, &settings, &balls)?;
        drop(balls);
        let pictures = has_pictures.then(|| flags.pictures(&sim)).transpose()?;
        seed_note.into_iter().for_each(note);
        return flags.run_headless(sim, settings.seed, pictures);
    }
    show(flags, settings, balls, seed_note)
}

#[cfg(feature = "window")]
fn show(
    flags: BallsFlags,
    settings: BallSettings,
    balls: Vec<Ball>,
    seed_note: Option<String>,
) -> Result<Outcome> {
    use crate::window::{self, BallsRequest, Failure, Request, Subject};

    let delay =
        flags.delay.map_or(BallsRequest::DEFAULT_DELAY, |delay| delay.as_secs_f64().min(86_400.0));
    let subject = Subject::Balls(BallsRequest { settings, balls, delay, tint: flags.colour });
    match window::show(Request {
        subject,
        adapter: flags.adapter,
        paused: flags.paused,
        on_open: Box::new(move |engine_notes| {
            seed_note.iter().for_each(note);
            engine_notes.iter().for_each(note);
        }),
        autosave: |_| Ok(()),
    }) {
        Ok(()) => Ok(Outcome::Done),
        Err(Failure::Unavailable(why)) => Err(Error::Device(format!(
            "{}\n`teralife balls --headless` needs no window",
            why.cause()
        ))),
        Err(Failure::Other(error)) => Err(error),
    }
}

#[cfg(not(feature = "window"))]
fn show(_: BallsFlags, _: BallSettings, _: Vec<Ball>, _: Option<String>) -> Result<Outcome> {
    Err(super::output::built_without("window"))
}

impl BallsFlags {
    /// Validates the picture flags, and returns whether any picture is asked for.
    fn check_pictures(&self) -> Result<bool> {
        check_apart([&self.output, &self.animation.record])?;
        if let Some(path) = &self.animation.record {
            Animation::check(path)?;
        }
        match &self.output {
            Some(path) if Kind::of(path) != Some(Kind::Png) => {
                refuse!("--output takes a .png; a GIF is made with --record")
            }
            Some(path) => files::check_writable(path).map(|()| true),
            None if self.animation.record.is_none()
                && (self.region.is_some() || self.scale.is_some()) =>
            {
                refuse!("--region and --scale are for --output and --record")
            }
            None => Ok(self.animation.record.is_some()),
        }
    }

    fn pictures(&self, sim: &BallSim) -> Result<BallPictures> {
        let whole = sim.physics.size.rect();
        let region = self.region.map_or(whole, |region| region.shifted(whole.corner()));
        if whole.intersection(region) != Some(region) {
            refuse!("the region reaches outside the {} box", sim.physics.size);
        }
        let usual = (DEFAULT_SIDE / region.width.max(region.height) as f64).min(1.0);
        BallPictures::new(
            sim,
            region,
            self.scale.map_or(usual, |scale| f64::from(scale.pixels) / f64::from(scale.cells)),
            self.colour,
        )
    }

    fn run_headless(
        &self,
        mut sim: BallSim,
        seed: u64,
        pictures: Option<BallPictures>,
    ) -> Result<Outcome> {
        let first_energy = kinetic_energy(&sim.balls()?);
        let mut check = self.verify.then(Check::default);
        let mut failures = Failures::default();
        let stepping = self.step(&mut sim, check.as_mut(), pictures.as_ref(), &mut failures)?;
        let fault = check.as_ref().and_then(|check| check.fault.as_ref());
        if let Some(fault) = fault {
            tell("verification failed", fault);
        } else if let Some((path, pictures)) = self.output.as_ref().zip(pictures) {
            let pixels = pictures.pixels(&sim)?;
            failures.check(files::replace(path, |out| {
                pictures.raster.write_png(out, |out| Ok(out.write_all(&pixels)?))
            }));
        }

        let (balls, Physics { size, collisions: mode, .. }) = (sim.balls()?, sim.physics);
        let drift = if first_energy > 0.0 {
            (kinetic_energy(&balls) / first_energy - 1.0).abs()
        } else {
            0.0
        };
        let count = sim.count();
        let seconds = stepping.as_secs_f64();
        let digest = digest(&balls);
        if self.json {
            if let Some(check) = &check
                && fault.is_none()
            {
                tell("verified", check);
            }
            // The keys are a stable interface.
            print_json(&json!({
                "count": count, "width": size.width(), "height": size.height(), "mode": mode.name(), "seed": seed,
                "steps": sim.steps, "collisions": sim.collisions, "energy_drift": drift, "digest": digest,
                "adapter": sim.gpu.info.name, "seconds": seconds, "verified": self.verify.then_some(fault.is_none()),
            }))?;
        } else if fault.is_none() {
            let mut out = io::stdout().lock();
            writeln!(out, "balls         {count} in {size}, {}, seed {seed}", mode.name())?;
            writeln!(
                out,
                "steps         {}\ncollisions    {}\nenergy drift  {drift:.1e}",
                sim.steps, sim.collisions
            )?;
            writeln!(
                out,
                "digest        {digest}\nadapter       {}",
                gpu::describe(&sim.gpu.info)
            )?;
            writeln!(
                out,
                "speed         {} steps a second, for {seconds:.3} s",
                format::scaled(sim.steps as f64 / seconds.max(1e-9))
            )?;
            if let Some(check) = &check {
                writeln!(out, "verified      {check}")?;
            }
        }
        failures.into_result()?;
        Ok(if fault.is_some() { Outcome::Difference } else { Outcome::Done })
    }

    /// Steps, checks and records, and returns how long the stepping alone took.
    fn step(
        &self,
        sim: &mut BallSim,
        mut check: Option<&mut Check>,
        pictures: Option<&BallPictures>,
        failures: &mut Failures,
    ) -> Result<Duration> {
        let steps = self.steps.unwrap_or(1000);
        let every = self.animation.step();
        let mut stepping = Duration::ZERO;
        let mut recording = match self.animation.record.as_deref().zip(pictures) {
            Some((path, pictures)) => Some((
                Animation::create(
                    path,
                    pictures.raster.clone(),
                    self.animation.rate(),
                    (steps / every).saturating_add(1),
                )?,
                pictures,
            )),
            None => None,
        };
        let interrupt =
            if recording.is_some() { Interrupt::catch()? } else { Interrupt::default() };
        let progress = Progress::counting(steps, "steps");
        loop {
            if let Some((animation, pictures)) =
                recording.as_mut().filter(|_| sim.steps.is_multiple_of(every))
                && let Err(error) = animation.add(&pictures.pixels(sim)?)
            {
                if self.output.is_none() && !self.json {
                    return Err(error);
                }
                failures.add(error);
                recording = None;
            }
            if sim.steps == steps
                || interrupt.is_requested()
                || check.as_ref().is_some_and(|check| check.fault.is_some())
            {
                break;
            }
            let clock = Instant::now();
            stepping += match &mut check {
                Some(check) => check.step(sim)?,
                None => sim.step().map(|()| clock.elapsed())?,
            };
            progress.show(sim.steps);
        }
        match recording {
            Some((animation, _)) if sim.steps == steps => drop(failures.check(animation.finish())),
            Some((animation, _)) => animation.finish_beside_earlier()?.into_iter().for_each(note),
            None => {}
        }
        match interrupt.is_requested() {
            true => Err(Error::Interrupted(format!("stopped by a signal at step {}", sim.steps))),
            false => Ok(stepping),
        }
    }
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

fn collisions() -> impl TypedValueParser<Value = Collisions> {
    let helps = [
        (Collisions::KeepSpeed, "A ball is mirrored about the contact, and keeps its own speed"),
        (Collisions::Elastic, "Mass goes with area, and energy and momentum are kept"),
    ];
    one_of(helps.map(|(collisions, help)| (collisions, collisions.name(), Some(help))))
}

fn tint() -> impl TypedValueParser<Value = Tint> {
    one_of([
        (Tint::Red, "red", Some("Nothing")),
        (Tint::Speed, "speed", Some("Its speed, from dark blue to yellow")),
    ])
}
