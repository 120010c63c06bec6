//! The small worlds on the wall of rules.
//!
//! Choosing a rule means running trial soups under it, which is slow. So one thread chooses the rules,
//! and hands over each world as it is ready, while another steps the worlds that it has so far.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use egui::ColorImage;

use crate::Result;
use crate::analysis::period::population::PopulationWatch;
use crate::engine::EngineSelector;
use crate::grid::Size;
use crate::lab::search::{RuleSampler, Survey};
use crate::rule::Rule;
use crate::simulation::{Setup, Simulation};
use crate::util::error::catch_panic;
use crate::view::density::Exposure;
use crate::view::palette::{Palette, Shade};
use crate::view::picture::{PictureSpec, Scale, Style};
use crate::window::theme::colour;

pub const SOUP_COUNT: usize = 15;
/// Each world is a torus of this side, with a soup in its middle.
pub const WORLD_SIDE: u32 = 80;
/// Each soup has one of these symmetries, at random.
const SYMMETRIES: [&str; 4] = ["C2_4", "C4_4", "D4_+4", "C4_1"];
/// The worlds are stepped once in this time.
pub const FRAME_TIME: Duration = Duration::from_millis(40);
/// If frames come more slowly than that, each has up to so many generations, to keep the pace.
const MAX_GENERATIONS_A_FRAME: f32 = 4.0;
/// A soup has settled, and is replaced, when its population has repeated with `SETTLED_PERIOD` for
/// `SETTLED_GENERATIONS`. The periods 1, 2, 3, 4 and 6 all divide that period.
const SETTLED_PERIOD: usize = 12;
const SETTLED_GENERATIONS: usize = 48;
/// A soup that has not settled is replaced after so many generations.
const LONGEST_LIFE: u64 = 900;
/// The share of its strength that a trail loses in a generation.
const TRAIL_FADING: f32 = 0.12;
/// How far a trail at full strength goes from the colour of a dead cell to the palette's colour of trails.
const TRAIL_BRIGHTNESS: f32 = 0.8;

/// A world as it is now.
pub struct SoupPicture {
    /// The rule, and what its trial soups left.
    pub survey: Survey,
    /// The name of the soup that the world began as.
    pub soup: String,
    /// One pixel for each cell.
    pub image: ColorImage,
}

/// The window's end of the two threads, which end soon after it is dropped.
pub struct LiveSoups {
    /// Each frame has a picture of every world so far, always in the same order.
    frames: Receiver<Result<Vec<SoupPicture>>>,
    threads: [JoinHandle<()>; 2],
}

struct LiveSoup {
    survey: Survey,
    /// The name of the soup that `simulation` began as.
    soup: String,
    simulation: Simulation,
    populations: PopulationWatch<usize>,
    /// Whether the population has repeated for long enough that the soup is to be replaced.
    has_settled: bool,
    /// The strength of each cell's trail: 1 while the cell is not dead, and then fading towards 0.
    trails: Vec<f32>,
    image: ColorImage,
}

impl LiveSoups {
    pub fn start(mut sampler: RuleSampler, selector: EngineSelector, palette: Palette) -> Self {
        let (soup_sender, soups) = mpsc::sync_channel(0);
        let (frame_sender, frames) = mpsc::sync_channel(1);
        let choosers_selector = selector.clone();
        let choosing = thread::spawn(move || {
            for _ in 0..SOUP_COUNT {
                let soup = catch_panic(|| LiveSoup::new(sampler.next_survey(), &choosers_selector));
                if soup_sender.send(soup).is_err() {
                    return;
                }
            }
        });
        let stepping = thread::spawn(move || {
            if let Err(error) = catch_panic(|| step_all(&soups, &frame_sender, &selector, palette))
            {
                let _ = frame_sender.send(Err(error));
            }
        });
        Self { frames, threads: [choosing, stepping] }
    }

    /// The next frame, if it is ready. The worlds wait until it is taken.
    pub fn take_frame(&self) -> Option<Result<Vec<SoupPicture>>> {
        self.frames.try_recv().ok()
    }

    /// Ends the threads, and waits until their worlds are off their device.
    pub fn stop(self) {
        drop(self.frames);
        for thread in self.threads {
            let _ = thread.join();
        }
    }
}

