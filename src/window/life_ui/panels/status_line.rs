//! The last line of the window: the generation, the population, the speed, and what the world is.

use egui::{Align, Color32, CursorIcon, Label, Layout, RichText, Sense, Ui};

use crate::Count;
use crate::view::camera::Camera;
use crate::window::actions::Action;
use crate::window::life_ui::intent::Intent;
use crate::window::pane::Pane;
use crate::window::worker::{SessionState, WorkerActivity};

/// With fewer pixels a cell than this, the scale is given as a power of two.
const SMALLEST_PLAIN_SCALE: f64 = 1e-5;

pub struct StatusLine<'a> {
    pub state: &'a SessionState,
    /// The view's pane, for the scale and the cell under the pointer.
    pub pane: &'a Pane,
    /// The label of the background task that is under way.
    pub task: Option<&'a str>,
    /// What the worker has been held up by for a noticeable time.
    pub slow_activity: Option<WorkerActivity>,
    /// The colour for a task or an activity.
    pub accent: Color32,
}

impl StatusLine<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        let state = self.state;
        let population = state.population_series.latest.as_ref().map(|latest| &latest.population);
        show_count(ui, "Generation", Some(&state.generation));
        show_count(ui, "Population", population);
        match self.busy_label() {
            Some(label) => ui.colored_label(self.accent, label),
            None => ui.label(state.describe_rate()),
        };
        ui.separator();
        ui.label(describe_scale(&self.pane.camera));
        let pointed = self.pane.pointer.map(|pixel| self.pane.cell_at(pixel));
        if let Some(at) = pointed.and_then(|at| state.world.space.cell_at(at)) {
            ui.separator();
            ui.label(format!("Cell {at}"));
            if let Some(cell) = state.pointed.filter(|cell| cell.at == at) {
                ui.label(format!("state {}", state.world.rule.state_label(cell.state)));
            }
        }
        if let Some(selection) = state.selection {
            ui.separator();
            ui.label(format!("Selected {}x{}", selection.width, selection.height));
        }
        self.show_world(ui)
    }

    /// What the user is waiting for, if anything.
    fn busy_label(&self) -> Option<String> {
        if let (None, Some(percentage)) = (self.task, self.state.stride_percentage) {
            return Some(format!("{} {percentage}%", WorkerActivity::Stepping.label()));
        }
        let is_a_long_rewind = self.state.is_seeking && self.state.is_behind;
        let activity = self.slow_activity.or(is_a_long_rewind.then_some(WorkerActivity::Rewinding));
        self.task.or(activity.map(WorkerActivity::label)).map(String::from)
    }

    /// The grid, the rule, the seed and the engine, at the right. A click on them opens their form.
    fn show_world(&self, ui: &mut Ui) -> Option<Intent> {
        let SessionState { world, seed, engine, .. } = self.state;
        let mut facts = vec![world.space.to_string(), world.rule.to_string()];
        if let Some(seed) = seed {
            facts.push(format!("seed {seed}"));
        }
        if !engine.is_empty() {
            facts.push(engine.clone());
        }
        let text = RichText::new(facts.join("  ·  ")).weak();
        let label = Label::new(text).truncate().sense(Sense::click());
        let response = ui
            .with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(label))
            .inner
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text("Change the rule, size or edges");
        response.clicked().then_some(Intent::Perform(Action::ChangeWorld))
    }
}

/// A count that may not be known yet. If it has more than 64 bits, its tooltip gives all its digits.
fn show_count(ui: &mut Ui, name: &str, count: Option<&Count>) {
    let label = ui.label(format!("{name} {}", count.map_or("…".into(), Count::brief)));
    if let Some(huge) = count.filter(|count| count.to_u64().is_none()) {
        label.on_hover_text(huge.to_string());
    }
    ui.separator();
}

/// The ratio of cells to pixels, as Golly gives it.
fn describe_scale(camera: &Camera) -> String {
    // A ratio below 10 keeps one decimal.
    let rounded =
        |ratio: f64| if ratio < 10.0 { (10.0 * ratio).round() / 10.0 } else { ratio.round() };
    match camera.pixels_a_cell() {
        pixels @ 1.0.. => format!("Scale 1:{}", rounded(pixels)),
        pixels @ SMALLEST_PLAIN_SCALE.. => format!("Scale {}:1", rounded(pixels.recip())),
        _ => format!("Scale 2^{}:1", camera.level()),
    }
}
