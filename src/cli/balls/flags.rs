//! The flags of `teralife balls`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::TypedValueParser;

use crate::Result;
use crate::balls::{BallSettings, Collisions, Span, Tint};
use crate::cli::check_apart;
use crate::cli::flags::one_of;
use crate::cli::pictures::{AnimationFlags, palette, rectangle};
use crate::grid::{Rect, Size};
use crate::simulation::fields::{duration, whole_number};
use crate::util::error::refuse;
use crate::util::files;
use crate::view::palette::Palette;
use crate::view::picture::{Animation, PictureFormat, Scale};

const EXAMPLES: &str = "\
Examples:
  teralife balls
  teralife balls --count 3000 --radius 2..4 --collisions elastic --colour speed
  teralife balls --count 1000000 --size 10000 --radius 2 --headless --steps 100
  teralife balls --verify --steps 10000 --json
  teralife balls --steps 500 --record balls.gif --frame-step 5

In the window, Enter runs and pauses, Space steps, the wheel zooms, dragging pans, and g opens the settings.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BallsFlags {
    /// The number of balls [default: 10]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    pub count: Option<u64>,
    /// The box in pixels, as 800x400 or one number [default: 800x400]
    #[arg(long, allow_negative_numbers = true)]
    pub size: Option<Size>,
    /// In pixels, as a range or one number [default: 15..30]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    pub radius: Option<Span>,
    /// In pixels a step [default: 0.5..2.5]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    pub speed: Option<Span>,
    /// What two balls do when they meet
    #[arg(long, default_value = "keep-speed", value_parser = collisions())]
    pub collisions: Collisions,
    /// The same seed gives the same run on one adapter [default: random, and printed]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    pub seed: Option<u64>,
    /// The time between steps in the window; 0 is flat out [default: 0.01]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = duration)]
    pub delay: Option<Duration>,
    /// What a ball's colour says
    #[arg(long, alias = "color", default_value = "plain", value_parser = tint())]
    pub colour: Tint,
    /// The colours [default: the window's last, and dark for a picture]
    #[arg(long, value_parser = palette())]
    pub palette: Option<Palette>,
    /// Open the window paused
    #[arg(long)]
    pub paused: bool,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,

    /// Open no window, and report; each flag from here on implies it
    #[arg(long, help_heading = "With no window")]
    pub headless: bool,
    /// The steps to take [default: 1000]
    #[arg(long, help_heading = "With no window", value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    pub steps: Option<u64>,
    /// Compare each step with the CPU's; exit with 3 on a difference
    #[arg(long, help_heading = "With no window")]
    pub verify: bool,
    /// Write the result as one JSON object
    #[arg(long, help_heading = "With no window")]
    pub json: bool,
    /// Save a picture of the last step
    #[arg(long, help_heading = "Pictures", value_name = "FILE.png")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub animation: AnimationFlags,
    /// X,Y,WxH from the box's top-left corner [default: all of it]
    #[arg(long, help_heading = "Pictures", allow_hyphen_values = true, value_parser = rectangle)]
    pub region: Option<Rect>,
    /// The picture's pixels to one of the box's, as 2 or 1/4 [default: 1, or to fit 1600 pixels]
    #[arg(long, help_heading = "Pictures")]
    pub scale: Option<Scale>,
}

impl BallsFlags {
    pub fn settings(&self) -> BallSettings {
        let usual = BallSettings::default();
        BallSettings {
            count: self.count.unwrap_or(usual.count),
            size: self.size.unwrap_or(usual.size),
            radius: self.radius.unwrap_or(usual.radius),
            speed: self.speed.unwrap_or(usual.speed),
            collisions: self.collisions,
            seed: self.seed.unwrap_or(usual.seed),
        }
    }

    pub fn has_pictures(&self) -> bool {
        self.output.is_some() || self.animation.record.is_some()
    }

    pub fn is_headless(&self) -> bool {
        self.headless || self.steps.is_some() || self.verify || self.json || self.has_pictures()
    }

    /// Refuses pictures that could not be written, and flags that would have no picture to shape.
    pub fn check_pictures(&self) -> Result<()> {
        check_apart([&self.output, &self.animation.record])?;
        if let Some(path) = &self.animation.record {
            Animation::check(path)?;
        }
        if let Some(path) = &self.output {
            if PictureFormat::of(path) != Some(PictureFormat::Png) {
                refuse!("--output takes a .png; a GIF is made with --record");
            }
            files::check_writable(path)?;
        }
        if !self.has_pictures() && (self.region.is_some() || self.scale.is_some()) {
            refuse!("--region and --scale are for --output and --record");
        }
        Ok(())
    }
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
        (Tint::Plain, "plain", Some("Nothing: every ball has the palette's accent")),
        (Tint::Speed, "speed", Some("Its speed")),
        (Tint::Red, "red", Some("Nothing: every ball is red, on ivory")),
    ])
}
