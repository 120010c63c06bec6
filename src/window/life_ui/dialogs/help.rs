//! The help: the keys, how rules are written, and the version.

use std::cmp::Reverse;

use egui::{Grid, RichText, Ui};

use super::parts::{close_at_the_right, room_for_contents, scrolling_past};
use crate::window::actions::{Action, HelpPage, MENUS, Menu};
use crate::window::life_ui::intent::Intent;

const COLUMN_WIDTH: f32 = 290.0;
const MAX_COLUMNS: usize = 4;
/// The width of the keys in a column, in points.
const KEYS_WIDTH: f32 = 86.0;

const MOUSE: &str = "The wheel zooms. The left button uses the chosen tool, and the middle one pans. \
                     Drag a selection to move it. Shift and a click pastes again.";

/// An example of each way to write a rule, and what it means.
const SPELLINGS: [(&str, &str); 12] = [
    ("B3/S23", "Born with 3 live neighbours, and survives with 2 or 3. This is Conway's Life"),
    ("23/3", "The same rule. With no letters, survival comes first"),
    ("HighLife", "A well-known rule, by its name. The form's Presets list them"),
    ("B2/S013V", "Four neighbours, as von Neumann had"),
    ("B2/S34H", "Six neighbours, on hexagons"),
    (
        "B2-a/S12",
        "Hensel's letters after a count choose shapes, and after a minus they leave them out",
    ),
    ("345/2/4", "Generations: survival, birth, and the number of states"),
    ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life, with a range of 5"),
    ("W30", "One of Wolfram's rules, which adds a row in each generation"),
    ("LifeHistory", "History or Super after a rule adds states that mark cells"),
    ("WireWorld", "A rule table, by its name or by the path of its .rule file"),
    (
        "B3/S23:T100,60",
        "A suffix gives a grid: T is a torus, P has dead edges, and K, C and S are twisted",
    ),
];

pub fn show(ui: &mut Ui, page: &mut HelpPage) -> Option<Intent> {
    let room = room_for_contents(ui);
    let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, MAX_COLUMNS);
    ui.set_width(room.x.min(MAX_COLUMNS as f32 * COLUMN_WIDTH));
    let top_row = ui.horizontal(|ui| {
        for choice in [HelpPage::Keys, HelpPage::Rules, HelpPage::About] {
            ui.selectable_value(page, choice, Action::Help(choice).item().label);
        }
        close_at_the_right(ui)
    });
    ui.separator();
    scrolling_past(room.y).id_salt(*page as u8).show(ui, |ui| match page {
        HelpPage::Keys => show_keys(ui, columns),
        HelpPage::Rules => show_rules(ui),
        HelpPage::About => show_about(ui),
    });
    top_row.inner
}

/// The keys of one menu.
struct KeySection {
    heading: &'static str,
    /// Each row's keys, and what they do.
    rows: Vec<(String, &'static str)>,
}

impl KeySection {
    /// Items that follow each other and have one label share a row.
    fn of(menu: &Menu, context: &egui::Context) -> Self {
        let items = Vec::from_iter(menu.items().filter(|item| !item.keys.is_empty()));
        let rows = items.chunk_by(|one, next| one.label == next.label).map(|items| {
            let keys = match items[0].action {
                Action::Nudge(_) => "Arrows".into(),
                _ => Vec::from_iter(items.iter().map(|item| item.shortcut(context))).join(" "),
            };
            (keys, items[0].label.trim_end_matches('…'))
        });
        Self { heading: menu.name, rows: rows.collect() }
    }

    fn show(&self, ui: &mut Ui) {
        ui.label(RichText::new(self.heading).size(16.0).strong());
        Grid::new(self.heading).min_col_width(KEYS_WIDTH).spacing([10.0, 2.0]).show(ui, |ui| {
            for (keys, meaning) in &self.rows {
                ui.label(RichText::new(keys).strong());
                ui.label(*meaning);
                ui.end_row();
            }
        });
        ui.add_space(6.0);
    }
}

/// The longest sections are placed first, each in the column that is the shortest so far.
fn show_keys(ui: &mut Ui, columns: usize) {
    ui.label(MOUSE);
    ui.add_space(6.0);
    let mut sections = MENUS.each_ref().map(|menu| KeySection::of(menu, ui.ctx()));
    sections.sort_by_key(|section| Reverse(section.rows.len()));
    ui.columns(columns, |parts| {
        for section in &sections {
            let shortest = parts.iter_mut().min_by_key(|part| part.min_rect().height() as u32);
            section.show(shortest.expect("there is a column"));
        }
    });
}

fn show_rules(ui: &mut Ui) {
    ui.label("Press r, and type a rule in any of these ways. Case and spaces do not matter.");
    Grid::new("spellings").num_columns(2).spacing([18.0, 6.0]).show(ui, |ui| {
        for (example, meaning) in SPELLINGS {
            ui.label(RichText::new(example).monospace().strong());
            ui.add(egui::Label::new(meaning).wrap());
            ui.end_row();
        }
    });
}

fn show_about(ui: &mut Ui) {
    ui.label(RichText::new(concat!("teralife ", env!("CARGO_PKG_VERSION"))).strong());
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    ui.label(concat!("It is free software, under the ", env!("CARGO_PKG_LICENSE"), " licence."));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Setup;
    use crate::simulation::fields::Field;

    #[test]
    fn every_example_is_a_rule() {
        for (example, _) in SPELLINGS {
            let mut setup = Setup::new().pattern_text("o!");
            setup.set(Field::Rule, example).unwrap();
            assert!(setup.start().is_ok(), "{example}");
        }
    }
}
