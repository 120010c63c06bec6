//! The form for a new world, or for another rule or grid for the world that is shown.
//!
//! Each frame, the rows are read from top to bottom into a fresh [`Setup`], as the flags are. An error
//! is shown beneath its field.

use std::path::Path;

use egui::{ComboBox, Grid, Label, RichText, Slider, TextEdit, Ui};

use super::parts::{ButtonRow, focus_if_first, scrolling_past};
use crate::engine::{EngineSelector, WorldSpec};
use crate::grid::{Edges, Fill, Rect, Soup, Space};
use crate::rule::{self, BUILT_IN, GivenRule, NAMED, Rule, RuleAccess, RuleFinder, RuleText};
use crate::simulation::Setup;
use crate::simulation::fields::Field;
use crate::util::format;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::error_text;
use crate::window::worker::{SessionCommand, SessionState};
use crate::{Error, Result};

/// The least and the greatest side of the grid that is suggested for a world on the plane.
const MIN_SUGGESTED_SIDE: u64 = 256;
const MAX_SUGGESTED_SIDE: u64 = 65_536;
/// The height that the fields leave for the margins, the title and the buttons, in points.
const AROUND_THE_FIELDS: f32 = 140.0;

/// What a new world begins with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstCells {
    Empty,
    /// A soup in which a percentage of the cells are alive.
    Occupancy,
    /// A soup with an exact number of live cells.
    Count,
}

/// The fields, as they are typed.
pub struct WorldForm {
    /// `None` if the form changes the world that is shown, which keeps its cells.
    first_cells: Option<FirstCells>,
    rule: String,
    /// The rule of the world that is shown. If it is a table, its file may no longer be anywhere else.
    known_rule: Rule,
    size: String,
    edges: Edges,
    max_age: String,
    percent_alive: f64,
    live_cells: String,
    seed: String,
}

impl WorldForm {
    /// The form for a world with the rule and the grid of `like`. It begins as a soup, except under a
    /// rule whose states each mean something of their own.
    pub fn for_a_new_world(like: WorldSpec) -> Self {
        let is_for_building = like.rule.is_state_rule();
        let first_cells = if is_for_building { FirstCells::Empty } else { FirstCells::Occupancy };
        Self { first_cells: Some(first_cells), ..Self::filled_in(like, None) }
    }

    /// The form that gives a world another rule or grid.
    pub fn for_changing(state: &SessionState) -> Self {
        let bounds = state.population_series.bounds.as_ref();
        Self::filled_in(state.world, bounds.and_then(|bounds| bounds.near()))
    }

    /// For a world that has no size, it suggests a grid with room for cells within `bounds`.
    fn filled_in(WorldSpec { space, rule }: WorldSpec, bounds: Option<Rect>) -> Self {
        Self {
            first_cells: None,
            rule: RuleText { rule, grid: rule::Grid::of_unusual(space) }.to_string(),
            known_rule: rule,
            size: match space.grid() {
                Some(grid) => grid.size.to_string(),
                None => suggested_side(bounds).to_string(),
            },
            edges: space.edges(),
            max_age: rule.max_age().map(|age| age.to_string()).unwrap_or_default(),
            percent_alive: 100.0 * Fill::DEFAULT_DENSITY,
            live_cells: "1000".into(),
            seed: String::new(),
        }
    }

    /// Puts a rule file in the rule's field. A grid's suffix that is already there stays.
    pub fn with_rule_file(self, path: &Path) -> Self {
        let suffix = self.rule.find(':').map_or("", |at| &self.rule[at..]);
        Self { rule: format!("{}{suffix}", path.display()), ..self }
    }

    fn is_for_a_new_world(&self) -> bool {
        self.first_cells.is_some()
    }

