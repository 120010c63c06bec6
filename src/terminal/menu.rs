//! The menu, which makes a world by asking one question at a time.

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Wrap};

use super::colours;
use super::questions::{Question, QuestionText};
use crate::engine::EngineSelector;
use crate::rule::RuleAccess;
use crate::session::{Autosaved, AvailableAutosaves};
use crate::simulation::Setup;
use crate::simulation::fields::Field;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Count, Error, Result};

/// The answer that deletes unsaved work.
const DISCARD: &str = "discard";

/// The columns that the menu takes, which leaves a margin in a terminal of 80.
const MENU_WIDTH: u16 = 76;
/// The columns before an answer.
const QUESTION_WIDTH: usize = 26;
/// The lines that are kept for the title, the question, its help, an error and the keys. Earlier
/// answers get the rest.
const OTHER_LINES: u16 = 10;

/// How a world runs at first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    StepByStep,
    Steps(Count),
    Freely,
}

pub enum MenuResult {
    Play(Box<Setup>, Mode),
    Continue(Box<Autosaved>),
    Cancel,
}

/// The settings from the answers so far.
#[derive(Clone)]
struct Choice {
    setup: Setup,
    mode: Mode,
}

/// A question that has been answered.
struct Answered {
    question: Question,
    answer: String,
    /// The choice as it stood before the answer, for going back.
    choice_before: Choice,
}

pub struct SetupMenu {
    /// The worlds that the first questions offer to continue.
    autosaves: Vec<Autosaved>,
    /// The questions so far, in order.
    answered: Vec<Answered>,
    choice: Choice,
    /// The question that is being asked.
    question: Question,
    /// What has been typed in answer to it.
    text: String,
    /// Why the last answer was refused.
    error_message: Option<String>,
}

impl SetupMenu {
    pub fn new(
        AvailableAutosaves { worlds, mut notes }: AvailableAutosaves,
        rule_access: RuleAccess,
    ) -> Self {
        let question = first_question(&worlds, 0);
        Self {
            autosaves: worlds,
            answered: Vec::new(),
            choice: Choice { setup: Setup { rule_access, ..Setup::new() }, mode: Mode::default() },
            question,
            text: String::new(),
            error_message: notes.pop(),
        }
    }

    pub fn handle_event(&mut self, event: &Event, selector: &EngineSelector) -> Option<MenuResult> {
        match event.as_key_event()?.code {
            KeyCode::Esc => return Some(MenuResult::Cancel),
            KeyCode::Up => self.go_back(),
            KeyCode::Enter => return self.submit(selector),
            key => edit_line(&mut self.text, key),
        }
        None
    }

    /// Undoes the last answer, since the world could not be made.
    pub fn ask_again(&mut self, error: &Error) {
        self.go_back();
        self.text = String::new();
        self.error_message = Some(error.to_string());
    }

    fn go_back(&mut self) {
        if let Some(Answered { question, choice_before, .. }) = self.answered.pop() {
            self.question = question;
            self.choice = choice_before;
            self.text = String::new();
            self.error_message = None;
        }
    }

    /// Takes the answer that has been typed. It returns the menu's result if that was the last one.
    fn submit(&mut self, selector: &EngineSelector) -> Option<MenuResult> {
        let answer = self.take_answer();
        let mut choice = self.choice.clone();
        let next_question = match self.apply_answer(&answer, &mut choice, selector) {
            Ok(next_question) => next_question,
            Err(error) => {
                let answer = format::quoted(&answer);
                self.error_message = Some(format!("{answer} will not do: {error}."));
                return None;
            }
        };
        self.error_message = None;
        let question = self.question;
        let choice_before = std::mem::replace(&mut self.choice, choice);
        if matches!(question, Question::Continue(_)) && answer.eq_ignore_ascii_case(DISCARD) {
            // There is no going back to a world that has been deleted.
            self.answered.clear();
        } else {
            self.answered.push(Answered { question, answer, choice_before });
        }
        match (next_question, question) {
            (Some(next_question), _) => {
                self.question = next_question;
                None
            }
            (None, Question::Continue(index)) => {
                Some(MenuResult::Continue(self.autosaves[index].clone().into()))
            }
            (None, _) => {
                let Choice { setup, mode } = self.choice.clone();
                Some(MenuResult::Play(setup.into(), mode))
            }
        }
    }

    /// Empties the line, and returns the answer that it stood for.
    fn take_answer(&mut self) -> String {
        let typed = std::mem::take(&mut self.text);
        let answer = match typed.trim() {
            "" => self.question.text().default,
            answer => answer,
        };
        // Beside the usual answer of 30%, a bare 30 is a percentage too.
        let is_percent = self.question == Question::Occupancy
            && answer.parse().is_ok_and(|number: f64| number >= 1.0)
            && answer != "1.0";
        if is_percent { format!("{answer}%") } else { answer.to_owned() }
    }

