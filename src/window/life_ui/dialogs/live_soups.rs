//! Small worlds under different rules, which are chosen on one thread and stepped on another.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use egui::{Color32, ColorImage};

use crate::Result;
use crate::analysis::period::population::PopulationWatch;
use crate::engine::EngineSelector;
use crate::grid::Size;
use crate::lab::search::{RuleSampler, Survey};
use crate::rule::Rule;
use crate::simulation::{Setup, Simulation};
use crate::util::error::catch_panic;
use crate::view::palette::{Palette, Shade};
use crate::view::picture::{PictureSpec, Scale, Style};
use crate::window::theme::colour;

pub const SOUP_COUNT: usize = 15;
/// Each world is a torus of this side, with a soup in its middle.
pub const WORLD_SIDE: u32 = 80;
const SYMMETRIES: [&str; 4] = ["C2_4", "C4_4", "D4_+4", "C4_1"];
pub const FRAME_TIME: Duration = Duration::from_millis(40);
/// On a screen that shows fewer frames, a frame has up to so many generations.
const MOST_GENERATIONS: f32 = 4.0;
/// A world gets a new soup when its population has been the same as `LAG` generations before for so
/// many generations, or when it is so old.
const LAG: usize = 12;
const STILL_GENERATIONS: usize = 48;
const LONGEST_LIFE: u64 = 900;
/// The share of its brightness that a trail loses in a generation.
const FADING: f32 = 0.12;

/// Each world's survey and picture.
pub type Pictures = Vec<(Survey, ColorImage)>;

/// Its threads end soon after it is dropped.
pub struct LiveSoups {
    frames: Receiver<Result<Pictures>>,
    threads: [JoinHandle<()>; 2],
}

struct LiveSoup {
    survey: Survey,
    simulation: Simulation,
    populations: PopulationWatch<usize>,
    /// Whether the population has repeated for long enough that the soup is to be replaced.
    has_settled: bool,
    /// For each cell, from 1 when it has just died to 0.
    trails: Vec<f32>,
    picture: ColorImage,
}

impl LiveSoups {
    pub fn start(mut sampler: RuleSampler, selector: EngineSelector, palette: Palette) -> Self {
        let ((soup_sender, soups), (frame_sender, frames)) =
            (mpsc::sync_channel(0), mpsc::sync_channel(1));
        let own = selector.clone();
        let choosing = thread::spawn(move || {
            let mut next = || catch_panic(|| LiveSoup::new(sampler.next_survey(), &own));
            let _ = (0..SOUP_COUNT).try_for_each(|_| soup_sender.send(next()).ok());
        });
        let stepping = thread::spawn(move || {
            if let Err(error) = catch_panic(|| step_all(&soups, &frame_sender, &selector, palette))
            {
                let _ = frame_sender.send(Err(error));
            }
        });
        Self { frames, threads: [choosing, stepping] }
    }

    /// The next generation, if it is ready. The worlds wait until it is taken.
    pub fn take_frame(&self) -> Option<Result<Pictures>> {
        self.frames.try_recv().ok()
    }

    /// Waits until its worlds are off their device.
    pub fn stop(self) {
        drop(self.frames);
        self.threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

fn step_all(
    new: &Receiver<Result<LiveSoup>>,
    frames: &SyncSender<Result<Pictures>>,
    selector: &EngineSelector,
    palette: Palette,
) -> Result<()> {
    let (mut soups, mut generations) = (Vec::<LiveSoup>::new(), 1);
    loop {
        let start = Instant::now();
        soups.extend(new.try_recv().ok().transpose()?);
        for soup in &mut soups {
            (0..generations).try_for_each(|_| soup.step(selector, palette))?;
        }
        let pictures = soups.iter().map(|soup| (soup.survey.clone(), soup.picture.clone()));
        if frames.send(Ok(pictures.collect())).is_err() {
            return Ok(());
        }
        generations =
            start.elapsed().div_duration_f32(FRAME_TIME).clamp(1.0, MOST_GENERATIONS) as u32;
        thread::sleep(FRAME_TIME.saturating_sub(start.elapsed()));
    }
}

fn new_world(rule: Rule, selector: &EngineSelector) -> Result<Simulation> {
    let name = format!(
        "soup:{}:wall{}",
        SYMMETRIES[fastrand::usize(..SYMMETRIES.len())],
        fastrand::u32(..)
    );
    let start =
        Setup::new().pattern(name).rule(rule).size(Size::new(WORLD_SIDE, WORLD_SIDE)?).start()?;
    Simulation::selected(start, selector)
}

fn new_watch() -> PopulationWatch<usize> {
    PopulationWatch::new(LAG..=LAG, STILL_GENERATIONS)
}

impl LiveSoup {
    fn new(survey: Survey, selector: &EngineSelector) -> Result<Self> {
        let mut simulation = new_world(survey.rule, selector)?;
        // This compiles the rule's kernel, so that the other worlds do not wait for it.
        simulation.step(1)?;
        Ok(Self {
            survey,
            simulation,
            populations: new_watch(),
            has_settled: false,
            trails: vec![0.0; (WORLD_SIDE * WORLD_SIDE) as usize],
            picture: ColorImage::default(),
        })
    }

    fn step(&mut self, selector: &EngineSelector, palette: Palette) -> Result<()> {
        if self.has_settled || self.simulation.generation() > LONGEST_LIFE {
            self.simulation = new_world(self.survey.rule, selector)?;
            self.populations = new_watch();
        }
        self.simulation.step(1)?;
        let world = self.simulation.cells().world();
        let style = Style { scale: Some(Scale::near(1.0)), palette, grid: false };
        let spec = PictureSpec::frame(world.space, world.space.rect(), style)?;
        let (shades, table) = (
            spec.pixels(self.simulation.cells())?,
            spec.raster(world.rule).table.unwrap_or_default(),
        );
        let population = shades.iter().filter(|&&shade| shade != Shade::DEAD.0).count();
        self.has_settled = self.populations.record(population).is_some();
        let pixels = shades.iter().zip(&mut self.trails).map(|(&shade, trail)| -> Color32 {
            *trail = if shade == Shade::DEAD.0 { *trail * (1.0 - FADING) } else { 1.0 };
            match Shade(shade) {
                Shade::DEAD => {
                    colour(palette.dead).lerp_to_gamma(colour(palette.trail[0]), 0.8 * *trail)
                }
                _ => colour(table[usize::from(shade)]),
            }
        });
        self.picture = ColorImage::new([WORLD_SIDE as usize; 2], pixels.collect());
        Ok(())
    }
}