    pub fn title(&self) -> &'static str {
        if self.is_for_a_new_world() { "New world" } else { "Rule, size and edges" }
    }

    /// `selector` says whether an engine can hold the world, and in how much memory. `rule_access` says
    /// where a rule that is named may be found.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        selector: &EngineSelector,
        rule_access: &RuleAccess,
    ) -> Option<Intent> {
        let height = (ui.ctx().content_rect().height() - AROUND_THE_FIELDS).max(60.0);
        let intent =
            scrolling_past(height).show(ui, |ui| self.show_fields(ui, selector, rule_access)).inner;
        let label = if self.is_for_a_new_world() { "Create" } else { "Change" };
        ButtonRow::new(label, intent).show(ui)
    }

    /// Returns what the form would ask for, if it describes a world that can be made.
    fn show_fields(
        &mut self,
        ui: &mut Ui,
        selector: &EngineSelector,
        rule_access: &RuleAccess,
    ) -> Option<Intent> {
        ui.set_width(460.0);
        let mut setup = Setup { rule_access: rule_access.clone(), ..Setup::new() };
        let mut is_valid = true;
        Grid::new("world").num_columns(2).spacing([16.0, 8.0]).show(ui, |ui| {
            is_valid &= self.rule_row(ui, &mut setup);
            is_valid &= self.size_row(ui, &mut setup);
            self.edges_row(ui, &mut setup);
            is_valid &= self.max_age_row(ui, &mut setup);
            is_valid &= self.cells_rows(ui, &mut setup);
        });
        if !is_valid {
            return None;
        }
        let is_a_soup = setup.fill.is_some();
        if !is_a_soup {
            // A setup with no pattern would give a soup, so it gets one dead cell.
            setup = setup.pattern_text(".");
        }
        let (world, bytes) = match world_and_memory(&setup, selector) {
            Ok(checked) => checked,
            Err(error) => {
                show_error(ui, error);
                return None;
            }
        };
        ui.weak(match world.space {
            Space::Plane if is_a_soup => {
                "The size is that of the soup, on the unbounded plane.".into()
            }
            Space::Plane => "The plane takes memory only where it has cells.".into(),
            Space::Strip(_) => format!("The rule's suffix makes it an unbounded {}.", world.space),
            Space::Grid(_) => format!("It needs {} of memory.", format::bytes(bytes)),
        });
        Some(if self.is_for_a_new_world() {
            Intent::Create(setup.into())
        } else {
            Intent::Send(SessionCommand::ChangeWorld(world))
        })
    }

    // Each of these shows its rows, and puts their values in the setup. Those that return a `bool` say
    // whether the values are valid.

    /// When the rule is given a suffix such as `:T300,200`, the size and the edges change to match.
    fn rule_row(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let before = self.rule.clone();
        let preset = field_row_with(ui, "Rule", "B3/S23", &mut self.rule, choose_preset);
        let finder = setup.finder().knowing(self.known_rule);
        let read = setup.set(Field::Rule, &self.rule).and_then(|()| setup.settle_rule(&finder));
        let is_valid = error_row(ui, read);

        let suffix = setup.rule.as_ref().and_then(GivenRule::grid);
        if let Some(suffix) = suffix.filter(|_| self.rule != before) {
            self.edges = suffix.edges;
            let rule_alone = Setup {
                rule: setup.rule.clone(),
                rule_access: setup.rule_access.clone(),
                ..Setup::new()
            };
            if let Ok(start) = rule_alone.start()
                && let Some(grid) = start.world().grid()
            {
                self.size = grid.size.to_string();
            }
        }
        if let Some(preset) = preset {
            self.rule = preset.into();
        }
        is_valid
    }

    /// The row is left out for a world that has no size.
    fn size_row(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let suffix = setup.rule.as_ref().and_then(GivenRule::grid);
        let has_an_unbounded_side = suffix.is_some_and(|grid| grid.sides.contains(&None));
        let has_no_size = match self.edges {
            // On the plane, only a soup has a size.
            Edges::None => matches!(self.first_cells, None | Some(FirstCells::Empty)),
            edges => has_an_unbounded_side && !edges.is_twisted(),
        };
        if has_no_size {
            return true;
        }
        field_row(ui, "Size", "4096, or 300x200", &mut self.size);
        error_row(ui, setup.set(Field::Size, &self.size))
    }

    fn edges_row(&mut self, ui: &mut Ui, setup: &mut Setup) {
        ui.label("Edges");
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.edges, Edges::Torus, "wrap around");
            ui.radio_value(&mut self.edges, Edges::Dead, "are dead");
            ui.radio_value(&mut self.edges, Edges::None, "none: the plane");
            let label = if self.edges.is_twisted() { "twisted" } else { "more" };
            ComboBox::from_id_salt("twisted").width(0.0).selected_text(label).show_ui(ui, |ui| {
                ui.selectable_value(&mut self.edges, Edges::Klein, "Klein bottle");
                ui.selectable_value(&mut self.edges, Edges::CrossSurface, "cross-surface");
                ui.selectable_value(&mut self.edges, Edges::Sphere, "sphere");
            });
        });
        ui.end_row();
        setup.edges = Some(self.edges);
    }

    fn max_age_row(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        field_row(ui, "Maximum age", "no limit", &mut self.max_age);
        let read = setup.set(Field::MaxAge, &self.max_age).and_then(|()| {
            // An error in the rule itself has been shown in the rule's row.
            let rule = setup.settle_rule(&RuleFinder::default()).unwrap_or_default();
            rule.with_max_age(setup.max_age)
        });
        error_row(ui, read)
    }

    /// Only a new world has these rows.
    fn cells_rows(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let Some(first_cells) = &mut self.first_cells else { return true };
        ui.label("Cells");
        ui.horizontal(|ui| {
            ui.radio_value(first_cells, FirstCells::Empty, "Empty");
            ui.radio_value(first_cells, FirstCells::Occupancy, "by occupancy");
            ui.radio_value(first_cells, FirstCells::Count, "by number of cells");
        });
        ui.end_row();
        let mut is_valid = true;
        match first_cells {
            FirstCells::Empty => return true,
            FirstCells::Occupancy => self.occupancy_row(ui, setup),
            FirstCells::Count => is_valid = self.live_cells_row(ui, setup),
        }
        field_row(ui, "Seed", "random", &mut self.seed);
        is_valid &= error_row(ui, setup.set(Field::Seed, &self.seed));
        is_valid
    }

    fn occupancy_row(&mut self, ui: &mut Ui, setup: &mut Setup) {
        let label = ui.label("Occupancy");
        let slider = Slider::new(&mut self.percent_alive, 0.0..=100.0).suffix("%").max_decimals(3);
        ui.add(slider).labelled_by(label.id);
        ui.end_row();
        setup.fill = Some(Fill::Density(self.percent_alive / 100.0));
    }

    fn live_cells_row(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        field_row(ui, "Number", "0", &mut self.live_cells);
        // This stands if the field is empty.
        setup.fill = Some(Fill::Cells(0));
        let read = setup.set(Field::Cells, &self.live_cells).and_then(|()| {
            match (setup.size, setup.fill) {
                (Some(size), Some(fill)) => Soup::check(size, fill),
                _ => Ok(()),
            }
        });
        error_row(ui, read)
    }
}

