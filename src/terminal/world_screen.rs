//! The screen that shows a world, and its keys.

use std::time::Duration;

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Constraint, Layout, Position};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::colours;
use super::keys::{main_keys, show_keys};
use super::menu::{Mode, edit_line};
use super::status::status_line;
use super::view::CharacterView;
use crate::pattern::Output;
use crate::session::{GenerationToSave, Session, Speedometer, too_far_to_edit};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::density::Exposure;
use crate::view::picture::{Ages, Shading};
use crate::{Error, Result};

/// How far an arrow key pans, in columns and in rows. A character is about twice as tall as it is wide.
const PAN_COLUMNS: i64 = 8;
const PAN_ROWS: i64 = 4;

/// Where the user wants to go from this screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Menu,
    Quit,
}

/// What the last line is asking for.
#[derive(Clone, Copy)]
enum Prompt {
    Steps,
    Path(GenerationToSave),
}

#[derive(Clone, Copy)]
struct MousePress {
    /// Where the pointer was last seen.
    at: Position,
    /// Whether it has moved since the button went down, which makes this a drag and not a click.
    has_moved: bool,
}

pub struct WorldScreen {
    pub session: Session,
    view: CharacterView,
    /// Whether the next frame is to fit the pattern, once it knows the terminal's size.
    wants_fit: bool,
    /// Whether every frame keeps the pattern in view.
    follows: bool,
    /// The ages of the cells in view, unless colouring by age is off.
    ages: Option<Ages>,
    speedometer: Speedometer,
    /// The mouse button that was pressed last.
    press: Option<MousePress>,
    /// What the last line is asking for, and what has been typed so far.
    prompt: Option<(Prompt, String)>,
    /// A line that stays until the next key.
    message: Option<Line<'static>>,
    shows_keys: bool,
    /// Whether the user has been told that quitting would lose the edits.
    was_warned: bool,
}

impl WorldScreen {
    pub fn new(session: Session, mode: Mode) -> Self {
        let simulation = session.simulation();
        let metadata = &simulation.start().header.metadata;
        let comment = metadata.comments.first().filter(|_| !simulation.start().is_soup());
        let captions: Vec<_> = metadata
            .name
            .iter()
            .chain(comment)
            .chain(simulation.notes())
            .map(|text| format::printable(text))
            .collect();
        let mut world_screen = Self {
            view: CharacterView::new(simulation.world().space),
            session,
            wants_fit: true,
            follows: false,
            ages: Some(Ages::default()),
            speedometer: Speedometer::default(),
            press: None,
            prompt: None,
            message: (!captions.is_empty())
                .then(|| Line::raw(format!(" {}", captions.join(" · ")))),
            shows_keys: false,
            was_warned: false,
        };
        match mode {
            Mode::StepByStep => {}
            Mode::Steps(steps) => world_screen.session.step_paced(steps),
            Mode::Freely => world_screen.session.run_or_pause(),
        }
        world_screen
    }

    /// Does a time slice of what is due, and says whether there is anything new to show.
    pub fn work(&mut self, budget: Duration) -> Result<bool> {
        let status = |session: &Session| (session.simulation().revision(), session.is_running());
        let before = status(&self.session);
        let camera = self.view.camera();
        match &mut self.ages {
            Some(ages) if camera.level() == 0 && self.session.pace.is_slow() => {
                self.session.work_observed(budget, |cells, generation| {
                    ages.record(cells, generation, camera.seen())
                })?
            }
            _ => self.session.work(budget)?,
        };
        Ok(before != status(&self.session))
    }

    pub fn tell(&mut self, text: String) {
        self.message = Some(Line::raw(format!(" {text}")));
    }

    fn warn(&mut self, error: &Error) {
        self.message = Some(Line::styled(format!(" {error}"), colours::warning()));
    }

    /// Autosaves any edits that are due, and says whether there is a failure to show.
    pub fn autosave(&mut self) -> Result<bool> {
        match self.session.autosave_if_due() {
            Err(error) if !error.is_device_failure() => {
                self.warn(&error);
                Ok(true)
            }
            autosaved => autosaved.map(|()| false),
        }
    }

    fn record_ages(&mut self) -> Result<()> {
        let generation = self.session.generation();
        let camera = self.view.camera();
        match &mut self.ages {
            Some(ages) if camera.level() == 0 && !self.session.is_seeking() => {
                ages.record(self.session.cells(), &generation, camera.seen())
            }
            _ => Ok(()),
        }
    }

