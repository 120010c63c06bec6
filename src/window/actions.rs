//! Everything that a menu or a key can do, in one table.

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::session::Turn;
use crate::view::render::Colouring;

/// The generations of one leap.
pub const MANY_STEPS: u64 = 16;

/// What the left button does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Pan,
    Draw,
    Erase,
    Select,
}

/// Something that is shown or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Toggle {
    Grid,
    Graph,
    Minimap,
    Follow,
    NeighbourCounts,
    Steady,
    Light,
    FullScreen,
}

/// What is exported, of the selection or else of the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    Still,
    Animation,
    /// One period of a ship or an oscillator.
    Loop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Continue,
    Open,
    Library,
    Save,
    Export(Picture),
    Balls,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Clear,
    Fill,
    SelectAll,
    Deselect,
    Turn(Turn),
    Use(Tool),
    RunOrPause,
    Step,
    StepMany,
    StepBack,
    RunFor,
    Faster,
    Slower,
    Reset,
    Verify,
    Identify,
    Fit,
    Middle,
    Zoom(f64),
    Nudge([i32; 2]),
    Colour(Colouring),
    Toggle(Toggle),
    Keys,
}

pub struct Item {
    pub action: Action,
    pub label: &'static str,
    /// The first is the one that is shown.
    pub keys: &'static [(Modifiers, Key)],
}

