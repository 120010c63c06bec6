//! Everything that a menu or a key can do, in one table.

use egui::{Key, KeyboardShortcut, Modifiers};
use serde::{Deserialize, Serialize};

use crate::grid::Turn;
use crate::view::render::Colouring;

/// What the left mouse button does in the view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Pan,
    Draw,
    Line,
    Rectangle,
    Erase,
    /// Takes the state of a cell, to draw with.
    Pick,
    Select,
}

/// A setting that is on or off. The names are stored in `preferences.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewOption {
    /// Lines between the cells.
    Grid,
    /// The graph of the population.
    Graph,
    /// The graph's axis of generations is logarithmic.
    LogGenerations,
    /// The graph's axis of population is logarithmic.
    LogPopulation,
    Minimap,
    /// The camera follows the pattern.
    Follow,
    NeighbourCounts,
    /// A background that is alive, as under a B0 rule, is shown as dead.
    Steady,
    /// From afar, every world is shown by its density, as a soup is.
    Density,
    FullScreen,
}

/// A kind of picture that can be exported. It shows the selection, or else the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportKind {
    Still,
    Animation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelpPage {
    Keys,
    Rules,
    About,
}

/// What a menu item, a button or a key asks for. [`MENUS`] gives each action its label and its keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Make an empty plane, with the rule of the world that is shown.
    NewPlane,
    NewWorld,
    /// Open the worlds that were autosaved.
    Continue,
    Open,
    OpenClipboard,
    BrowsePatterns,
    Save,
    SaveAs,
    /// Edit the name, the author and the comments.
    Info,
    CloseTab,
    /// Show the tab so many places to the right, or to the left if it is negative.
    NextTab(isize),
    Export(ExportKind),
    /// Export one period of a ship or an oscillator.
    ExportLoop,
    /// Go from Life to the bouncing balls, or back.
    Balls,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    NextPasteMode,
    ChangeWorld,
    Clear,
    ClearOutside,
    Fill,
    SelectAll,
    Shrink,
    StepInside,
    StepOutside,
    Deselect,
    /// Stop the latest thing that is under way, or else deselect.
    Cancel,
    Turn(Turn),
    UseTool(Tool),
    /// Draw the state so many places after the present one, or before it if that is negative.
    NextState(i32),
    RunOrPause,
    Step,
    LongStep,
    SetStep,
    StepBack,
    RunFor,
    GoTo,
    Faster,
    Slower,
    Reset,
    Verify,
    Identify,
    Census,
    Search,
    OpenSearch,
    RuleWall,
    Fit,
    FitSelection,
    GoToOrigin,
    /// Magnify by this factor.
    Zoom(f64),
    /// Give each cell so many pixels.
    SetScale(u8),
    /// Move the selection, or else the view, in this direction: x to the right, and y down.
    Nudge([i32; 2]),
    Colour(Colouring),
    NextColouring,
    /// Use the palette of this name.
    Theme(&'static str),
    NextTheme,
    Toggle(ViewOption),
    Help(HelpPage),
}

pub struct MenuItem {
    pub action: Action,
    pub label: &'static str,
    /// Any of these performs the action. The menus show the first.
    pub keys: &'static [(Modifiers, Key)],
    /// If this is false, only the list of keys has the item.
    pub is_in_the_menu: bool,
}

impl MenuItem {
    /// The item's first key, as the menus write it. A key that types a character is written as that character.
    pub fn shortcut(&self, context: &egui::Context) -> String {
        match self.keys.first() {
            None => String::new(),
            Some(&(PLAIN, key)) if key.symbol_or_name().len() == 1 => {
                key.symbol_or_name().to_lowercase()
            }
            Some((_, Key::Minus)) => "-".into(),
            Some((SHIFT, Key::Period)) => ">".into(),
            Some((SHIFT, Key::Comma)) => "<".into(),
            Some(&(modifiers, key)) => {
                context.format_shortcut(&KeyboardShortcut::new(modifiers, key))
            }
        }
    }
}

pub struct Menu {
    pub name: &'static str,
    /// A separator is drawn between one group and the next.
    pub groups: &'static [&'static [MenuItem]],
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const CTRL: Modifiers = Modifiers::CTRL;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