    pub fn handle_event(&mut self, event: &Event) -> Option<Leave> {
        let handled = match event {
            Event::Key(key) => self.handle_key(key.code),
            Event::Mouse(mouse) => self.handle_mouse(mouse).map(|()| None),
            _ => Ok(None),
        };
        handled.unwrap_or_else(|error| {
            self.warn(&error);
            None
        })
    }

    fn handle_key(&mut self, key: KeyCode) -> Result<Option<Leave>> {
        self.message = None;
        if self.prompt.is_some() {
            return self.answer(key).map(|()| None);
        }
        // Any key closes the list of keys. Those that are meant to close it do nothing more.
        let showed_keys = std::mem::take(&mut self.shows_keys);
        if showed_keys && matches!(key, KeyCode::Esc | KeyCode::Char('?')) {
            return Ok(None);
        }
        let (session, view) = (&mut self.session, &mut self.view);
        match key {
            KeyCode::Char('q') => return self.quit().map(Some),
            KeyCode::Char('m') => return Ok(Some(Leave::Menu)),
            KeyCode::Enter => session.run_or_pause(),
            KeyCode::Esc => session.pause(),
            KeyCode::Char(' ') => session.step(1),
            KeyCode::Backspace => session.step_back(),
            KeyCode::Char('u') => session.undo()?,
            KeyCode::Char('+' | '=') => session.pace.faster(),
            KeyCode::Char('-') => session.pace.slower(),
            KeyCode::Left | KeyCode::Char('h') => view.pan([-PAN_COLUMNS, 0]),
            KeyCode::Right | KeyCode::Char('l') => view.pan([PAN_COLUMNS, 0]),
            KeyCode::Up | KeyCode::Char('k') => view.pan([0, -PAN_ROWS]),
            KeyCode::Down | KeyCode::Char('j') => view.pan([0, PAN_ROWS]),
            KeyCode::Char(bracket @ ('[' | ']')) => view.zoom(bracket == ']', None),
            KeyCode::Char('<' | ',') => self.change_pen(-1)?,
            KeyCode::Char('>' | '.') => self.change_pen(1)?,
            KeyCode::Char('f') => self.wants_fit = true,
            KeyCode::Char('t') => self.follows = !self.follows,
            KeyCode::Char('a') => self.ages = self.ages.is_none().then(Ages::default),
            KeyCode::Char('g') => self.prompt = Some((Prompt::Steps, String::new())),
            KeyCode::Char('s') => {
                // The file is a new one. If there are no edits to keep, it gets the present generation.
                let meant = if session.has_unsaved_edits() {
                    GenerationToSave::Design
                } else {
                    GenerationToSave::Snapshot
                };
                self.prompt = Some((Prompt::Path(meant), String::new()));
            }
            KeyCode::Char('?') => self.shows_keys = true,
            _ => {}
        }
        if !self.session.pace.is_running() {
            self.speedometer = Speedometer::default();
        }
        Ok(None)
    }

    /// Moves the pen to the next state or the one before, going round past the last. It skips state 0.
    fn change_pen(&mut self, step: i32) -> Result<()> {
        let rule = self.session.simulation().rule();
        let choices = i32::from(rule.states()) - 1;
        let pen = (i32::from(self.session.pen()) - 1 + step).rem_euclid(choices) as u8 + 1;
        self.session.set_pen(pen)?;
        self.tell(format!("A click draws state {}", rule.state_label(pen)));
        Ok(())
    }

    /// Refuses the first time if the edits cannot be autosaved, so that they can be saved elsewhere.
    fn quit(&mut self) -> Result<Leave> {
        if !self.was_warned
            && let Err(error) = self.session.autosave()
        {
            self.was_warned = true;
            refuse!("s saves, and q again quits; {error}");
        }
        Ok(Leave::Quit)
    }