    /// Applies an answer to the choice, and returns the next question if there is one. Most answers
    /// are tried at once with `Setup::start`, so that an error comes at the question that caused it.
    fn apply_answer(
        &self,
        answer: &str,
        Choice { setup, mode }: &mut Choice,
        selector: &EngineSelector,
    ) -> Result<Option<Question>> {
        let given = Some(answer).filter(|&answer| answer != self.question.text().default);
        Ok(Some(match self.question {
            Question::Continue(index) => {
                let world = &self.autosaves[index];
                if world.is_unsaved() && answer.eq_ignore_ascii_case(DISCARD) {
                    world.discard()?;
                } else if is_yes(answer)? {
                    return Ok(None);
                }
                first_question(&self.autosaves, index + 1)
            }
            Question::Size => {
                setup.set(Field::Size, answer)?;
                selector.memory_needed(setup.start()?.world())?;
                // If the size is the default, a larger pattern may increase it.
                setup.default_size = setup.size;
                if given.is_none() {
                    setup.size = None;
                }
                Question::Occupancy
            }
            Question::Occupancy => {
                match answer.strip_suffix("cells").filter(|count| !count.is_empty()) {
                    Some(count) => setup.set(Field::Cells, count)?,
                    None => setup.set(Field::Density, answer)?,
                }
                setup.start()?;
                Question::Mode
            }
            Question::Mode => match answer {
                "1" | "3" => {
                    *mode = if answer == "1" { Mode::StepByStep } else { Mode::Freely };
                    Question::More
                }
                "2" => Question::Steps,
                _ => refuse!("answer 1, 2 or 3"),
            },
            Question::Steps => {
                *mode = Mode::Steps(answer.parse()?);
                Question::More
            }
            Question::More => return Ok(is_yes(answer)?.then_some(Question::Pattern)),
            Question::Pattern if answer == "-" => refuse!("standard input is the keyboard here"),
            Question::Pattern => {
                if let Some(name) = given {
                    *setup = Setup { fill: None, ..setup.clone() }.pattern(name);
                    setup.start()?;
                }
                Question::Rule
            }
            Question::Rule => {
                setup.set(Field::Rule, given.unwrap_or_default())?;
                setup.start()?;
                Question::Edges
            }
            Question::Edges => {
                setup.set(Field::Edges, given.unwrap_or_default())?;
                setup.start()?;
                Question::MaxAge
            }
            Question::MaxAge => {
                setup.set(Field::MaxAge, given.unwrap_or_default())?;
                setup.start()?;
                Question::Seed
            }
            Question::Seed => {
                setup.set(Field::Seed, given.unwrap_or_default())?;
                return Ok(None);
            }
        }))
    }

    pub fn draw(&self, frame: &mut Frame) {
        let QuestionText { asked, default, help } = self.question.text();
        let help = match self.question {
            Question::Continue(index) => offer_text(&self.autosaves, index),
            _ => help.into(),
        };
        let title =
            vec![Span::styled("teralife", colours::accent()), Span::raw("  Conway's Game of Life")];
        let mut lines = vec![Line::from(title), Line::default()];
        let room = usize::from(frame.area().height.saturating_sub(OTHER_LINES));
        let latest = &self.answered[self.answered.len().saturating_sub(room)..];
        for Answered { question, answer, .. } in latest {
            let asked = format!("{:QUESTION_WIDTH$}", question.text().asked);
            let asked = Span::styled(asked, colours::faint());
            lines.push(Line::from(vec![asked, Span::raw(format::printable(answer))]));
        }
        let hint = if self.text.is_empty() { format!("[{default}]") } else { String::new() };
        lines.extend([
            Line::from(vec![
                Span::styled(format!("{asked:QUESTION_WIDTH$}"), colours::accent()),
                Span::raw(format!("{}▏", self.text)),
                Span::styled(hint, colours::faint()),
            ]),
            Line::default(),
            Line::raw(help),
        ]);
        if let Some(error_message) = &self.error_message {
            lines.push(Line::styled(error_message, colours::warning()));
        }

        frame.render_widget(Block::new().style(colours::page()), frame.area());
        let parts = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let column = frame.area().centered_horizontally(Constraint::Max(MENU_WIDTH));
        let [_, body, foot] = Layout::vertical(parts).areas(column);
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), body);
        let keys = "Enter takes the answer, or the one in brackets.  Up goes back.  Esc leaves.";
        frame.render_widget(Line::styled(keys, colours::faint()), foot);
    }
}

/// The question about the autosave of this index, or else the first about a new world.
fn first_question(autosaves: &[Autosaved], index: usize) -> Question {
    if index < autosaves.len() { Question::Continue(index) } else { Question::Size }
}

fn offer_text(autosaves: &[Autosaved], index: usize) -> String {
    let world = &autosaves[index];
    let mut text = format!("It is {world}.");
    if world.is_unsaved() {
        text += " It has unsaved work, which is kept until you save it, or answer discard here.";
    }
    if index + 1 < autosaves.len() {
        text += " After a no, more unsaved work is offered.";
    }
    text
}

fn is_yes(answer: &str) -> Result<bool> {
    match answer.to_lowercase().as_str() {
        "y" | "yes" => Ok(true),
        "n" | "no" => Ok(false),
        _ => refuse!("answer yes or no"),
    }
}

/// Types a key at the end of a line.
pub fn edit_line(text: &mut String, key: KeyCode) {
    match key {
        KeyCode::Char(letter) if !letter.is_control() => text.push(letter),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
}
