//! What the window wants drawn, and the worker's drawing of it.

use std::time::Instant;

use crate::engine::CellReader;
use crate::engine::plane::Background;
use crate::gpu::Gpu;
use crate::grid::BigRect;
use crate::session::{NeighbourCount, Session, neighbour_counts};
use crate::simulation::Revision;
use crate::util::throttle::Throttle;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::view::render::{Colouring, Image, Look, Renderer, renderer_for};
use crate::{Count, Result};

/// Flat out, frames get a fourteenth of the time, and the minimap's a fortieth.
const FRAME_SHARE: u32 = 14;
const MINIMAP_SHARE: u32 = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub minimap: Option<Camera>,
    pub palette: Palette,
    pub colouring: Colouring,
    pub grid: bool,
    /// Whether a background that is alive is shown as dead.
    pub steady: bool,
    /// Whether the camera is kept on the pattern.
    pub follows: bool,
    pub neighbour_counts: bool,
}

impl View {
    /// If it follows the pattern, centres it on these bounds.
    pub fn of_pattern(mut self, bounds: Option<&BigRect>) -> Self {
        // A pattern that lies over the seam has bounds as wide as the world, and no middle.
        let (world, grid) = (self.camera.space(), self.camera.space().rect());
        let has_a_middle = |bounds: &&BigRect| {
            world.is_unbounded()
                || bounds
                    .near()
                    .is_some_and(|bounds| bounds.width < grid.width && bounds.height < grid.height)
        };
        if let Some(bounds) = bounds.filter(has_a_middle).filter(|_| self.follows) {
            self.camera.centre_on(bounds.middle());
        }
        self
    }
}

pub struct Frame {
    pub view: View,
    pub image: Image,
    /// `None` where the last one still serves.
    pub minimap: Option<(Camera, Image)>,
    /// Whether the living and the dead have changed colours.
    pub inverted: bool,
    pub neighbour_counts: Vec<NeighbourCount>,
}

/// Makes the frames of one engine.
pub struct FrameMaker {
    pub renderer: Box<dyn Renderer>,
    pub throttle: Throttle,
    minimap_throttle: Throttle,
    /// The colouring that was last asked for, even if it was refused.
    pub colouring: Colouring,
    /// What the last frame and the last minimap show.
    drawn: Option<(Revision, View)>,
    minimap_drawn: Option<(Revision, (Camera, Look, Colouring))>,
}

impl FrameMaker {
    pub fn new(session: &mut Session, screen: Option<&Gpu>) -> Result<Self> {
        Ok(Self {
            renderer: renderer_for(session.cells(), screen)?,
            throttle: Throttle::new(Default::default(), FRAME_SHARE),
            minimap_throttle: Throttle::new(Default::default(), MINIMAP_SHARE),
            colouring: Colouring::State,
            drawn: None,
            minimap_drawn: None,
        })
    }

    pub fn has_drawn(&self, view: &View) -> bool {
        self.drawn.as_ref().is_some_and(|(_, drawn)| drawn == view)
    }

    /// Whether the last view's colouring has to record every generation.
    pub fn needs_every_generation(&self) -> bool {
        self.drawn.as_ref().is_some_and(|(_, view)| view.colouring.tracks_ages_in(&view.camera))
    }

    /// As [`Renderer::record`], for a generation that is not drawn.
    pub fn record(&mut self, cells: &mut dyn CellReader, generation: &Count) -> Result<()> {
        let Some((_, view)) = &self.drawn else { return Ok(()) };
        self.renderer.record(cells, generation, &view.camera)
    }

    /// Whether the last frame, and when nothing is moving the last minimap too, is of these cells.
    pub fn is_current(&self, session: &Session) -> bool {
        let revision = session.simulation().revision();
        let minimap_is_old =
            self.minimap_drawn.as_ref().is_some_and(|(drawn, _)| *drawn != revision);
        self.drawn.as_ref().is_some_and(|(drawn, _)| *drawn == revision)
            && (session.is_running() || !minimap_is_old)
    }

    pub fn draw(&mut self, session: &mut Session, view: View) -> Result<Frame> {
        let (start, simulation) = (Instant::now(), session.simulation());
        let (revision, generation) = (simulation.revision(), simulation.exact_generation().clone());
        let inverted = view.steady && Background::inverts_grid(simulation.world(), &generation);
        let look = Look { palette: view.palette, grid: view.grid, inverted };
        if !session.is_seeking() {
            self.renderer.record(session.cells(), &generation, &view.camera)?;
        }
        let image = self.renderer.draw(session.cells(), revision, &view.camera, &look)?;
        let neighbour_counts = match view.neighbour_counts {
            true => neighbour_counts(session.cells(), &generation, view.camera.seen())?,
            false => Vec::new(),
        };
        self.drawn = Some((revision, view.clone()));
        self.throttle.done(start);
        let minimap = self.draw_minimap(session, &view, Look { grid: false, ..look })?;
        Ok(Frame { view, image, minimap, inverted, neighbour_counts })
    }

    /// The minimap has all of the world, so it can cost far more than the view, and is drawn less often.
    fn draw_minimap(
        &mut self,
        session: &mut Session,
        view: &View,
        look: Look,
    ) -> Result<Option<(Camera, Image)>> {
        let Some(camera) = view.minimap.clone() else {
            self.minimap_drawn = None;
            return Ok(None);
        };
        let (start, revision) = (Instant::now(), session.simulation().revision());
        let wanted = (camera.clone(), look, view.colouring);
        let may_wait = session.is_running() && !self.minimap_throttle.is_due(true);
        if self
            .minimap_drawn
            .as_ref()
            .is_some_and(|(last, drawn)| *drawn == wanted && (*last == revision || may_wait))
        {
            return Ok(None);
        }
        let image = self.renderer.draw(session.cells(), revision, &camera, &look)?;
        self.minimap_drawn = Some((revision, wanted));
        self.minimap_throttle.done(start);
        Ok(Some((camera, image)))
    }
}
