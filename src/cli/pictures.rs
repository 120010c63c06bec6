//! The flags for pictures of a run.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::flags::one_of;
use super::note;
use crate::analysis::SparsePattern;
use crate::engine::WorldSpec;
use crate::grid::{BigRect, Point, Rect, Size, Space, Topology};
use crate::lab::experiment::{Framing, RecordingPlan};
use crate::simulation::fields::count_from_one;
use crate::simulation::{Simulation, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::density::Exposure;
use crate::view::palette::Palette;
use crate::view::picture::{self, PictureSpec, Scale, Style};
use crate::{Count, Result};

#[derive(Args, Default)]
#[command(next_help_heading = "Pictures")]
pub struct AnimationFlags {
    /// Record the run, as a .gif or an animated .png
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// The steps from one frame to the next [default: 1]
    #[arg(long, value_name = "N", requires = "record", value_parser = count_from_one)]
    frame_step: Option<Count>,
    /// Frames a second, from 0.1 to 50 [default: 20]
    #[arg(long, alias = "fps", value_name = "RATE", requires = "record", value_parser = rate)]
    frame_rate: Option<f64>,
}

impl AnimationFlags {
    fn exact_step(&self) -> Count {
        self.frame_step.clone().unwrap_or(1.into())
    }

    pub fn step(&self) -> u64 {
        self.exact_step().saturating_u64()
    }

    pub fn rate(&self) -> f64 {
        self.frame_rate.unwrap_or(picture::DEFAULT_RATE)
    }
}

fn rate(text: &str) -> Result<f64> {
    match text.parse() {
        Ok(rate @ 0.1..=50.0) => Ok(rate),
        _ => refuse!("a rate is from 0.1 to 50 frames a second"),
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Pictures")]
pub struct PictureFlags {
    #[command(flatten)]
    pub animation: AnimationFlags,
    /// Record one period of the ship or oscillator that the run ends with, as a seamless loop
    #[arg(long, requires = "record", conflicts_with = "region")]
    pub follow: bool,
    /// world, pattern, core (the pattern without ships that have left it), or X,Y,WxH from the top-left cell [default: world; core on the plane, or for a pattern with no --size]
    #[arg(long, allow_hyphen_values = true, value_parser = framing)]
    region: Option<Framing>,
    /// Pixels a cell, as 4, or as 1/16 from afar [default: to fit 2048 pixels, or 640 for an
    /// animation]
    #[arg(long)]
    scale: Option<Scale>,
    /// The window's colours [default: dark]
    #[arg(long, value_parser = palette())]
    palette: Option<Palette>,
    /// How bright a pixel of many cells is [default: density for a soup or a large, well-filled grid, and otherwise lit]
    #[arg(long, value_parser = shading())]
    shading: Option<Exposure>,
    /// Draw grid lines, from 4 pixels a cell
    #[arg(long)]
    grid: bool,
}

fn framing(text: &str) -> Result<Framing> {
    match text {
        "world" => Ok(Framing::World),
        "pattern" => Ok(Framing::Pattern),
        "core" => Ok(Framing::Core),
        _ => rectangle(text)
            .map(Framing::Given)
            .or_else(|error| refuse!("{error}, or world, pattern or core")),
    }
}

/// Reads `X,Y,WxH` or `X,Y,W,H`.
pub fn rectangle(text: &str) -> Result<Rect> {
    let Some(rect) = read_rectangle(text) else {
        refuse!("write a corner and a size, such as 10,20,300x200")
    };
    Ok(rect)
}

fn read_rectangle(text: &str) -> Option<Rect> {
    let coordinate = |text: &str| text.trim().parse::<i32>().ok().map(i64::from);
    let [x, y, size] = text.splitn(3, ',').collect::<Vec<_>>()[..] else { return None };
    let corner = Point { x: coordinate(x)?, y: coordinate(y)? };
    let size: Size = size.replace(',', "x").parse().ok()?;
    Some(Rect::new(corner, size.width().into(), size.height().into()))
}

fn shading() -> impl TypedValueParser<Value = Exposure> {
    one_of([
        (Exposure::Lit, "lit", Some("Bright if it has any cell")),
        (Exposure::ByDensity, "density", Some("The brighter, the more cells it has")),
    ])
}

pub fn palette() -> impl TypedValueParser<Value = Palette> {
    PossibleValuesParser::new(Palette::NAMED.map(|(name, _)| name))
        .map(|name| Palette::named(&name).unwrap_or(Palette::DARK))
}

impl PictureFlags {
    /// Whether any flag says how a picture is to look.
    pub fn has_style_flags(&self) -> bool {
        self.region.is_some()
            || self.scale.is_some()
            || self.palette.is_some()
            || self.shading.is_some()
            || self.grid
    }

    /// Makes `core` the default region. On the plane, `world` then means `pattern`.
    pub fn prefer_the_pattern(&mut self, world: WorldSpec) {
        self.region = match self.region {
            None => Some(Framing::Core),
            Some(Framing::World) if world.is_unbounded() => Some(Framing::Pattern),
            given => given,
        };
    }

    /// Unless `--shading` was given, its exposure is not yet the one that suits the world.
    fn style(&self) -> Style {
        Style {
            scale: self.scale,
            palette: self.palette.unwrap_or(Palette::DARK),
            grid: self.grid,
            exposure: self.shading.unwrap_or(Exposure::Lit),
        }
    }

    fn rect(&self, space: Space, pattern: Option<BigRect>) -> BigRect {
        self.region.unwrap_or_default().rect(space, pattern)
    }

    /// Refuses, before the run, a region that has nothing in it or is too large.
    pub fn check(&self, start: &Start) -> Result<()> {
        let space = start.world().space;
        let rect = self.rect(space, None);
        if rect.near().and_then(|rect| space.clip(rect)).is_none() {
            match space.grid() {
                Some(Topology { size, .. }) => refuse!(
                    "the region lies outside the {size} world, whose top-left cell is {}",
                    size.rect().corner()
                ),
                None => refuse!("the region lies outside the {space}, whose middle is at 0"),
            }
        }
        PictureSpec::still(space, rect, self.style()).map(drop)
    }

    pub fn save_still(&self, simulation: &mut Simulation, path: &Path) -> Result<()> {
        let mut bounds = simulation.reader().bounds()?;
        if self.region == Some(Framing::Core)
            && let Some(core) = picture::core_of(simulation.reader())?
        {
            note(
                "the picture leaves out a few cells that are far from the rest; --region pattern shows them all",
            );
            bounds = Some(core);
        }
        let mut style = self.style();
        if self.shading.is_none() {
            style.exposure = Exposure::suiting(simulation)?;
        }
        let space = simulation.world().space;
        PictureSpec::still(space, self.rect(space, bounds), style)?.save(simulation.reader(), path)
    }

    /// The animation that is recorded while the run is stepped. That of `--follow` is made afterwards.
    pub fn recording_plan(&self, has_other_results: bool) -> Option<RecordingPlan> {
        let path = self.animation.record.clone().filter(|_| !self.follow)?;
        Some(RecordingPlan {
            path,
            framing: self.region.unwrap_or_default(),
            style: self.style(),
            chooses_the_exposure: self.shading.is_none(),
            step: self.animation.exact_step(),
            rate: self.animation.rate(),
            has_other_results,
            warn: note,
        })
    }

    /// Records the animation of `--follow`, if that was given.
    pub fn save_loop(&self, simulation: &mut Simulation) -> Result<()> {
        let Some(path) = self.animation.record.as_deref().filter(|_| self.follow) else {
            return Ok(());
        };
        let generation = simulation.exact_generation().clone();
        let pattern = SparsePattern::of_world(simulation.reader(), &generation)?;
        let frames = picture::record_loop(
            &pattern,
            path,
            self.style(),
            self.animation.step(),
            self.animation.rate(),
        )?;
        note(format!("the loop has {}", format::counted(frames, "frame")));
        Ok(())
    }
}