/// A power of two that is at least twice the side of the least grid that holds these bounds.
fn suggested_side(bounds: Option<Rect>) -> u64 {
    let [width, height] = bounds.map_or([0, 0], Rect::centred_hull);
    let side = width.max(height).next_power_of_two().saturating_mul(2);
    side.clamp(MIN_SUGGESTED_SIDE, MAX_SUGGESTED_SIDE)
}

/// The world that a setup describes, and the bytes of memory that it needs.
fn world_and_memory(setup: &Setup, selector: &EngineSelector) -> Result<(WorldSpec, u64)> {
    let world = setup.start()?.world();
    Ok((world, selector.memory_needed(world)?))
}

/// A row with a label and a text field.
fn field_row(ui: &mut Ui, label: &str, hint: &str, text: &mut String) {
    field_row_with(ui, label, hint, text, |_| {});
}

/// A row with a label, a text field, and something beside the field.
fn field_row_with<T>(
    ui: &mut Ui,
    label: &str,
    hint: &str,
    text: &mut String,
    beside: impl FnOnce(&mut Ui) -> T,
) -> T {
    let label = ui.label(label);
    let row = ui.horizontal(|ui| {
        let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(190.0));
        focus_if_first(ui, &field.labelled_by(label.id));
        beside(ui)
    });
    ui.end_row();
    row.inner
}

/// Adds a row with the error from reading the field above, if there is one. Says whether that field is
/// valid.
fn error_row<T>(ui: &mut Ui, read: Result<T>) -> bool {
    let Err(error) = read else { return true };
    ui.label("");
    show_error(ui, error);
    ui.end_row();
    false
}

fn show_error(ui: &mut Ui, error: Error) {
    ui.add(Label::new(RichText::new(error_text(error)).color(ui.visuals().error_fg_color)).wrap());
}

/// Shows a list of well-known rules, and returns the spelling of the rule that was clicked.
fn choose_preset(ui: &mut Ui) -> Option<&'static str> {
    let mut rules = NAMED.to_vec();
    // A rule that has several names is listed under its first.
    rules.dedup_by_key(|&mut (_, spelling)| spelling);
    rules.extend(BUILT_IN.iter().map(|&(name, _)| (name, name)));
    let mut chosen = None;
    ComboBox::from_id_salt("presets").selected_text("Presets").show_ui(ui, |ui| {
        for (name, spelling) in rules {
            if ui.selectable_label(false, name).clicked() {
                chosen = Some(spelling);
            }
        }
    });
    chosen
}
