//! Pictures and animations of the selection, or else of the view, in the colours on the screen.

use std::path::PathBuf;

use crate::Result;
use crate::analysis::SparsePattern;
use crate::grid::{BigRect, Rect, Space};
use crate::lab::experiment::Recorder;
use crate::pattern::Mark;
use crate::simulation::{Runner, Simulation};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::view::camera::Camera;
use crate::view::picture::{
    self, Ages, Animation, DEFAULT_RATE, PictureFormat, PictureSpec, Raster, Scale, Style,
};
use crate::view::render::{Colouring, Look, Renderer, SampledRenderer};
use crate::window::actions::ExportKind;

const ANIMATED_GENERATIONS: u64 = 200;

pub struct ExportJob {
    picture: ExportKind,
    path: PathBuf,
    selection: Option<Rect>,
    view: BigRect,
    style: Style,
    camera: Camera,
    look: Look,
    colouring: Colouring,
}

impl ExportJob {
    /// Refuses a path that cannot take the picture. A picture of the view has the camera's scale.
    pub fn new(
        picture: ExportKind,
        path: PathBuf,
        selection: Option<Rect>,
        camera: Camera,
        look: Look,
        colouring: Colouring,
    ) -> Result<Self> {
        match picture {
            ExportKind::Still if PictureFormat::of(&path) != Some(PictureFormat::Png) => {
                refuse!("a picture's name ends in .png")
            }
            ExportKind::Still => files::check_writable(&path)?,
            _ => Animation::check(&path).map(drop)?,
        }
        let (seen, grid) = (camera.seen(), camera.space().rect());
        // A view that has the whole world in it also has dim copies, or nothing, around that.
        let is_unbounded = camera.space().is_unbounded();
        let view = if !is_unbounded && seen.width >= grid.width && seen.height >= grid.height {
            grid.into()
        } else {
            camera.exactly_seen()
        };
        // From afar, the plane has only the scales that are powers of two, and the picture picks one.
        let has_a_scale = !is_unbounded || camera.pixels_a_cell() >= 1.0;
        let scale = (selection.is_none() && picture != ExportKind::Loop && has_a_scale)
            .then(|| Scale::near(camera.pixels_a_cell()));
        let style = Style { scale, palette: look.palette, grid: look.grid };
        Ok(Self { picture, path, selection, view, style, camera, look, colouring })
    }

    /// Writes the file from a world of its own, and says so.
    pub fn run(self, simulation: &mut Simulation, ages: Option<Ages>) -> Result<String> {
        let saved = format!("Saved {}", format::path(&self.path));
        match self.colouring == Colouring::State || self.picture == ExportKind::Loop {
            true => self.by_state(simulation)?,
            false => self.by_renderer(simulation, ages)?,
        }
        Ok(saved)
    }

    /// Draws as the window does, going on from its ages.
    fn by_renderer(self, simulation: &mut Simulation, ages: Option<Ages>) -> Result<()> {
        let is_still = self.picture == ExportKind::Still;
        let camera = self.selection.map_or(self.camera.clone(), |rect| {
            camera_for(
                self.camera.space(),
                rect,
                if is_still { PictureSpec::STILL_SIDE } else { PictureSpec::FRAME_SIDE },
            )
        });
        let mut renderer = SampledRenderer::new(self.colouring, ages);
        let mut generation = simulation.exact_generation().clone();
        if self.colouring == Colouring::Activity {
            // The first frame is compared with the generation two after it.
            simulation.step(2)?;
            renderer.record(simulation.cells(), &generation, &camera)?;
            simulation.restart()?;
            generation = &generation + 2;
        }
        let mut frame = |simulation: &mut Simulation, steps: u64| {
            simulation.step(steps)?;
            generation = &generation + steps;
            renderer.record(simulation.cells(), &generation, &camera)?;
            let pixels = renderer.pixels(simulation.cells(), &camera, &self.look)?;
            Result::Ok(Vec::from_iter(
                pixels.into_iter().flat_map(|pixel| pixel.to_ne_bytes().into_iter().take(3)),
            ))
        };
        let raster = Raster { size: camera.viewport(), table: None, mark: Mark::WITHOUT_CELLS };
        let first = frame(simulation, 0)?;
        if is_still {
            return files::replace(&self.path, |out| {
                raster.write_png(out, |pixels| Ok(pixels.write_all(&first)?))
            });
        }
        let mut animation =
            Animation::create(&self.path, raster, DEFAULT_RATE, ANIMATED_GENERATIONS + 1)?;
        animation.add(&first)?;
        (0..ANIMATED_GENERATIONS).try_for_each(|_| animation.add(&frame(simulation, 1)?))?;
        animation.finish()
    }

    fn by_state(self, simulation: &mut Simulation) -> Result<()> {
        let Self { picture, path, selection, view, style, .. } = self;
        let (world, rect) = (simulation.world().space, selection.map_or(view, BigRect::from));
        match picture {
            ExportKind::Still => {
                PictureSpec::still(world, rect, style)?.save(simulation.cells(), &path)?
            }
            ExportKind::Loop => picture::record_loop(
                &selected_pattern(simulation, selection)?,
                &path,
                style,
                1,
                DEFAULT_RATE,
            )
            .map(drop)?,
            ExportKind::Animation => {
                let generations = simulation.exact_generation().clone()
                    ..=simulation.generation_after(&ANIMATED_GENERATIONS.into())?;
                let recording = Recorder::new(
                    &path,
                    PictureSpec::frame(world, rect, style)?,
                    simulation.rule(),
                    generations,
                    1.into(),
                    DEFAULT_RATE,
                )?;
                let mut runner =
                    Runner { watchers: vec![Box::new(recording)], ..Runner::default() };
                runner.step(simulation, ANIMATED_GENERATIONS)?;
                runner.finish(simulation, true).pop().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }
}

/// A view of a rectangle that is at most `side` pixels long. A small one gets the scale that a
/// [`PictureSpec`] would. A large one fills `side`, since a camera is not limited to powers of two.
fn camera_for(space: Space, rect: Rect, side: u32) -> Camera {
    let fitting = f64::from(side) / rect.width.max(rect.height) as f64;
    let pixels =
        if fitting < 1.0 { fitting } else { fitting.floor().min(Scale::MAX_FITTED_PIXELS.into()) };
    let mut camera = Camera::new(
        space,
        [rect.width, rect.height].map(|cells| (cells as f64 * pixels).round() as u32),
        1.0,
    );
    camera.fill(rect);
    camera
}

/// The selection's cells, or all of them.
pub fn selected_pattern(
    simulation: &mut Simulation,
    selection: Option<Rect>,
) -> Result<SparsePattern> {
    let generation = &simulation.exact_generation().clone();
    match selection {
        Some(rect) => SparsePattern::of_rect(simulation.cells(), rect, generation),
        None => SparsePattern::of_world(simulation.cells(), generation),
    }
}
