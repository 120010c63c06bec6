//! The screen that shows a world, and its keys.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ratatui::Frame;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::{Constraint, Layout, Position};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::colours;
use super::keys::{main_keys, show_keys};
use super::menu::{Mode, edit_line};
use super::status::status_line;
use super::view::CharacterView;
use crate::engine::CellReaderExt;
use crate::grid::{BigPoint, BigRect};
use crate::pattern::Output;
use crate::session::{DEFAULT_LONG_STEP, GenerationToSave, Session, Speedometer, too_far_to_edit};
use crate::simulation::fields::count_from_one;
use crate::simulation::usual_ending;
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
    /// How many generations to run.
    Steps,
    /// How many generations each step has.
    StepSize,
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
            Event::Key(key) => self.handle_key(key),
            Event::Mouse(mouse) => self.handle_mouse(mouse).map(|()| None),
            _ => Ok(None),
        };
        handled.unwrap_or_else(|error| {
            self.warn(&error);
            None
        })
    }

    /// The keys are the window's, as far as the terminal has its commands.
    fn handle_key(&mut self, key: &KeyEvent) -> Result<Option<Leave>> {
        self.message = None;
        self.session.leave_the_stride()?;
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        if self.prompt.is_some() {
            return if is_control { Ok(None) } else { self.answer(key.code).map(|()| None) };
        }
        // Any key closes the list of keys. Those that are meant to close it do nothing more.
        let showed_keys = std::mem::take(&mut self.shows_keys);
        if showed_keys && matches!(key.code, KeyCode::Esc | KeyCode::Char('?' | 'h')) {
            return Ok(None);
        }
        match key.code {
            KeyCode::Char('n') if is_control => return Ok(Some(Leave::Menu)),
            KeyCode::Char(letter) if is_control => self.handle_control_key(letter)?,
            KeyCode::Char('q') => return self.quit().map(Some),
            code => self.handle_plain_key(code)?,
        }
        if !self.session.pace.is_running() {
            self.speedometer = Speedometer::default();
        }
        Ok(None)
    }

    fn handle_control_key(&mut self, letter: char) -> Result<()> {
        match letter {
            'z' => self.session.undo()?,
            'y' => self.session.redo()?,
            'r' => self.session.reset(),
            'g' => self.prompt = Some((Prompt::Steps, String::new())),
            's' => {
                // The file is a new one. If there are no edits to keep, it gets the present generation.
                let meant = if self.session.has_unsaved_edits() {
                    GenerationToSave::Design
                } else {
                    GenerationToSave::Snapshot
                };
                self.prompt = Some((Prompt::Path(meant), String::new()));
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_plain_key(&mut self, key: KeyCode) -> Result<()> {
        let Self { session, view, .. } = self;
        match key {
            KeyCode::Enter => session.run_or_pause(),
            KeyCode::Esc => session.pause(),
            KeyCode::Char(' ') => session.step(1),
            KeyCode::Tab => {
                let long_step = session.pace.speed().long_step();
                session.take_a_stride(long_step.unwrap_or(DEFAULT_LONG_STEP.into()));
            }
            KeyCode::Char('T') => self.prompt = Some((Prompt::StepSize, String::new())),
            KeyCode::Backspace => session.step_back(),
            KeyCode::Char('z') => session.undo()?,
            KeyCode::Char('Z') => session.redo()?,
            KeyCode::Char('+' | '=') => session.pace.faster(),
            KeyCode::Char('-') => session.pace.slower(),
            KeyCode::Left => view.pan([-PAN_COLUMNS, 0]),
            KeyCode::Right => view.pan([PAN_COLUMNS, 0]),
            KeyCode::Up => view.pan([0, -PAN_ROWS]),
            KeyCode::Down => view.pan([0, PAN_ROWS]),
            KeyCode::Char(bracket @ ('[' | ']')) => view.zoom(bracket == ']', None),
            KeyCode::Char('m') => view.centre_on(BigPoint::ORIGIN),
            KeyCode::Char(',') => self.move_pen(-1),
            KeyCode::Char('.') => self.move_pen(1),
            KeyCode::Char('f') => self.wants_fit = true,
            KeyCode::Char('t') => self.follows = !self.follows,
            KeyCode::Char('o') => self.ages = self.ages.is_none().then(Ages::default),
            KeyCode::Char('?' | 'h') | KeyCode::F(1) => self.shows_keys = true,
            _ => {}
        }
        Ok(())
    }

    fn move_pen(&mut self, places: i32) {
        self.session.move_pen(places);
        let label = self.session.simulation().rule().state_label(self.session.pen());
        self.tell(format!("A click draws state {label}"));
    }

    /// Refuses the first time if the edits cannot be autosaved, so that they can be saved elsewhere.
    fn quit(&mut self) -> Result<Leave> {
        if !self.was_warned
            && let Err(error) = self.session.autosave()
        {
            self.was_warned = true;
            refuse!("Ctrl+S saves, and q again quits; {error}");
        }
        Ok(Leave::Quit)
    }

    /// Gives a key to the prompt. A bad answer leaves the prompt open.
    fn answer(&mut self, key: KeyCode) -> Result<()> {
        let Some((prompt, text)) = &mut self.prompt else { return Ok(()) };
        match (key, *prompt, text.trim().to_owned()) {
            (KeyCode::Esc, ..) => {}
            (KeyCode::Enter, Prompt::Steps, text) => self.session.step_paced(text.parse()?),
            (KeyCode::Enter, Prompt::StepSize, text) => {
                let speed = self.session.pace.speed().with_step(count_from_one(&text)?);
                self.session.pace.set_speed(speed);
            }
            (KeyCode::Tab, Prompt::Path(meant), _) => {
                *prompt = Prompt::Path(if meant == GenerationToSave::Design {
                    GenerationToSave::Snapshot
                } else {
                    GenerationToSave::Design
                });
                return Ok(());
            }
            (KeyCode::Enter, Prompt::Path(meant), path) => self.save(path.into(), meant)?,
            _ => {
                edit_line(text, key);
                return Ok(());
            }
        }
        self.prompt = None;
        Ok(())
    }

    /// Saves in a new file. A name with no ending gets the usual one.
    fn save(&mut self, mut path: PathBuf, meant: GenerationToSave) -> Result<()> {
        let session = &mut self.session;
        if path.extension().is_none() && !path.is_dir() && path != Path::new("-") {
            let world = session.simulation().world();
            path.add_extension(usual_ending(world, &session.generation(), session.metadata()));
        }
        if path == Path::new("-") || path.exists() {
            refuse!("{} is taken; choose another name", format::quoted(&path.to_string_lossy()));
        }
        let written = session.save(&Output::new(&path)?, meant)?;
        self.tell(written.describe(&format::path(&path)));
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
            self.session.leave_the_stride()?;
            self.session.toggle_cell(cell)?;
        }
        Ok(())
    }

    /// Fits the pattern if that was asked for, or else follows it if the view does.
    fn move_to_pattern(&mut self, bounds: Option<BigRect>) {
        let default_view = self.view.camera().space().default_view();
        let bounds = bounds.unwrap_or(default_view.into());
        if std::mem::take(&mut self.wants_fit) {
            self.view.fit(&bounds);
        } else if self.follows {
            self.view.follow(&bounds);
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [top, middle, bottom] = Layout::vertical(rows).areas(frame.area());
        self.view.set_area(middle);
        let (population, bounds) = self.session.cells().population_and_bounds()?;
        self.move_to_pattern(bounds.clone());
        self.record_ages()?;
        let simulation = self.session.simulation();
        let is_a_soup = simulation.seed().is_some();
        let exposure = Exposure::usual(simulation.world().space, is_a_soup, &population, bounds);
        let shading = Shading { ages: self.ages.as_ref(), wraps: false, exposure };
        let (rule, camera) = (self.session.simulation().rule(), self.view.camera());
        let shades = shading.sample(self.session.cells(), &camera.blocks())?;
        self.view.paint(&shades, rule, frame.buffer_mut());
        let status = status_line(&self.session, &population, &self.view, &mut self.speedometer);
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
            (None, Some((Prompt::StepSize, text))) => {
                Line::raw(format!(" How many generations in a step? {text}▏"))
            }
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
