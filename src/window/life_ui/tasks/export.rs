//! Pictures and animations of the selection, or else of the view, in the colours on the screen.
//!
//! Cells that are coloured by state are drawn as the command line draws them. Ages, trails and activity
//! need the window's own renderer, which goes on from the ages that the view has.

use std::path::PathBuf;

use crate::grid::{BigRect, Rect, Space};
use crate::lab::experiment::Recorder;
use crate::pattern::Mark;
use crate::simulation::{Runner, Simulation};
use crate::util::{files, format};
use crate::view::camera::Camera;
use crate::view::picture::{Ages, Animation, DEFAULT_RATE, PictureSpec, Raster, Scale, Style};
use crate::view::render::{Colouring, Look, Renderer, SampledRenderer};
use crate::window::actions::ExportKind;
use crate::{Count, Result};

/// An animation has a frame for the present generation, and for so many more.
const ANIMATED_GENERATIONS: u64 = 200;
/// Activity is a change over so many generations. It is even, so that blinkers count as settled.
const ACTIVITY_GENERATIONS: u64 = 2;

/// What is to be exported, and how the window looked when the user asked.
pub struct ExportJob {
    pub kind: ExportKind,
    pub path: PathBuf,
    pub selection: Option<Rect>,
    pub camera: Camera,
    pub look: Look,
    pub colouring: Colouring,
}

impl ExportJob {
    /// Writes the file from a copy of the world, which it may step. Returns a message for the user.
    pub fn run(self, simulation: &mut Simulation, ages: Option<Ages>) -> Result<String> {
        match self.kind {
            _ if self.colouring != Colouring::State => {
                self.write_with_the_renderer(simulation, ages)?
            }
            ExportKind::Still => {
                let spec =
                    PictureSpec::still(simulation.world().space, self.cells(), self.style())?;
                spec.save(simulation.reader(), &self.path)?;
            }
            ExportKind::Animation => self.animate_by_state(simulation)?,
        }
        Ok(format!("Saved {}", format::path(&self.path)))
    }

    /// The cells in the picture.
    fn cells(&self) -> BigRect {
        if let Some(selection) = self.selection {
            return selection.into();
        }
        // A view that has the whole world in it also has dim copies, or nothing, around that.
        let space = self.camera.space();
        let world = space.rect();
        let seen = self.camera.seen();
        let sees_all =
            !space.is_unbounded() && seen.width >= world.width && seen.height >= world.height;
        if sees_all { world.into() } else { self.camera.exactly_seen() }
    }

    /// A picture of the view has the camera's scale. Any other picture chooses its own.
    fn style(&self) -> Style {
        let is_of_the_view = self.selection.is_none();
        // From afar, the plane can be drawn only at scales that are powers of two.
        let pixels_a_cell = self.camera.pixels_a_cell();
        let can_have_any_scale = !self.camera.space().is_unbounded() || pixels_a_cell >= 1.0;
        let scale = (is_of_the_view && can_have_any_scale).then(|| Scale::near(pixels_a_cell));
        let Look { palette, grid, exposure, .. } = self.look;
        Style { scale, palette, grid, exposure }
    }

    fn animate_by_state(&self, simulation: &mut Simulation) -> Result<()> {
        let first = simulation.exact_generation().clone();
        let last = simulation.generation_after(&ANIMATED_GENERATIONS.into())?;
        let spec = PictureSpec::frame(simulation.world().space, self.cells(), self.style())?;
        let recorder = Recorder::new(
            &self.path,
            spec,
            simulation.rule(),
            first..=last,
            1.into(),
            DEFAULT_RATE,
        )?;
        let mut runner = Runner { watchers: vec![Box::new(recorder)], ..Runner::default() };
        runner.step(simulation, ANIMATED_GENERATIONS)?;
        let mut failures = runner.finish(simulation, true);
        failures.pop().map_or(Ok(()), Err)
    }

    /// Writes a still picture or an animation as the window draws it.
    fn write_with_the_renderer(
        &self,
        simulation: &mut Simulation,
        ages: Option<Ages>,
    ) -> Result<()> {
        let is_still = self.kind == ExportKind::Still;
        let max_side = if is_still { PictureSpec::STILL_SIDE } else { PictureSpec::FRAME_SIDE };
        let camera = match self.selection {
            Some(selection) => camera_for(self.camera.space(), selection, max_side),
            None => self.camera.clone(),
        };
        let mut renderer = SampledRenderer::new(self.colouring, ages);
        // The renderer counts generations from here.
        let mut clock = simulation.exact_generation().clone();
        if self.colouring == Colouring::Activity {
            // The first frame has no past to be compared with. So the renderer is first shown a later
            // generation, as if that had come before.
            simulation.step(ACTIVITY_GENERATIONS)?;
            renderer.record(simulation.reader(), &clock, &camera)?;
            simulation.restart()?;
            clock = &clock + ACTIVITY_GENERATIONS;
        }
        let mut draw = |simulation: &mut Simulation, clock: &Count| -> Result<Vec<u8>> {
            renderer.record(simulation.reader(), clock, &camera)?;
            let pixels = renderer.pixels(simulation.reader(), &camera, &self.look)?;
            let without_alpha = |pixel: u32| pixel.to_ne_bytes().into_iter().take(3);
            Ok(pixels.into_iter().flat_map(without_alpha).collect())
        };

        let raster = Raster { size: camera.viewport(), table: None, mark: Mark::WITHOUT_CELLS };
        let first = draw(simulation, &clock)?;
        if is_still {
            return files::replace(&self.path, |out| {
                raster.write_png(out, |pixels| Ok(pixels.write_all(&first)?))
            });
        }
        let mut animation =
            Animation::create(&self.path, raster, DEFAULT_RATE, ANIMATED_GENERATIONS + 1)?;
        animation.add(&first)?;
        for generation in 1..=ANIMATED_GENERATIONS {
            simulation.step(1)?;
            animation.add(&draw(simulation, &(&clock + generation))?)?;
        }
        animation.finish()
    }
}

/// A camera that sees just this rectangle, in at most `max_side` pixels each way. A small rectangle gets
/// the scale that a [`PictureSpec`] would give it. A large one fills `max_side`, since a camera is not
/// limited to powers of two.
fn camera_for(space: Space, rect: Rect, max_side: u32) -> Camera {
    let fitting = f64::from(max_side) / rect.width.max(rect.height) as f64;
    let pixels_a_cell =
        if fitting < 1.0 { fitting } else { fitting.floor().min(Scale::MAX_FITTED_PIXELS.into()) };
    let viewport =
        [rect.width, rect.height].map(|cells| (cells as f64 * pixels_a_cell).round() as u32);
    let mut camera = Camera::new(space, viewport, 1.0);
    camera.fill(rect);
    camera
}