const fn menu(name: &'static str, groups: &'static [&'static [MenuItem]]) -> Menu {
    Menu { name, groups }
}

const fn item(action: Action, label: &'static str, keys: &'static [(Modifiers, Key)]) -> MenuItem {
    MenuItem { action, label, keys, is_in_the_menu: true }
}

/// An item that is listed with its menu's keys, and is not in the menu itself.
const fn only_key(
    action: Action,
    label: &'static str,
    keys: &'static [(Modifiers, Key)],
) -> MenuItem {
    MenuItem { action, label, keys, is_in_the_menu: false }
}

const SCALES: &str = "Scale, from 1:1 to 1:32";
const NUDGE: &str = "Nudge the selection, or pan";

/// Every action that has a menu item or a key. Most of the keys are Golly's.
#[rustfmt::skip]
pub const MENUS: [Menu; 8] = [
    menu("File", &[
        &[
            item(Action::NewPlane, "New empty plane", &[(COMMAND, Key::N)]),
            item(Action::NewWorld, "New world…", &[(COMMAND_SHIFT, Key::N)]),
            item(Action::Continue, "Continue what was autosaved", &[(PLAIN, Key::C)]),
            item(Action::BrowsePatterns, "Patterns and recent files…", &[(COMMAND, Key::P)]),
            item(Action::Open, "Open…", &[(COMMAND, Key::O)]),
            item(Action::OpenClipboard, "Open the clipboard", &[(COMMAND_SHIFT, Key::O)]),
        ],
        &[
            item(Action::Save, "Save", &[(COMMAND, Key::S)]),
            item(Action::SaveAs, "Save as…", &[(COMMAND_SHIFT, Key::S)]),
            item(Action::Info, "Name, author and comments…", &[(COMMAND, Key::I)]),
        ],
        &[
            item(Action::Export(ExportKind::Still), "Export a picture…", &[(COMMAND, Key::E)]),
            item(Action::Export(ExportKind::Animation), "Export 200 generations…", &[]),
            item(Action::ExportLoop, "Export one period as a loop…", &[]),
        ],
        &[item(Action::Balls, "Bouncing balls", &[(COMMAND, Key::B)])],
        &[
            only_key(Action::NextTab(1), "Next tab", &[(CTRL, Key::Tab), (CTRL, Key::PageDown)]),
            only_key(Action::NextTab(-1), "Previous tab", &[(CTRL.plus(SHIFT), Key::Tab), (CTRL, Key::PageUp)]),
            item(Action::CloseTab, "Close the tab", &[(COMMAND, Key::W)]),
            item(Action::Quit, "Quit", &[(COMMAND, Key::Q)]),
        ],
    ]),
    menu("Edit", &[
        &[
            item(Action::Undo, "Undo", &[(PLAIN, Key::Z), (COMMAND, Key::Z)]),
            item(Action::Redo, "Redo", &[(SHIFT, Key::Z), (COMMAND_SHIFT, Key::Z), (COMMAND, Key::Y)]),
        ],
        &[
            item(Action::Cut, "Cut", &[(COMMAND, Key::X)]),
            item(Action::Copy, "Copy", &[(COMMAND, Key::C)]),
            item(Action::Paste, "Paste", &[(PLAIN, Key::V), (COMMAND, Key::V)]),
            only_key(Action::NextPasteMode, "Paste by or, copy or xor", &[(SHIFT, Key::M)]),
        ],
        &[item(Action::ChangeWorld, "Rule, size and edges…", &[(PLAIN, Key::R)])],
        &[
            item(Action::UseTool(Tool::Pan), "Pan", &[(PLAIN, Key::F5)]),
            item(Action::UseTool(Tool::Draw), "Draw", &[(PLAIN, Key::F2)]),
            item(Action::UseTool(Tool::Line), "Line", &[(SHIFT, Key::L)]),
            item(Action::UseTool(Tool::Rectangle), "Box", &[(SHIFT, Key::B)]),
            item(Action::UseTool(Tool::Erase), "Erase", &[(PLAIN, Key::E)]),
            item(Action::UseTool(Tool::Pick), "Pick", &[(PLAIN, Key::F3)]),
            item(Action::UseTool(Tool::Select), "Select", &[(PLAIN, Key::F4)]),
            only_key(Action::NextState(-1), "Previous or next state", &[(PLAIN, Key::Comma)]),
            only_key(Action::NextState(1), "Previous or next state", &[(PLAIN, Key::Period)]),
        ],
    ]),
    menu("Selection", &[
        &[
            item(Action::SelectAll, "Select all", &[(PLAIN, Key::A), (COMMAND, Key::A)]),
            item(Action::Shrink, "Shrink to fit", &[(PLAIN, Key::S)]),
            item(Action::Deselect, "Deselect", &[(PLAIN, Key::K), (COMMAND, Key::K)]),
            only_key(Action::Cancel, "Cancel, pause or deselect", &[(PLAIN, Key::Escape)]),
            only_key(Action::Nudge([-1, 0]), NUDGE, &[(PLAIN, Key::ArrowLeft)]),
            only_key(Action::Nudge([1, 0]), NUDGE, &[(PLAIN, Key::ArrowRight)]),
            only_key(Action::Nudge([0, -1]), NUDGE, &[(PLAIN, Key::ArrowUp)]),
            only_key(Action::Nudge([0, 1]), NUDGE, &[(PLAIN, Key::ArrowDown)]),
        ],
        &[
            item(Action::Clear, "Clear", &[(PLAIN, Key::Delete)]),
            item(Action::ClearOutside, "Clear outside", &[(SHIFT, Key::Delete)]),
            item(Action::Fill, "Random fill", &[(COMMAND, Key::Num5)]),
        ],
        &[
            item(Action::Turn(Turn::Clockwise), "Rotate right", &[(SHIFT, Key::Period)]),
            item(Action::Turn(Turn::Anticlockwise), "Rotate left", &[(SHIFT, Key::Comma)]),
            item(Action::Turn(Turn::LeftRight), "Flip left to right", &[(PLAIN, Key::X)]),
            item(Action::Turn(Turn::UpDown), "Flip top to bottom", &[(PLAIN, Key::Y)]),
        ],
        &[
            item(Action::StepInside, "Step only the inside", &[(CTRL, Key::Space), (SHIFT, Key::A)]),
            item(Action::StepOutside, "Step only the outside", &[(SHIFT, Key::Space)]),
        ],
        &[item(Action::Identify, "Identify", &[(PLAIN, Key::I)])],
    ]),
    menu("Control", &[
        &[
            item(Action::RunOrPause, "Run or pause", &[(PLAIN, Key::Enter)]),
            item(Action::Step, "Step", &[(PLAIN, Key::Space)]),
            item(Action::LongStep, "Long step", &[(PLAIN, Key::Tab)]),
            item(Action::SetStep, "Set the step…", &[(SHIFT, Key::T)]),
            item(Action::RunFor, "Run for…", &[(COMMAND, Key::G)]),
            item(Action::GoTo, "Go to a generation or a cell…", &[(COMMAND, Key::J)]),
        ],
        &[
            item(Action::StepBack, "Back", &[(PLAIN, Key::Backspace)]),
            item(Action::Reset, "Reset", &[(COMMAND, Key::R)]),
        ],
        &[
            item(Action::Faster, "Faster", &[(PLAIN, Key::Plus), (PLAIN, Key::Equals)]),
            item(Action::Slower, "Slower", &[(PLAIN, Key::Minus)]),
        ],
        &[item(Action::Verify, "Verify against the CPU", &[])],
    ]),
    menu("Discover", &[&[
        item(Action::Census, "Census of this world", &[(SHIFT, Key::C)]),
        item(Action::Search, "Search this rule's soups", &[(SHIFT, Key::S)]),
        item(Action::OpenSearch, "Go on with a saved search…", &[]),
        item(Action::RuleWall, "Wall of rules…", &[(PLAIN, Key::W)]),
    ]]),
    menu("View", &[
        &[
            item(Action::Fit, "Fit the pattern", &[(PLAIN, Key::F), (COMMAND, Key::F)]),
            item(Action::FitSelection, "Fit the selection", &[(SHIFT, Key::F), (COMMAND_SHIFT, Key::F)]),
            item(Action::GoToOrigin, "Go to (0, 0)", &[(PLAIN, Key::M), (COMMAND, Key::M)]),
            item(Action::Zoom(2.0), "Zoom in", &[(PLAIN, Key::CloseBracket)]),
            item(Action::Zoom(0.5), "Zoom out", &[(PLAIN, Key::OpenBracket)]),
            only_key(Action::SetScale(1), SCALES, &[(PLAIN, Key::Num1)]),
            only_key(Action::SetScale(2), SCALES, &[(PLAIN, Key::Num2)]),
            only_key(Action::SetScale(4), SCALES, &[(PLAIN, Key::Num4)]),
            only_key(Action::SetScale(8), SCALES, &[(PLAIN, Key::Num8)]),
            only_key(Action::SetScale(16), SCALES, &[(PLAIN, Key::Num6)]),
            only_key(Action::SetScale(32), SCALES, &[(PLAIN, Key::Num3)]),
            item(Action::Toggle(ViewOption::Follow), "Follow the pattern", &[(PLAIN, Key::T), (COMMAND, Key::T)]),
        ],
        &[
            item(Action::Toggle(ViewOption::Grid), "Grid lines", &[(PLAIN, Key::L), (COMMAND, Key::L)]),
            item(Action::Toggle(ViewOption::NeighbourCounts), "Neighbour counts", &[(PLAIN, Key::N)]),
            item(Action::Toggle(ViewOption::Graph), "Population graph", &[(PLAIN, Key::G)]),
            item(Action::Toggle(ViewOption::Minimap), "Minimap", &[]),
        ],
        &[item(Action::Toggle(ViewOption::FullScreen), "Full screen", &[(PLAIN, Key::F11)])],
    ]),
    menu("Colours", &[
        &[
            item(Action::Colour(Colouring::State), "Colour by state", &[]),
            item(Action::Colour(Colouring::Age), "Colour by age", &[]),
            item(Action::Colour(Colouring::Activity), "Colour by activity", &[]),
            item(Action::Colour(Colouring::Trails), "Fading trails", &[]),
            item(Action::NextColouring, "Next colouring", &[(PLAIN, Key::O)]),
        ],
        &[
            item(Action::Theme("dark"), "Dark", &[]),
            item(Action::Theme("light"), "Light", &[]),
            item(Action::Theme("ember"), "Ember", &[]),
            item(Action::Theme("ocean"), "Ocean", &[]),
            item(Action::Theme("phosphor"), "Phosphor", &[]),
            item(Action::NextTheme, "Next theme", &[(PLAIN, Key::B)]),
        ],
        &[
            item(Action::Toggle(ViewOption::Density), "Shade by density from afar", &[]),
            item(Action::Toggle(ViewOption::Steady), "Steady background", &[]),
        ],
    ]),
    menu("Help", &[&[
        item(Action::Help(HelpPage::Keys), "Keys", &[(PLAIN, Key::Questionmark), (PLAIN, Key::F1), (PLAIN, Key::H)]),
        item(Action::Help(HelpPage::Rules), "How rules are written", &[]),
        item(Action::Help(HelpPage::About), "About teralife", &[]),
    ]]),
];

impl Menu {
    pub fn items(&self) -> impl Iterator<Item = &'static MenuItem> + use<> {
        self.groups.iter().copied().flatten()
    }
}