    /// Gives a key to the prompt. A bad answer leaves the prompt open.
    fn answer(&mut self, key: KeyCode) -> Result<()> {
        let Some((prompt, text)) = &mut self.prompt else { return Ok(()) };
        match (key, *prompt, text.trim().to_owned()) {
            (KeyCode::Esc, ..) => {}
            (KeyCode::Enter, Prompt::Steps, text) => self.session.step_paced(text.parse()?),
            (KeyCode::Tab, Prompt::Path(meant), _) => {
                *prompt = Prompt::Path(if meant == GenerationToSave::Design {
                    GenerationToSave::Snapshot
                } else {
                    GenerationToSave::Design
                });
                return Ok(());
            }
            (KeyCode::Enter, Prompt::Path(meant), path) => {
                if path == "-" || std::path::Path::new(&path).exists() {
                    refuse!("{} is taken; choose another name", format::quoted(&path));
                }
                let written = self.session.save(&Output::new(path.as_ref())?, meant)?;
                self.tell(written.describe(&format::printable(&path)));
            }
            _ => {
                edit_line(text, key);
                return Ok(());
            }
        }
        self.prompt = None;
        Ok(())
    }

    fn handle_mouse(&mut self, mouse: &MouseEvent) -> Result<()> {
        let at = Position::new(mouse.column, mouse.row);
        match (mouse.kind, self.press) {
            (MouseEventKind::ScrollUp, _) => self.view.zoom(true, Some(at)),
            (MouseEventKind::ScrollDown, _) => self.view.zoom(false, Some(at)),
            (MouseEventKind::Down(_), _) => self.press = Some(MousePress { at, has_moved: false }),
            (MouseEventKind::Drag(_), Some(press)) => {
                let columns = i64::from(press.at.x) - i64::from(at.x);
                let rows = i64::from(press.at.y) - i64::from(at.y);
                self.view.pan([columns, rows]);
                self.press = Some(MousePress { at, has_moved: true });
            }
            (MouseEventKind::Up(MouseButton::Left), Some(press)) if !press.has_moved => {
                self.toggle_cell_at(at)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn toggle_cell_at(&mut self, at: Position) -> Result<()> {
        if self.view.cells_a_character() != [1, 1] {
            refuse!("Zoom in with ] until cells are letters, and then click.");
        }
        let grid = self.session.simulation().world().space.rect();
        let seen = self.view.camera().seen();
        let cell = self.view.cell_at(at).near().ok_or_else(too_far_to_edit)?;
        if seen.contains(cell) && grid.contains(cell) {
            self.session.toggle_cell(cell)?;
        }
        Ok(())
    }

    /// Fits the pattern if that was asked for, or else follows it if the view does.
    fn move_to_pattern(&mut self) -> Result<()> {
        if !self.wants_fit && !self.follows {
            return Ok(());
        }
        let default_view = self.view.camera().space().default_view();
        let bounds = self.session.cells().bounds()?.unwrap_or(default_view.into());
        if std::mem::take(&mut self.wants_fit) {
            self.view.fit(&bounds);
        } else {
            self.view.follow(&bounds);
        }
        Ok(())
    }

    pub fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [top, middle, bottom] = Layout::vertical(rows).areas(frame.area());
        self.view.set_area(middle);
        self.move_to_pattern()?;
        self.record_ages()?;
        let shading =
            Shading { ages: self.ages.as_ref(), wraps: false, exposure: Exposure::ByDensity };
        let (rule, camera) = (self.session.simulation().rule(), self.view.camera());
        let shades = shading.sample(self.session.cells(), &camera.blocks())?;
        self.view.paint(&shades, rule, frame.buffer_mut());
        let status = status_line(&mut self.session, &self.view, &mut self.speedometer)?;
        frame.render_widget(Paragraph::new(status).style(colours::bar()), top);
        frame.render_widget(Paragraph::new(self.last_line()).style(colours::bar()), bottom);
        if self.shows_keys {
            show_keys(frame, middle);
        }
        Ok(())
    }

    fn last_line(&self) -> Line<'_> {
        match (&self.message, &self.prompt) {
            (Some(message), _) => message.clone(),
            (None, Some((Prompt::Steps, text))) => Line::raw(format!(" How many steps? {text}▏")),
            (None, Some((Prompt::Path(meant), text))) => {
                let (design, present) = (self.session.design(), self.session.generation());
                let which = match meant {
                    _ if design == present => String::new(),
                    GenerationToSave::Design => {
                        format!(" the design, generation {} (Tab: the present),", design.short())
                    }
                    GenerationToSave::Present | GenerationToSave::Snapshot => {
                        format!(" generation {} (Tab: the design)", present.short())
                    }
                };
                Line::raw(format!(" Save{which} as (.tlife, .rle, …): {text}▏"))
            }
            (None, None) => main_keys(),
        }
    }
}
