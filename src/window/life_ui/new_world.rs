//! The form for a new world. Each fault is shown beside its field.

use egui::{ComboBox, Grid, Label, RichText, Slider, TextEdit, Ui};

use super::dialogs::focus_first;
use crate::Result;
use crate::grid::{Edges, Fill, Size, Soup};
use crate::rule::{NAMED, Rule};
use crate::simulation::{Backend, Setup, Simulation};
use crate::util::error::refuse;
use crate::util::format;

pub struct NewWorldForm {
    size: String,
    percent: f64,
    /// The number of cells, where that is given in place of the occupancy.
    count: Option<String>,
    seed: String,
    rule: String,
    edges: Edges,
    max_age: String,
}

impl NewWorldForm {
    pub fn like(simulation: &Simulation) -> Self {
        Self {
            size: simulation.size().to_string(),
            percent: 100.0 * Fill::DEFAULT_DENSITY,
            count: None,
            seed: String::new(),
            rule: simulation.rule().to_string(),
            edges: simulation.edges(),
            max_age: simulation.rule().max_age().map(|age| age.to_string()).unwrap_or_default(),
        }
    }

    /// Shows the form, and gives the world that it describes if every field is sound.
    pub fn show(&mut self, ui: &mut Ui, backend: &Backend) -> Option<Setup> {
        ui.set_width(440.0);
        let fields = Grid::new("new world").num_columns(2).spacing([16.0, 8.0]).show(ui, |ui| {
            let size =
                row(ui, "Size", &mut self.size, "4096, or 300x200", |_| {}, str::parse::<Size>);
            let fill = self.fill(ui, size);
            let seed = row(
                ui,
                "Seed",
                &mut self.seed,
                "random",
                |_| {},
                |text| number(text, "a seed is a whole number"),
            );
            let mut preset = None;
            let rule = row(
                ui,
                "Rule",
                &mut self.rule,
                "B3/S23",
                |ui| preset = presets(ui),
                str::parse::<Rule>,
            );
            self.rule = preset.map_or(self.rule.clone(), String::from);
            ui.label("Edges");
            ui.horizontal(|ui| {
                ui.radio_value(&mut self.edges, Edges::Torus, "wrap around");
                ui.radio_value(&mut self.edges, Edges::Dead, "are dead");
            });
            ui.end_row();
            let aged = |text: &str| {
                rule.unwrap_or_default().with_max_age(number(text, "an age is from 1 to 255")?)
            };
            let aged = row(ui, "Maximum age", &mut self.max_age, "no limit", |_| {}, aged);
            Some((size?, fill?, seed?, rule.and(aged)?))
        });
        let (size, fill, seed, rule) = fields.inner?;
        let memory =
            backend.memory_needed(crate::engine::WorldSpec { size, edges: self.edges, rule });
        match &memory {
            Ok(bytes) => ui.label(
                RichText::new(format!("It needs {} of memory.", format::bytes(*bytes))).weak(),
            ),
            Err(error) => fault(ui, error),
        };
        let setup = Setup::new().size(size).fill(fill).rule(rule).edges(self.edges);
        memory.ok().map(|_| Setup { seed, ..setup })
    }

    fn fill(&mut self, ui: &mut Ui, size: Option<Size>) -> Option<Fill> {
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
            return Some(Fill::Density(self.percent / 100.0));
        };
        row(
            ui,
            "Cells",
            count,
            "0",
            |_| {},
            |text| {
                let fill = Fill::Cells(number(text, "write a whole number")?.unwrap_or(0));
                size.map_or(Ok(()), |size| Soup::check(size, fill)).map(|()| fill)
            },
        )
    }
}

/// A labelled field with something beside it, and its value or, beneath it, its fault.
fn row<T>(
    ui: &mut Ui,
    name: &str,
    text: &mut String,
    hint: &str,
    beside: impl FnOnce(&mut Ui),
    parse: impl FnOnce(&str) -> Result<T>,
) -> Option<T> {
    let label = ui.label(name);
    ui.horizontal(|ui| {
        let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(190.0));
        focus_first(ui, &field.labelled_by(label.id));
        beside(ui);
    });
    ui.end_row();
    let value = parse(text.trim());
    if let Err(error) = &value {
        ui.label("");
        fault(ui, error);
        ui.end_row();
    }
    value.ok()
}

fn fault(ui: &mut Ui, error: &crate::Error) -> egui::Response {
    ui.add(Label::new(RichText::new(error.to_string()).color(ui.visuals().error_fg_color)).wrap())
}

/// A number, or nothing for an empty field.
fn number<T: std::str::FromStr>(text: &str, remedy: &str) -> Result<Option<T>> {
    match text.replace(',', "").parse() {
        Err(_) if !text.is_empty() => refuse!("{remedy}"),
        parsed => Ok(parsed.ok()),
    }
}

fn presets(ui: &mut Ui) -> Option<&'static str> {
    let mut rules = NAMED.to_vec();
    rules.dedup_by_key(|&mut (_, spelling)| spelling);
    let list = ComboBox::from_id_salt("presets").selected_text("Presets").show_ui(ui, |ui| {
        rules.into_iter().filter(|(name, _)| ui.selectable_label(false, *name).clicked()).last()
    });
    list.inner.flatten().map(|(_, spelling)| spelling)
}
