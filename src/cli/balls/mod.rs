//! `teralife balls`.

mod flags;
mod headless;

use super::devices::open_a_gpu;
use super::{Outcome, note};
use crate::Result;
use crate::balls::{Ball, BallSettings, BallSim};
pub use flags::BallsFlags;
use headless::HeadlessBalls;

pub fn run(flags: BallsFlags) -> Result<Outcome> {
    let settings = flags.settings();
    flags.check_pictures()?;
    let balls = settings.place()?;
    let seed_note =
        flags.seed.is_none().then(|| format!("--seed {} makes these balls again", settings.seed));
    if !flags.is_headless() {
        return show(flags, settings, balls, seed_note);
    }
    let gpu = open_a_gpu(flags.adapter.clone())?;
    let sim = BallSim::placed(&gpu, &settings, &balls)?;
    // There may be millions, and the GPU has them now.
    drop(balls);
    let headless = HeadlessBalls::new(&flags, sim)?;
    seed_note.into_iter().for_each(note);
    headless.run(settings.seed)
}

#[cfg(feature = "window")]
fn show(
    flags: BallsFlags,
    settings: BallSettings,
    balls: Vec<Ball>,
    seed_note: Option<String>,
) -> Result<Outcome> {
    use crate::Error;
    use crate::window::{self, BallsRequest, Subject, WindowFailure, WindowRequest};

    /// A day, in seconds. A longer delay could overflow the clock.
    const MAX_DELAY: f64 = 86_400.0;

    let delay =
        flags.delay.map_or(BallsRequest::DEFAULT_DELAY, |delay| delay.as_secs_f64().min(MAX_DELAY));
    let balls = BallsRequest { settings, balls, delay, tint: flags.colour, theme: flags.palette };
    let subject = Subject::Balls(balls);
    let request = WindowRequest {
        subject,
        adapter: flags.adapter,
        paused: flags.paused,
        on_open: Box::new(move |engine_notes| {
            seed_note.iter().for_each(note);
            engine_notes.iter().for_each(note);
        }),
        autosave: |_| Ok(()),
    };
    match window::show(request) {
        Ok(()) => Ok(Outcome::Done),
        Err(WindowFailure::Unavailable(why)) => Err(Error::Device(format!(
            "{}\n`teralife balls --headless` needs no window",
            why.cause()
        ))),
        Err(WindowFailure::Other(error)) => Err(error),
    }
}

#[cfg(not(feature = "window"))]
fn show(_: BallsFlags, _: BallSettings, _: Vec<Ball>, _: Option<String>) -> Result<Outcome> {
    Err(super::output::built_without("window"))
}
