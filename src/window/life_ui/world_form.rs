//! The form for a new world, or for another rule or grid for the present one. Each error is shown
//! beneath its field.

use std::path::Path;

use egui::{ComboBox, Grid, Label, RichText, Slider, TextEdit, Ui};

use super::widgets::{error_text, focus_first};
use crate::Result;
use crate::engine::{EngineSelector, WorldSpec};
use crate::grid::{Edges, Fill, Rect, Soup, Space};
use crate::rule::{self, BUILT_IN, GivenRule, NAMED, Rule, RuleFinder, RuleText};
use crate::simulation::Setup;
use crate::simulation::fields::Field;
use crate::util::format;

/// What a new world begins with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Empty,
    Occupancy,
    Count,
}

pub struct WorldForm {
    /// The world that it describes, if every field is valid.
    pub chosen: Option<(Setup, WorldSpec)>,
    /// `None` for the present world's cells.
    contents: Option<Contents>,
    size: String,
    percent: f64,
    count: String,
    seed: String,
    rule: String,
    /// The rule of the world that is open, whose file may be nowhere else.
    known_rule: Rule,
    edges: Edges,
    max_age: String,
}

impl WorldForm {
    pub fn for_a_new_world(like: WorldSpec) -> Self {
        Self { contents: Some(Contents::Occupancy), ..Self::for_changing(like, None) }
    }

    /// For a world on the plane, it suggests a grid that has room for cells with these bounds.
    pub fn for_changing(WorldSpec { space, rule }: WorldSpec, bounds: Option<Rect>) -> Self {
        let side = bounds
            .into_iter()
            .flat_map(Rect::centred_hull)
            .fold(128, u64::max)
            .next_power_of_two()
            .saturating_mul(2);
        let grid = rule::Grid::of_unusual(space);
        Self {
            chosen: None,
            contents: None,
            size: space.grid().map_or(side.min(65536).to_string(), |grid| grid.size.to_string()),
            percent: 100.0 * Fill::DEFAULT_DENSITY,
            count: "1000".into(),
            seed: String::new(),
            rule: RuleText { rule, grid }.to_string(),
            known_rule: rule,
            edges: space.edges(),
            max_age: rule.max_age().map(|age| age.to_string()).unwrap_or_default(),
        }
    }

    /// Puts a rule file in the rule's field. A suffix that is there stays.
    pub fn with_rule_file(self, path: &Path) -> Self {
        let suffix = self.rule.find(':').map_or("", |at| &self.rule[at..]);
        Self { rule: format!("{}{suffix}", path.display()), ..self }
    }

    pub fn is_for_a_new_world(&self) -> bool {
        self.contents.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, selector: &EngineSelector) {
        ui.set_width(460.0);
        let mut setup = Setup::new();
        let grid = Grid::new("world").num_columns(2).spacing([16.0, 8.0]);
        let is_valid = grid.show(ui, |ui| {
            // With `&&`, the rows after an invalid one would not be shown.
            self.rule(ui, &mut setup)
                & self.size(ui, &mut setup)
                & self.edges_and_age(ui, &mut setup)
                & self.fill(ui, &mut setup)
        });
        let is_a_soup = setup.fill.is_some();
        if !is_a_soup {
            setup = setup.pattern_text(".");
        }
        self.chosen = None;
        if !is_valid.inner {
            return;
        }
        let checked = setup
            .start()
            .and_then(|start| Ok((start.world(), selector.memory_needed(start.world())?)));
        match checked {
            Ok((world, bytes)) => {
                ui.weak(match (world.space, is_a_soup) {
                    (Space::Plane, true) => {
                        "The size is that of the soup, on the unbounded plane.".into()
                    }
                    (Space::Plane, false) => {
                        "The plane takes memory only where it has cells.".into()
                    }
                    (Space::Strip(_), _) => {
                        format!("The rule's suffix makes it an unbounded {}.", world.space)
                    }
                    (Space::Grid(_), _) => format!("It needs {} of memory.", format::bytes(bytes)),
                });
                self.chosen = Some((setup, world));
            }
            Err(error) => show_error(ui, error),
        }
    }

    fn size(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let suffix = setup.rule.as_ref().and_then(GivenRule::grid);
        let has_an_unbounded_side = suffix.is_some_and(|grid| grid.sides.contains(&None));
        let has_no_size = match self.edges {
            Edges::None => matches!(self.contents, None | Some(Contents::Empty)),
            edges => has_an_unbounded_side && !edges.is_twisted(),
        };
        if has_no_size {
            return true;
        }
        row(
            ui,
            ["Size", "4096, or 300x200"],
            &mut self.size,
            |_| {},
            |text| setup.set(Field::Size, text),
        )
    }

