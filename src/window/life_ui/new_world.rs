//! The form for a new world. Each fault is shown beside its field.

use egui::{ComboBox, Grid, Label, RichText, Slider, TextEdit, Ui};

use super::widgets::{error_text, focus_first};
use crate::Result;
use crate::engine::{EngineSelector, WorldSpec};
use crate::grid::{Edges, Fill, Size, Soup, Topology};
use crate::rule::{self, BUILT_IN, GivenRule, NAMED, Rule, RuleFinder, RuleText};
use crate::simulation::Setup;
use crate::simulation::fields::Field;
use crate::util::format;

pub struct NewWorldForm {
    size: String,
    percent: f64,
    /// The number of cells, where that is given in place of the occupancy.
    count: Option<String>,
    seed: String,
    rule: String,
    /// The rule of the world that is open, whose file may be nowhere else.
    known_rule: Rule,
    edges: Edges,
    max_age: String,
}

impl NewWorldForm {
    pub fn like(WorldSpec { size, edges, twist, rule }: WorldSpec) -> Self {
        let grid = edges.is_twisted().then(|| rule::Grid::of(Topology { size, edges, twist }));
        Self {
            size: if size == Size::PLANE { "256".into() } else { size.to_string() },
            percent: 100.0 * Fill::DEFAULT_DENSITY,
            count: None,
            seed: String::new(),
            rule: RuleText { rule, grid, ..RuleText::default() }.to_string(),
            known_rule: rule,
            edges,
            max_age: rule.max_age().map(|age| age.to_string()).unwrap_or_default(),
        }
    }

    /// Shows the form, and gives the world that it describes if every field is sound.
    pub fn show(&mut self, ui: &mut Ui, selector: &EngineSelector) -> Option<Setup> {
        ui.set_width(440.0);
        let mut setup = Setup::new().all_states(true);
        let grid = Grid::new("new world").num_columns(2).spacing([16.0, 8.0]);
        let sound = grid.show(ui, |ui| {
            [
                row(
                    ui,
                    ["Size", "4096, or 300x200"],
                    &mut self.size,
                    |_| {},
                    |text| setup.set(Field::Size, text),
                ),
                self.fill(ui, &mut setup),
                row(
                    ui,
                    ["Seed", "random"],
                    &mut self.seed,
                    |_| {},
                    |text| setup.set(Field::Seed, text),
                ),
                self.rule(ui, &mut setup),
                self.edges_and_age(ui, &mut setup),
            ]
        });
        if sound.inner.contains(&false) {
            return None;
        }
        match setup.start().and_then(|start| selector.memory_needed(start.world)) {
            Ok(_) if setup.edges == Some(Edges::None) => {
                ui.label(
                    RichText::new("The size is that of the soup, on the unbounded plane.").weak(),
                );
                Some(setup)
            }
            Ok(bytes) => {
                ui.label(
                    RichText::new(format!("It needs {} of memory.", format::bytes(bytes))).weak(),
                );
                Some(setup)
            }
            Err(error) => {
                fault(ui, error);
                None
            }
        }
    }

    /// When the rule is given a suffix such as `:T300,200`, the size and the edges change to those.
    fn rule(&mut self, ui: &mut Ui, setup: &mut Setup) -> bool {
        let (before, mut preset) = (self.rule.clone(), None);
        let is_sound = row(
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
                && !start.world.is_plane()
            {
                (self.size, setup.size) = (start.world.size.to_string(), Some(start.world.size));
            }
        }
        self.rule = preset.map_or(self.rule.clone(), String::from);
        is_sound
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
        ui.label("Fill");
        ui.horizontal(|ui| {
            if ui.radio(self.count.is_none(), "by occupancy").clicked() {
                self.count = None;
            }
            if ui.radio(self.count.is_some(), "by number of cells").clicked() {
                self.count.get_or_insert("1000".into());
            }
        });
        ui.end_row();
        let Some(count) = &mut self.count else {
            let label = ui.label("Occupancy");
            ui.add(Slider::new(&mut self.percent, 0.0..=100.0).suffix("%").max_decimals(3))
                .labelled_by(label.id);
            ui.end_row();
            setup.fill = Some(Fill::Density(self.percent / 100.0));
            return true;
        };
        setup.fill = Some(Fill::Cells(0));
        row(
            ui,
            ["Cells", "0"],
            count,
            |_| {},
            |text| {
                setup.set(Field::Cells, text)?;
                setup.size.zip(setup.fill).map_or(Ok(()), |(size, fill)| Soup::check(size, fill))
            },
        )
    }
}

/// A labelled field with something beside it, and any fault beneath it. Says whether it is sound.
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
    fault(ui, error);
    ui.end_row();
    false
}

fn fault(ui: &mut Ui, error: crate::Error) {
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