impl Item {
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

/// A menu's name, and its items in groups. The one with no name is for keys alone.
pub struct Menu(pub &'static str, pub &'static [&'static [Item]]);

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

const fn item(action: Action, label: &'static str, keys: &'static [(Modifiers, Key)]) -> Item {
    Item { action, label, keys }
}

/// Keys are Golly's, wherever it has one.
#[rustfmt::skip]
pub const MENUS: [Menu; 6] = [
    Menu("File", &[
        &[
            item(Action::New, "New world…", &[(COMMAND, Key::N)]),
            item(Action::Continue, "Continue the last world", &[(PLAIN, Key::C)]),
            item(Action::Library, "Pattern library…", &[(COMMAND, Key::P)]),
            item(Action::Open, "Open…", &[(COMMAND, Key::O)]),
            item(Action::Save, "Save as…", &[(COMMAND, Key::S)]),
        ],
        &[
            item(Action::Export(Picture::Still), "Export a picture…", &[(COMMAND, Key::E)]),
            item(Action::Export(Picture::Animation), "Export 200 generations…", &[]),
            item(Action::Export(Picture::Loop), "Export one period as a loop…", &[]),
        ],
        &[item(Action::Balls, "Bouncing balls", &[(COMMAND, Key::B)])],
        &[item(Action::Quit, "Quit", &[(COMMAND, Key::Q)])],
    ]),
    Menu("Edit", &[
        &[
            item(Action::Undo, "Undo", &[(COMMAND, Key::Z)]),
            item(Action::Redo, "Redo", &[(COMMAND_SHIFT, Key::Z), (COMMAND, Key::Y)]),
        ],
        &[
            item(Action::Cut, "Cut", &[(COMMAND, Key::X)]),
            item(Action::Copy, "Copy", &[(COMMAND, Key::C)]),
            item(Action::Paste, "Paste", &[(COMMAND, Key::V)]),
            item(Action::Clear, "Clear", &[(PLAIN, Key::Delete)]),
            item(Action::Fill, "Random fill", &[(COMMAND, Key::Num5)]),
        ],
        &[
            item(Action::SelectAll, "Select all", &[(COMMAND, Key::A)]),
            item(Action::Deselect, "Deselect or cancel", &[(PLAIN, Key::Escape), (COMMAND, Key::K)]),
        ],
        &[
            item(Action::Turn(Turn::Clockwise), "Rotate right", &[(SHIFT, Key::Period)]),
            item(Action::Turn(Turn::Anticlockwise), "Rotate left", &[(SHIFT, Key::Comma)]),
            item(Action::Turn(Turn::LeftRight), "Flip left to right", &[(PLAIN, Key::X)]),
            item(Action::Turn(Turn::UpDown), "Flip top to bottom", &[(PLAIN, Key::Y)]),
        ],
        &[
            item(Action::Use(Tool::Pan), "Pan", &[(PLAIN, Key::F5)]),
            item(Action::Use(Tool::Draw), "Draw", &[(PLAIN, Key::F2)]),
            item(Action::Use(Tool::Erase), "Erase", &[(PLAIN, Key::E)]),
            item(Action::Use(Tool::Select), "Select", &[(PLAIN, Key::F4)]),
        ],
    ]),
    Menu("Control", &[
        &[
            item(Action::RunOrPause, "Run or pause", &[(PLAIN, Key::Enter)]),
            item(Action::Step, "Step", &[(PLAIN, Key::Space)]),
            item(Action::StepMany, "Step 16", &[(PLAIN, Key::Tab)]),
            item(Action::RunFor, "Run for…", &[(COMMAND, Key::G)]),
        ],
        &[
            item(Action::StepBack, "Back", &[(PLAIN, Key::Backspace)]),
            item(Action::Reset, "Reset", &[(COMMAND, Key::R)]),
        ],
        &[
            item(Action::Faster, "Faster", &[(PLAIN, Key::Plus), (PLAIN, Key::Equals)]),
            item(Action::Slower, "Slower", &[(PLAIN, Key::Minus)]),
        ],
        &[
            item(Action::Identify, "Identify the selection", &[(PLAIN, Key::I)]),
            item(Action::Verify, "Verify against the CPU", &[]),
        ],
    ]),
    Menu("View", &[
        &[
            item(Action::Fit, "Fit the pattern", &[(PLAIN, Key::F)]),
            item(Action::Middle, "Go to (0, 0)", &[(PLAIN, Key::M)]),
            item(Action::Zoom(2.0), "Zoom in", &[(PLAIN, Key::CloseBracket)]),
            item(Action::Zoom(0.5), "Zoom out", &[(PLAIN, Key::OpenBracket)]),
            item(Action::Toggle(Toggle::Follow), "Follow the pattern", &[(PLAIN, Key::T)]),
        ],
        &[
            item(Action::Colour(Colouring::State), "Colour by state", &[(PLAIN, Key::Num1)]),
            item(Action::Colour(Colouring::Age), "Colour by age", &[(PLAIN, Key::Num2)]),
            item(Action::Colour(Colouring::Activity), "Colour by activity", &[(PLAIN, Key::Num3)]),
        ],
        &[
            item(Action::Toggle(Toggle::Grid), "Grid lines", &[(PLAIN, Key::L)]),
            item(Action::Toggle(Toggle::NeighbourCounts), "Neighbour counts", &[(PLAIN, Key::N)]),
            item(Action::Toggle(Toggle::Graph), "Population graph", &[(PLAIN, Key::G)]),
            item(Action::Toggle(Toggle::Minimap), "Minimap", &[]),
        ],
        &[
            item(Action::Toggle(Toggle::Steady), "Steady background", &[]),
            item(Action::Toggle(Toggle::Light), "Light palette", &[(PLAIN, Key::B)]),
            item(Action::Toggle(Toggle::FullScreen), "Full screen", &[(PLAIN, Key::F11)]),
        ],
    ]),
    Menu("Help", &[&[item(Action::Keys, "Keys", &[(PLAIN, Key::Questionmark), (PLAIN, Key::F1)])]]),
    Menu("", &[&[
        item(Action::Nudge([-1, 0]), "Pan left", &[(PLAIN, Key::ArrowLeft)]),
        item(Action::Nudge([1, 0]), "Pan right", &[(PLAIN, Key::ArrowRight)]),
        item(Action::Nudge([0, -1]), "Pan up", &[(PLAIN, Key::ArrowUp)]),
        item(Action::Nudge([0, 1]), "Pan down", &[(PLAIN, Key::ArrowDown)]),
    ]]),
];

impl Menu {
    pub fn items(&self) -> impl Iterator<Item = &'static Item> + use<> {
        self.1.iter().copied().flatten()
    }
}

fn items() -> impl Iterator<Item = &'static Item> {
    MENUS.iter().flat_map(Menu::items)
}

impl Action {
    pub fn item(self) -> &'static Item {
        items().find(|item| item.action == self).expect("every action is in the table")
    }

    /// The action of a key that has gone down.
    pub fn of_event(event: &egui::Event) -> Option<Self> {
        let &egui::Event::Key { key, modifiers, pressed: true, repeat, .. } = event else {
            return None;
        };
        Self::of_key(modifiers, key).filter(|action| !repeat || action.repeats())
    }

    /// Shift is ignored where nothing asks for it, since + and ? need it.
    fn of_key(pressed: Modifiers, key: Key) -> Option<Self> {
        let with = |pressed: Modifiers| {
            items().find(|item| {
                item.keys.iter().any(|&(needed, own)| own == key && pressed.matches_exact(needed))
            })
        };
        with(pressed)
            .or_else(|| with(Modifiers { shift: false, ..pressed }))
            .map(|item| item.action)
    }

    /// Whether holding its key does it again and again.
    fn repeats(self) -> bool {
        use Action::*;
        matches!(
            self,
            Undo | Redo | Step | StepMany | StepBack | Faster | Slower | Zoom(_) | Nudge(_)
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