/// Every item, in the order of the menus.
pub fn items() -> impl Iterator<Item = &'static MenuItem> {
    MENUS.iter().flat_map(Menu::items)
}

impl Action {
    pub fn item(self) -> &'static MenuItem {
        items().find(|item| item.action == self).expect("every action is in the table")
    }

    /// The action that a key press asks for.
    pub fn of_event(event: &egui::Event) -> Option<Self> {
        let &egui::Event::Key { key, modifiers, pressed: true, repeat, .. } = event else {
            return None;
        };
        Self::of_key(modifiers, key).filter(|action| !repeat || action.repeats())
    }

    /// If no item has the key with Shift, then Shift is ignored, since `+` and `?` are typed with it.
    fn of_key(modifiers: Modifiers, key: Key) -> Option<Self> {
        let find = |held: Modifiers| {
            let is_pressed = |&(needed, own_key): &(Modifiers, Key)| {
                own_key == key && held.matches_exact(needed)
            };
            items().find(|item| item.keys.iter().any(is_pressed))
        };
        let item = find(modifiers).or_else(|| find(Modifiers { shift: false, ..modifiers }))?;
        Some(item.action)
    }

    /// Whether the action is repeated while its key is held down. Help is, since `?` seems to be held
    /// for ever if Shift is let go first.
    fn repeats(self) -> bool {
        use Action::*;
        matches!(
            self,
            Undo | Redo
                | Step
                | StepInside
                | StepOutside
                | LongStep
                | StepBack
                | Faster
                | Slower
                | NextState(_)
                | Help(_)
                | Zoom(_)
                | Nudge(_)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_reaches_its_own_item() {
        for item in items() {
            for &(modifiers, key) in item.keys {
                assert_eq!(Action::of_key(modifiers, key), Some(item.action), "{}", item.label);
            }
        }
    }
}
