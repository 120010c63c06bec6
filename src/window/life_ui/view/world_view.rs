//! The view of one world: where it looks, and its latest image.

use std::mem;

use egui::{Align2, Context, FontId, Ui};

use super::image::FrameImages;
use super::neighbour_counts;
use crate::grid::{BigRect, Rect, Space};
use crate::rule::Rule;
use crate::view::camera::Camera;
use crate::view::density::Exposure;
use crate::window::actions::ViewOption;
use crate::window::pane::Pane;
use crate::window::preferences::Preferences;
use crate::window::theme::colour;
use crate::window::worker::{SessionCommand, SessionState, ViewSettings, Worker, WorkerActivity};

/// From afar a soup is mere noise. So if a cell of the whole soup would be less than half so many
/// points wide, the soup is first shown with cells of this width.
const SOUP_ZOOM: f64 = 3.0;
/// Neighbour counts can be read when a cell is at least so many points wide.
const NEIGHBOUR_COUNT_ZOOM: f64 = 16.0;

/// Why the view is fitted to the pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FitReason {
    /// The world has just been opened.
    FirstLook,
    Asked,
}

/// A fit that the user has not moved the view away from.
#[derive(Clone)]
struct LastFit {
    /// The camera as the fit left it, in a pane of the present size.
    camera: Camera,
    reason: FitReason,
    /// The world's count of edits at the time. An edit ends the following, as moving the view does.
    edit_count: u64,
    /// Whether the view keeps the pattern in sight. It does not if it never had all of it.
    follows: bool,
}

/// The view as it was at the world's first generation.
struct FirstView {
    camera: Camera,
    fit: Option<LastFit>,
}

pub struct WorldView {
    pub pane: Pane,
    pub images: FrameImages,
    /// A fit that is to be made once the worker has found the pattern's bounds.
    pending_fit: Option<FitReason>,
    last_fit: Option<LastFit>,
    first_view: Option<FirstView>,
    /// The pattern's bounds when they were last compared with the view.
    known_bounds: Option<BigRect>,
    /// The size of the whole window in the last frame, in points.
    window_size: egui::Vec2,
}

/// How a world is shown from afar.
pub fn exposure(state: &SessionState, preferences: &Preferences) -> Exposure {
    if preferences.is_on(ViewOption::Density) {
        Exposure::ByDensity
    } else {
        state.usual_exposure()
    }
}

impl WorldView {
    pub fn new(space: Space) -> Self {
        Self {
            pane: Pane::new(space),
            images: FrameImages::default(),
            pending_fit: None,
            last_fit: None,
            first_view: None,
            known_bounds: None,
            window_size: egui::Vec2::ZERO,
        }
    }

    /// Has the worker find the pattern's bounds, so that the view can be fitted to them.
    pub fn request_fit(&mut self, worker: &mut Worker, reason: FitReason) {
        worker.send(SessionCommand::RefreshStats);
        self.pending_fit = Some(reason);
    }

    pub fn drop_images(&mut self) {
        self.images = FrameImages::default();
    }

    pub fn can_show_neighbour_counts(&self) -> bool {
        self.pane.is_zoomed_to(NEIGHBOUR_COUNT_ZOOM)
    }

    /// Gives the view its part of the window, and fits it if that is due. Says whether the world has
    /// another grid than in the last frame.
    pub fn place(&mut self, context: &Context, area: egui::Rect, worker: &Worker) -> bool {
        let before = self.pane.camera.clone();
        self.last_fit.take_if(|fit| fit.camera != before);
        let world = worker.state.world;
        self.pane.set_area(area, context);
        self.pane.is_hexagonal = world.rule.is_hexagonal();
        let has_a_new_grid = before.space() != world.space;
        if has_a_new_grid {
            self.pane.camera.move_to(world.space);
            self.drop_images();
        }
        // A fitted view is fitted again to another window or grid. A panel that opens leaves its zoom.
        let window_size = context.content_rect().size();
        let is_resized = mem::replace(&mut self.window_size, window_size) != window_size;
        if let Some(fit) = &mut self.last_fit {
            fit.camera = self.pane.camera.clone();
            if is_resized || has_a_new_grid {
                self.pending_fit.get_or_insert(fit.reason);
            }
        }
        if worker.is_caught_up() {
            let state = &worker.state;
            if let Some(reason) = self.pending_fit.take() {
                self.fit(state, reason);
            }
            let is_at_the_start = state.generation == *state.generations.start();
            if (is_at_the_start && !state.is_running) || self.first_view.is_none() {
                let camera = self.pane.camera.clone();
                self.first_view = Some(FirstView { camera, fit: self.last_fit.clone() });
            }
        }
        has_a_new_grid
    }

    /// Shows what was in view before the world first ran.
    pub fn return_to_the_first_view(&mut self) {
        let present = &self.pane.camera;
        let Some(FirstView { camera, fit }) = &self.first_view else { return };
        if camera.space() != present.space() {
            return;
        }
        let mut camera = camera.clone();
        if (camera.viewport(), camera.scale_factor())
            != (present.viewport(), present.scale_factor())
        {
            camera.resize(present.viewport(), present.scale_factor());
        }
        self.last_fit = fit.clone().map(|fit| LastFit { camera: camera.clone(), ..fit });
        self.pane.camera = camera;
        self.pending_fit = None;
    }

