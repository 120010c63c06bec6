//! The map of the whole world, in a corner of the view. It appears when some of the world is out of sight.

use egui::{Area, Context, Painter, Sense, Stroke, StrokeKind, Vec2, vec2};

use crate::grid::BigRect;
use crate::grid::quadtree::Squares;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::window::actions::ViewOption;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::view::{WorldImage, WorldView};
use crate::window::life_ui::widgets::VIEW_MARGIN;
use crate::window::pane::Pane;
use crate::window::preferences::Preferences;
use crate::window::theme::colour;
use crate::window::worker::SessionState;

/// The map's longer side, and the least that its shorter side can be, in points.
const SIDE: f32 = 150.0;
const MIN_SIDE: f32 = 16.0;
/// The least side of the frame that marks the view, in points.
const MIN_FRAME: f32 = 6.0;
/// On the plane, the map's edges move in steps of about one part in 2^`STEP_BITS` of the pattern's size.
/// So they do not move with every generation.
const STEP_BITS: u32 = 4;

#[derive(Default)]
pub struct Minimap {
    /// `None` while no map is wanted.
    pane: Option<Pane>,
}

impl Minimap {
    /// The camera that the worker is to draw the map for.
    pub fn camera(&self) -> Option<Camera> {
        self.pane.as_ref().map(|pane| pane.camera.clone())
    }

    /// Floats over the view, which covers `view_area`. A click or a drag moves the view.
    pub fn show(
        &mut self,
        context: &Context,
        view_area: egui::Rect,
        view: &WorldView,
        state: &SessionState,
        preferences: &Preferences,
    ) -> Option<Intent> {
        self.pane = None;
        let has_room = view_area.size().min_elem() > 2.0 * SIDE;
        if !preferences.is_on(ViewOption::Minimap) || !has_room || view.images.main.is_none() {
            return None;
        }
        let cells = mapped_cells(state, &view.pane.camera, preferences.is_on(ViewOption::Follow))?;
        let area = map_area(view_area, state);
        let pane = self.pane.insert(Pane::new(state.world.space));
        pane.set_area(area, context);
        pane.camera.fill(cells);

        // Nothing is shown until the worker has drawn the first image.
        let image = view.images.minimap.as_ref()?;
        let layer = Area::new(egui::Id::unique("minimap"))
            .fixed_pos(area.min)
            .constrain(false)
            .fade_in(false);
        let shown = layer.show(context, |ui| {
            let response = ui.allocate_rect(area, Sense::click_and_drag());
            response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, "Map of the world")
            });
            paint(
                &ui.painter_at(area),
                area,
                pane,
                image,
                &view.pane.camera,
                &preferences.palette(),
            );
            response.interact_pointer_pos()
        });
        let pressed = area.clamp(shown.inner?);
        Some(Intent::CentreOn(pane.camera.exact_cell_at(pane.pixel_at(pressed))))
    }
}

/// The cells that the map is to show: a grid, or a pattern's surroundings. `None` if the view's camera
/// sees them all, or `follows` the pattern.
fn mapped_cells(state: &SessionState, camera: &Camera, follows: bool) -> Option<BigRect> {
    if let Some(grid) = state.world.grid() {
        let whole = grid.size.rect();
        let seen = camera.seen();
        return (seen.width < whole.width || seen.height < whole.height).then(|| whole.into());
    }
    let bounds = state.population_series.bounds.as_ref()?;
    if follows || camera.exactly_seen().contains(bounds) {
        return None;
    }
    let level = (bounds.longer_side().bits() as u32).saturating_sub(STEP_BITS);
    Some(Squares::over(bounds, level).grown().rect())
}

/// The map's place, at the bottom right of the view. It has a grid's proportions, or else is square.
fn map_area(view_area: egui::Rect, state: &SessionState) -> egui::Rect {
    let proportions = match state.world.grid() {
        Some(grid) => vec2(grid.size.width() as f32, grid.size.height() as f32),
        None => Vec2::splat(1.0),
    };
    let size = (proportions * SIDE / proportions.max_elem()).max(Vec2::splat(MIN_SIDE));
    let corner = view_area.max - Vec2::splat(VIEW_MARGIN);
    egui::Rect::from_two_pos(corner, corner - size)
}

/// Paints the map, with a frame around what the view's camera sees.
fn paint(
    painter: &Painter,
    area: egui::Rect,
    pane: &Pane,
    image: &WorldImage,
    view_camera: &Camera,
    palette: &Palette,
) {
    painter.rect_filled(area, 0.0, colour(palette.dead));
    image.paint(painter, pane);
    let seen = pane.area_of(view_camera.exactly_seen());
    let frame =
        egui::Rect::from_center_size(seen.center(), seen.size().max(Vec2::splat(MIN_FRAME)));
    // A thin line on a thick line of the opposite colour stands out against any cells.
    painter.rect_stroke(frame, 0.0, Stroke::new(4.0, colour(palette.dead)), StrokeKind::Middle);
    painter.rect_stroke(frame, 0.0, Stroke::new(1.5, colour(palette.alive)), StrokeKind::Middle);
    painter.rect_stroke(area, 0.0, Stroke::new(1.5, colour(palette.lines)), StrokeKind::Inside);
}
