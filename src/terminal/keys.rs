//! The help on the keys of the world's screen.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect as Area};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::colours;

/// Each key, and what it does.
const KEYS: [(&str, &str); 20] = [
    ("Enter", "run or pause"),
    ("Space", "step"),
    ("q", "quit"),
    ("?", "all keys"),
    ("arrows", "pan; or drag"),
    ("[ ]", "zoom; or the wheel"),
    ("+ -", "speed"),
    ("Tab", "long step"),
    ("Shift+T", "set the step"),
    ("Backspace", "step back"),
    ("Ctrl+G", "run a number of steps"),
    ("Ctrl+R", "reset"),
    ("f m", "fit the pattern; go to (0, 0)"),
    ("t", "follow the pattern, or not"),
    ("click", "toggle a cell"),
    (", .", "the state to draw"),
    ("z Z", "undo; redo"),
    ("o", "colour by age, or not"),
    ("Ctrl+S", "save to a file"),
    ("Ctrl+N", "the menu, for a new world"),
];

/// The first few keys, which fit on the last line of a terminal of 80 columns.
pub fn main_keys() -> Line<'static> {
    const COUNT: usize = 6;
    let mut line = Line::default();
    for (key, does) in &KEYS[..COUNT] {
        let before_any_semicolon = does.split(';').next().unwrap_or(does);
        line.push_span(Span::styled(format!(" {key} "), colours::accent()));
        line.push_span(format!("{before_any_semicolon} "));
    }
    line
}

/// Draws a box with every key, in the middle of an area.
pub fn show_keys(frame: &mut Frame, area: Area) {
    let line = |(key, does): (&str, &'static str)| {
        Line::from(vec![Span::styled(format!("{key:11}"), colours::accent()), Span::raw(does)])
    };
    let area = area.centered(Constraint::Length(44), Constraint::Length(KEYS.len() as u16 + 2));
    let border = Block::bordered().title(" Keys ").padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(
        Paragraph::new(KEYS.map(line).to_vec()).block(border).style(colours::bar()),
        area,
    );
}