    /// Fits a pattern on the plane again when it has grown or moved out of a view that was fitted to it.
    pub fn keep_the_pattern_in_sight(&mut self, worker: &Worker) {
        let state = &worker.state;
        let bounds = &state.population_series.bounds;
        if *bounds == self.known_bounds {
            return;
        }
        self.known_bounds.clone_from(bounds);
        let follows = |fit: &LastFit| fit.follows && fit.edit_count == state.edit_count;
        let is_followed = state.world.is_unbounded() && self.last_fit.as_ref().is_some_and(follows);
        // Bounds that come before a command has been done may be those of before a reset.
        if is_followed && worker.is_caught_up() && !self.sees_the_pattern(state) {
            self.fit(state, FitReason::Asked);
        }
    }

    fn sees_the_pattern(&self, state: &SessionState) -> bool {
        let bounds = state.population_series.bounds.as_ref();
        bounds.is_none_or(|bounds| self.pane.camera.exactly_seen().contains(bounds))
    }

    fn fit(&mut self, state: &SessionState, reason: FitReason) {
        let camera = &mut self.pane.camera;
        match &state.population_series.bounds {
            Some(bounds) => camera.fit(bounds.clone()),
            None => camera.fit(view_of_nothing(camera.space(), reason)),
        }
        let is_a_new_soup = reason == FitReason::FirstLook && state.seed.is_some();
        let magnification = SOUP_ZOOM * camera.scale_factor() / camera.pixels_a_cell();
        if is_a_new_soup && magnification > 2.0 {
            camera.zoom(magnification, camera.middle());
        }
        self.last_fit = Some(LastFit {
            camera: self.pane.camera.clone(),
            reason,
            edit_count: state.edit_count,
            follows: self.sees_the_pattern(state),
        });
    }

    /// Until its first fit, a view has no camera worth drawing for.
    pub fn is_worth_drawing(&self) -> bool {
        self.pending_fit != Some(FitReason::FirstLook) || self.images.main.is_some()
    }

    /// Zooms out as a pattern on the plane grows, for a view that follows it. Returns `false`, and leaves
    /// the camera alone, if the user has just zoomed in too far for the pattern to fit.
    pub fn make_room_for_the_pattern(&mut self, state: &SessionState) -> bool {
        let bounds = state.population_series.bounds.as_ref();
        let Some(bounds) = bounds.filter(|_| state.world.is_unbounded()) else { return true };
        let mut wider = self.pane.camera.clone();
        wider.make_room_for(bounds);
        let last_camera = self.images.main.as_ref().map(|image| &image.camera);
        let has_zoomed_in = last_camera.is_some_and(|last| self.pane.camera.is_closer_than(last));
        if has_zoomed_in && wider != self.pane.camera {
            return false;
        }
        self.pane.camera = wider;
        true
    }

    /// Tells the worker what to draw, and takes its newest frame. `minimap` is the minimap's camera.
    pub fn take_frame(
        &mut self,
        context: &Context,
        worker: &mut Worker,
        preferences: &Preferences,
        minimap: Option<Camera>,
    ) {
        let wanted = ViewSettings {
            camera: self.pane.camera_to_draw(),
            minimap,
            palette: preferences.palette(),
            colouring: preferences.colouring,
            exposure: exposure(&worker.state, preferences),
            grid_lines: preferences.is_on(ViewOption::Grid),
            steady_background: preferences.is_on(ViewOption::Steady),
            follows: preferences.is_on(ViewOption::Follow),
            neighbour_counts: preferences.is_on(ViewOption::NeighbourCounts)
                && self.can_show_neighbour_counts(),
        };
        let Some(frame) = worker.frame(&wanted) else { return };
        if wanted.follows && frame.view.follows {
            // The worker has centred the frame on the pattern. The pane's own zoom may be newer.
            let drawn = &frame.view.camera;
            self.pane.camera.centre_on(drawn.exact_cell_at(drawn.middle()));
        }
        // The minimap has been laid out already, so its first image needs another frame to be seen.
        if frame.minimap.is_some() && self.images.minimap.is_none() {
            context.request_repaint();
        }
        self.images.update(context, frame);
    }

    /// Paints the newest image. Until there is one, it says what the worker is busy with.
    pub fn paint(
        &self,
        ui: &Ui,
        area: egui::Rect,
        rule: Rule,
        preferences: &Preferences,
        activity: Option<WorkerActivity>,
    ) {
        let painter = ui.painter_at(area);
        let theme = preferences.palette();
        let palette = theme.for_rule(rule);
        let image = self.images.main.as_ref();
        // An image from another camera may not cover the pane.
        if image.is_none_or(|image| image.camera != self.pane.camera) {
            painter.rect_filled(area, 0.0, colour(palette.dead));
        }
        let Some(image) = image else {
            let text = activity.unwrap_or(WorkerActivity::Loading).label();
            let font = FontId::proportional(18.0);
            painter.text(
                area.center(),
                Align2::CENTER_CENTER,
                text,
                font,
                ui.visuals().text_color(),
            );
            return;
        };
        // Just after zooming in to hexagons, the image is still an earlier one, of squares.
        if self.pane.shows_hexagons() && image.camera.pixels_a_cell() == 1.0 {
            let lines = colour(palette.dead).lerp_to_gamma(colour(palette.lines), 0.45);
            image.paint_hexagons(
                &painter,
                &self.pane,
                preferences.is_on(ViewOption::Grid).then_some(lines),
            );
        } else {
            image.paint(&painter, &self.pane);
        }
        for &count in &self.images.neighbour_counts {
            let cell = self.pane.area_of_cell(count.at);
            neighbour_counts::paint(&painter, cell, count, &theme, self.images.inverted);
        }
    }
}

/// The cells that the view of an empty world is fitted to. At first it is close enough to draw in.
fn view_of_nothing(space: Space, reason: FitReason) -> Rect {
    let whole = space.default_view();
    match reason {
        FitReason::FirstLook => whole.intersection(Space::Plane.default_view()).unwrap_or(whole),
        FitReason::Asked => whole,
    }
}