    /// When the rule is given a suffix such as `:T300,200`, the size and the edges change to those.
    fn rule(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let (before, mut preset) = (self.rule.clone(), None);
        let is_valid = row(
            ui,
            ["Rule", "B3/S23"],
            &mut self.rule,
            |ui| preset = presets(ui),
            |text| {
                setup.set(Field::Rule, text)?;
                setup.settle_rule(&RuleFinder::usual().knowing(self.known_rule)).map(drop)
            },
        );
        if let Some(grid) =
            setup.rule.as_ref().and_then(GivenRule::grid).filter(|_| self.rule != before)
        {
            self.edges = grid.edges;
            if let Ok(start) = (Setup { rule: setup.rule.clone(), ..Setup::new() }).start()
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

    fn edges_and_age(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        ui.label("Edges");
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.edges, Edges::Torus, "wrap around");
            ui.radio_value(&mut self.edges, Edges::Dead, "are dead");
            ui.radio_value(&mut self.edges, Edges::None, "none: the plane");
            let twisted = ComboBox::from_id_salt("twisted")
                .width(0.0)
                .selected_text(if self.edges.is_twisted() { "twisted" } else { "more" });
            twisted.show_ui(ui, |ui| {
                for (edges, name) in [
                    (Edges::Klein, "Klein bottle"),
                    (Edges::CrossSurface, "cross-surface"),
                    (Edges::Sphere, "sphere"),
                ] {
                    ui.selectable_value(&mut self.edges, edges, name);
                }
            });
        });
        ui.end_row();
        setup.edges = Some(self.edges);
        row(
            ui,
            ["Maximum age", "no limit"],
            &mut self.max_age,
            |_| {},
            |text| {
                setup.set(Field::MaxAge, text)?;
                setup
                    .settle_rule(&RuleFinder::default())
                    .unwrap_or_default()
                    .with_max_age(setup.max_age)
                    .map(drop)
            },
        )
    }

    fn fill(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let Some(contents) = &mut self.contents else { return true };
        ui.label("Cells");
        ui.horizontal(|ui| {
            ui.radio_value(contents, Contents::Empty, "Empty");
            ui.radio_value(contents, Contents::Occupancy, "by occupancy");
            ui.radio_value(contents, Contents::Count, "by number of cells");
        });
        ui.end_row();
        let is_valid = match contents {
            Contents::Empty => return true,
            Contents::Occupancy => {
                let label = ui.label("Occupancy");
                ui.add(Slider::new(&mut self.percent, 0.0..=100.0).suffix("%").max_decimals(3))
                    .labelled_by(label.id);
                ui.end_row();
                setup.fill = Some(Fill::Density(self.percent / 100.0));
                true
            }
            Contents::Count => row(
                ui,
                ["Number", "0"],
                &mut self.count,
                |_| {},
                |text| {
                    setup.fill = Some(Fill::Cells(0));
                    setup.set(Field::Cells, text)?;
                    setup
                        .size
                        .zip(setup.fill)
                        .map_or(Ok(()), |(size, fill)| Soup::check(size, fill))
                },
            ),
        };
        is_valid
            & row(
                ui,
                ["Seed", "random"],
                &mut self.seed,
                |_| {},
                |text| setup.set(Field::Seed, text),
            )
    }
}

/// A labelled field with something beside it, and any error beneath it. Says whether it is valid.
fn row(
    ui: &mut Ui,
    [name, hint]: [&str; 2],
    text: &mut String,
    beside: impl FnOnce(&mut Ui),
    read: impl FnOnce(&str) -> Result<()>,
) -> bool {
    let label = ui.label(name);
    ui.horizontal(|ui| {
        let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(190.0));
        focus_first(ui, &field.labelled_by(label.id));
        beside(ui);
    });
    ui.end_row();
    let Err(error) = read(text) else { return true };
    ui.label("");
    show_error(ui, error);
    ui.end_row();
    false
}

fn show_error(ui: &mut Ui, error: crate::Error) {
    ui.add(Label::new(RichText::new(error_text(error)).color(ui.visuals().error_fg_color)).wrap());
}

fn presets(ui: &mut Ui) -> Option<&'static str> {
    let mut rules = NAMED.to_vec();
    rules.dedup_by_key(|&mut (_, spelling)| spelling);
    rules.extend(BUILT_IN.iter().map(|&(name, _)| (name, name)));
    let list = ComboBox::from_id_salt("presets").selected_text("Presets").show_ui(ui, |ui| {
        rules.into_iter().filter(|(name, _)| ui.selectable_label(false, *name).clicked()).last()
    });
    list.inner.flatten().map(|(_, spelling)| spelling)
}