/// Steps the worlds and sends their pictures, until nothing is left to receive those.
fn step_all(
    new_soups: &Receiver<Result<LiveSoup>>,
    frames: &SyncSender<Result<Vec<SoupPicture>>>,
    selector: &EngineSelector,
    palette: Palette,
) -> Result<()> {
    let mut soups = Vec::new();
    let mut generations = 1;
    loop {
        let start = Instant::now();
        if let Ok(soup) = new_soups.try_recv() {
            soups.push(soup?);
        }
        let mut pictures = Vec::new();
        for soup in &mut soups {
            for _ in 0..generations {
                soup.step(selector, palette)?;
            }
            pictures.push(SoupPicture {
                survey: soup.survey.clone(),
                soup: soup.soup.clone(),
                image: soup.image.clone(),
            });
        }
        if frames.send(Ok(pictures)).is_err() {
            return Ok(());
        }
        let frame_times = start.elapsed().div_duration_f32(FRAME_TIME);
        generations = frame_times.clamp(1.0, MAX_GENERATIONS_A_FRAME) as u32;
        thread::sleep(FRAME_TIME.saturating_sub(start.elapsed()));
    }
}

fn random_soup() -> String {
    let symmetry = SYMMETRIES[fastrand::usize(..SYMMETRIES.len())];
    format!("soup:{symmetry}:wall{}", fastrand::u32(..))
}

/// A torus with the soup of this name in its middle.
pub fn world_of(soup: &str, rule: Rule) -> Setup {
    let size = Size::new(WORLD_SIDE, WORLD_SIDE).expect("the side is a small one");
    Setup::new().pattern(soup).rule(rule).size(size)
}

fn new_world(soup: &str, rule: Rule, selector: &EngineSelector) -> Result<Simulation> {
    Simulation::selected(world_of(soup, rule).start()?, selector)
}

fn new_watch() -> PopulationWatch<usize> {
    PopulationWatch::new(SETTLED_PERIOD..=SETTLED_PERIOD, SETTLED_GENERATIONS)
}

impl LiveSoup {
    fn new(survey: Survey, selector: &EngineSelector) -> Result<Self> {
        let soup = random_soup();
        let mut simulation = new_world(&soup, survey.rule, selector)?;
        // This compiles the rule's kernel, so that the other worlds do not wait for it.
        simulation.step(1)?;
        Ok(Self {
            survey,
            soup,
            simulation,
            populations: new_watch(),
            has_settled: false,
            trails: vec![0.0; (WORLD_SIDE * WORLD_SIDE) as usize],
            image: ColorImage::default(),
        })
    }

    /// Steps one generation, after taking a new soup if that is due, and draws it.
    fn step(&mut self, selector: &EngineSelector, palette: Palette) -> Result<()> {
        if self.has_settled || self.simulation.generation() > LONGEST_LIFE {
            self.soup = random_soup();
            self.simulation = new_world(&self.soup, self.survey.rule, selector)?;
            self.populations = new_watch();
        }
        self.simulation.step(1)?;
        let world = self.simulation.reader().world();
        let style =
            Style { scale: Some(Scale::near(1.0)), palette, grid: false, exposure: Exposure::Lit };
        let spec = PictureSpec::frame(world.space, world.space.rect(), style)?;
        let shades = spec.pixels(self.simulation.reader())?;
        let colours = spec.raster(world.rule).table.unwrap_or_default();
        let population = shades.iter().filter(|&&shade| shade != Shade::DEAD.0).count();
        self.has_settled = self.populations.record(population).is_some();
        let pixels = shades.iter().zip(&mut self.trails).map(|(&shade, trail)| {
            if shade == Shade::DEAD.0 {
                *trail *= 1.0 - TRAIL_FADING;
                colour(palette.dead)
                    .lerp_to_gamma(colour(palette.trail[0]), TRAIL_BRIGHTNESS * *trail)
            } else {
                *trail = 1.0;
                colour(colours[usize::from(shade)])
            }
        });
        self.image = ColorImage::new([WORLD_SIDE as usize; 2], pixels.collect());
        Ok(())
    }
}
