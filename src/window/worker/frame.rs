//! What the window wants drawn, and the worker's drawing of it.

use std::time::{Duration, Instant};

use crate::engine::CellReader;
use crate::engine::plane::Background;
use crate::gpu::Gpu;
use crate::grid::BigRect;
use crate::session::{NeighbourCount, Session, neighbour_counts};
use crate::simulation::Revision;
use crate::util::throttle::Throttle;
use crate::view::camera::Camera;
use crate::view::density::Exposure;
use crate::view::palette::Palette;
use crate::view::render::{Colouring, Image, Look, Renderer, renderer_for};
use crate::{Count, Result};

/// While the world runs flat out, drawing the view gets one part in so many of the time.
const FRAME_SHARE: u32 = 14;
/// While the world runs, drawing the minimap gets one part in so many of the time.
const MINIMAP_SHARE: u32 = 40;

/// Where the window looks, and how it wants the cells drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct ViewSettings {
    pub camera: Camera,
    /// The minimap's camera, if there is a minimap.
    pub minimap: Option<Camera>,
    pub palette: Palette,
    pub colouring: Colouring,
    pub exposure: Exposure,
    pub grid_lines: bool,
    /// Whether a background that is alive is shown as dead.
    pub steady_background: bool,
    /// Whether the worker keeps the camera centred on the pattern.
    pub follows: bool,
    pub neighbour_counts: bool,
}

impl ViewSettings {
    /// Centres the camera on the pattern's bounds, if the view follows the pattern.
    pub fn follow(&mut self, bounds: &BigRect) {
        if !self.follows {
            return;
        }
        // A pattern that lies over a torus's seam has bounds as wide as the world, and no middle.
        let space = self.camera.space();
        let world = space.rect();
        let has_a_middle = space.is_unbounded()
            || bounds
                .near()
                .is_some_and(|near| near.width < world.width && near.height < world.height);
        if has_a_middle {
            self.camera.centre_on(bounds.middle());
        }
    }
}

/// The world, as the worker has drawn it.
pub struct WorldFrame {
    /// What was drawn. If the view follows the pattern, its camera has been centred.
    pub view: ViewSettings,
    pub image: Image,
    /// A new image for the minimap, with its camera. `None` if the last image still serves.
    pub minimap: Option<(Camera, Image)>,
    /// Whether live and dead cells have swapped colours, to keep the background steady.
    pub inverted: bool,
    pub neighbour_counts: Vec<NeighbourCount>,
}

/// What an image shows: which state of the cells, with which settings.
struct Drawn<Settings> {
    revision: Revision,
    settings: Settings,
}

#[derive(PartialEq)]
struct MinimapSettings {
    camera: Camera,
    look: Look,
    colouring: Colouring,
}

/// Makes the frames of one engine.
pub struct FrameMaker {
    pub renderer: Box<dyn Renderer>,
    pub throttle: Throttle,
    minimap_throttle: Throttle,
    /// The colouring that was last asked for, even if the renderer refused it.
    colouring: Colouring,
    last_frame: Option<Drawn<ViewSettings>>,
    last_minimap: Option<Drawn<MinimapSettings>>,
}

impl FrameMaker {
    pub fn new(session: &mut Session, screen: Option<&Gpu>) -> Result<Self> {
        Ok(Self {
            renderer: renderer_for(session.cells(), screen)?,
            throttle: Throttle::new(Duration::ZERO, FRAME_SHARE),
            minimap_throttle: Throttle::new(Duration::ZERO, MINIMAP_SHARE),
            colouring: Colouring::State,
            last_frame: None,
            last_minimap: None,
        })
    }

    fn last_view(&self) -> Option<&ViewSettings> {
        self.last_frame.as_ref().map(|drawn| &drawn.settings)
    }

    pub fn has_drawn(&self, view: &ViewSettings) -> bool {
        self.last_view() == Some(view)
    }

    /// Whether the last view is coloured by ages, so that the renderer must see every generation.
    pub fn needs_every_generation(&self) -> bool {
        self.last_view().is_some_and(|view| view.colouring.tracks_ages_in(&view.camera))
    }

    /// Shows the renderer a generation that is not drawn, so that it can keep the ages up to date.
    pub fn record(&mut self, cells: &mut dyn CellReader, generation: &Count) -> Result<()> {
        let Some(drawn) = &self.last_frame else { return Ok(()) };
        self.renderer.record(cells, generation, &drawn.settings.camera)
    }

    /// Whether the last frame shows the present cells. While the world is paused, the minimap must too.
    pub fn is_current(&self, session: &Session) -> bool {
        let revision = session.simulation().revision();
        let frame_is_current =
            self.last_frame.as_ref().is_some_and(|drawn| drawn.revision == revision);
        let minimap_is_current =
            self.last_minimap.as_ref().is_none_or(|drawn| drawn.revision == revision);
        frame_is_current && (minimap_is_current || session.is_running())
    }

    /// A colouring that the renderer refuses fails only once, however often it is asked for in a row.
    pub fn set_colouring(&mut self, session: &mut Session, colouring: Colouring) -> Result<()> {
        if self.colouring == colouring {
            return Ok(());
        }
        self.colouring = colouring;
        self.renderer.set_colouring(session.cells(), colouring)
    }

    pub fn draw(&mut self, session: &mut Session, view: ViewSettings) -> Result<WorldFrame> {
        let start = Instant::now();
        let simulation = session.simulation();
        let revision = simulation.revision();
        let generation = simulation.exact_generation().clone();
        let inverted =
            view.steady_background && Background::inverts_grid(simulation.world(), &generation);
        let look = Look {
            palette: view.palette,
            grid: view.grid_lines,
            inverted,
            exposure: view.exposure,
        };
        if !session.is_seeking() {
            self.renderer.record(session.cells(), &generation, &view.camera)?;
        }
        let image = self.renderer.draw(session.cells(), revision, &view.camera, &look)?;
        let neighbour_counts = if view.neighbour_counts {
            neighbour_counts(session.cells(), &generation, view.camera.seen())?
        } else {
            Vec::new()
        };
        self.last_frame = Some(Drawn { revision, settings: view.clone() });
        self.throttle.done(start);
        let minimap = self.draw_minimap(session, &view, Look { grid: false, ..look })?;
        Ok(WorldFrame { view, image, minimap, inverted, neighbour_counts })
    }

    /// The minimap has all of the world, so it can cost far more than the view, and is drawn less often.
    fn draw_minimap(
        &mut self,
        session: &mut Session,
        view: &ViewSettings,
        look: Look,
    ) -> Result<Option<(Camera, Image)>> {
        let Some(camera) = view.minimap.clone() else {
            self.last_minimap = None;
            return Ok(None);
        };
        let start = Instant::now();
        let revision = session.simulation().revision();
        let settings = MinimapSettings { camera: camera.clone(), look, colouring: view.colouring };
        let may_lag = session.is_running() && !self.minimap_throttle.is_due(true);
        let still_serves = |last: &Drawn<MinimapSettings>| {
            last.settings == settings && (last.revision == revision || may_lag)
        };
        if self.last_minimap.as_ref().is_some_and(still_serves) {
            return Ok(None);
        }
        let image = self.renderer.draw(session.cells(), revision, &camera, &look)?;
        self.last_minimap = Some(Drawn { revision, settings });
        self.minimap_throttle.done(start);
        Ok(Some((camera, image)))
    }
}
