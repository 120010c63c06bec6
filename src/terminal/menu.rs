//! The questions that make a world, asked one at a time.

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Wrap};

use super::colours;
use crate::engine::EngineSelector;
use crate::session::{Autosaved, Offer};
use crate::simulation::Setup;
use crate::simulation::fields::Field;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Count, Error, Result};

/// The answer that deletes unsaved work.
const DISCARD: &str = "discard";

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    /// Whether to continue the autosave of this index.
    Continue(usize),
    Size,
    Occupancy,
    Mode,
    Steps,
    More,
    Pattern,
    Rule,
    Edges,
    MaxAge,
    Seed,
}

struct QuestionText {
    asked: &'static str,
    /// The answer that Enter alone gives.
    default: &'static str,
    help: &'static str,
}

impl Question {
    fn text(self) -> QuestionText {
        match self {
            Self::Continue(0) => {
                QuestionText { asked: "Continue the last world?", default: "yes", help: "" }
            }
            Self::Continue(_) => {
                QuestionText { asked: "Continue this one?", default: "yes", help: "" }
            }
            Self::Size => QuestionText {
                asked: "Size N",
                default: "20",
                help: "N for a board of N by N cells, or a width and height such as 80x40.",
            },
            Self::Occupancy => QuestionText {
                asked: "Initial occupancy rate",
                default: "30%",
                help: "Each cell's chance to start alive, as 30, 30% or 0.3. Or a count: 50 cells.",
            },
            Self::Mode => QuestionText {
                asked: "How shall it run?",
                default: "3",
                help: "1  step by step     2  a given number of steps     3  freely",
            },
            Self::Steps => QuestionText {
                asked: "How many steps?",
                default: "100",
                help: "It pauses after these, and can go on from there.",
            },
            Self::More => QuestionText {
                asked: "More options?",
                default: "no",
                help: "A pattern, the rule, the edges, a maximum age and the seed.",
            },
            Self::Pattern => QuestionText {
                asked: "Pattern",
                default: "none",
                help: "A file, an apgcode or a name such as gosper-gun, in place of random cells.",
            },
            Self::Rule => QuestionText {
                asked: "Rule",
                default: "usual",
                help: "Such as B36/S23 or Seeds. The usual one is the pattern's, or Conway's.",
            },
            Self::Edges => QuestionText {
                asked: "Edges",
                default: "usual",
                help: "torus, dead, or none for the unbounded plane. Usually a pattern has none, and a soup a torus.",
            },
            Self::MaxAge => QuestionText {
                asked: "Maximum age",
                default: "none",
                help: "A cell lives at most this many generations, from 1 to 255.",
            },
            Self::Seed => QuestionText {
                asked: "Seed",
                default: "random",
                help: "The same seed gives the same cells again.",
            },
        }
    }
}

/// The settings from the answers so far.
#[derive(Clone, Default)]
struct Choice {
    setup: Setup,
    mode: Mode,
}

pub struct SetupMenu {
    autosaves: Vec<Autosaved>,
    /// Each question so far, its answer, and the choice as it stood before.
    answered: Vec<(Question, String, Choice)>,
    choice: Choice,
    question: Question,
    text: String,
    error_message: Option<String>,
}

impl SetupMenu {
    pub fn new(Offer { worlds, mut notes }: Offer) -> Self {
        let (question, error_message) = (first_question(&worlds, 0), notes.pop());
        Self {
            autosaves: worlds,
            answered: Vec::new(),
            choice: Choice::default(),
            question,
            text: String::new(),
            error_message,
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
        if let Some((question, _, choice)) = self.answered.pop() {
            self.question = question;
            self.choice = choice;
            self.text = String::new();
            self.error_message = None;
        }
    }

    fn submit(&mut self, selector: &EngineSelector) -> Option<MenuResult> {
        let typed = std::mem::take(&mut self.text);
        let answer = Some(typed.trim())
            .filter(|text| !text.is_empty())
            .unwrap_or(self.question.text().default);
        // Beside the usual answer of 30%, a bare 30 is a percentage too.
        let is_percent = self.question == Question::Occupancy
            && answer.parse().is_ok_and(|number: f64| number >= 1.0)
            && answer != "1.0";
        let answer = if is_percent { format!("{answer}%") } else { answer.to_owned() };
        let mut choice = self.choice.clone();
        match self.apply_answer(&answer, &mut choice, selector) {
            Ok(next) => {
                let before = std::mem::replace(&mut self.choice, choice);
                let was_discarded = answer.eq_ignore_ascii_case(DISCARD)
                    && matches!(self.question, Question::Continue(_));
                self.answered.push((self.question, answer, before));
                if was_discarded {
                    // There is no going back to it.
                    self.answered.clear();
                }
                self.error_message = None;
                let Some(next) = next else {
                    if let Question::Continue(index) = self.question {
                        return Some(MenuResult::Continue(self.autosaves[index].clone().into()));
                    }
                    let setup = self.choice.setup.clone();
                    return Some(MenuResult::Play(setup.into(), self.choice.mode.clone()));
                };
                self.question = next;
                None
            }
            Err(error) => {
                self.error_message =
                    Some(format!("{} will not do: {error}.", format::quoted(&answer)));
                None
            }
        }
    }

    /// Applies an answer to the choice, and returns the next question if there is one.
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
        let room = usize::from(frame.area().height.saturating_sub(10));
        lines.extend(self.answered[self.answered.len().saturating_sub(room)..].iter().map(
            |(question, answer, _)| {
                let asked = Span::styled(format!("{:26}", question.text().asked), colours::faint());
                Line::from(vec![asked, Span::raw(format::printable(answer))])
            },
        ));
        let hint = if self.text.is_empty() { format!("[{default}]") } else { String::new() };
        lines.extend([
            Line::from(vec![
                Span::styled(format!("{asked:26}"), colours::accent()),
                Span::raw(format!("{}▏", self.text)),
                Span::styled(hint, colours::faint()),
            ]),
            Line::default(),
            Line::raw(help),
        ]);
        lines.extend(
            self.error_message
                .iter()
                .map(|error_message| Line::styled(error_message, colours::warning())),
        );

        frame.render_widget(Block::new().style(colours::page()), frame.area());
        let parts = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let column = frame.area().centered_horizontally(Constraint::Max(76));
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
