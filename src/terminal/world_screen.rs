//! The screen that shows a world, and its keys.

use std::time::{Duration, Instant};

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Constraint, Layout, Position, Rect as Area};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::colours;
use super::menu::{Mode, edit_line};
use super::view::CharacterView;
use crate::Result;
use crate::engine::CellReaderExt;
use crate::pattern::Output;
use crate::session::{Meant, Pace, SPEEDS, Session, Speedometer, too_far_to_edit};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::picture::{Ages, Shading};

/// The last line shows the first six, each up to any semicolon.
const KEYS: [(&str, &str); 16] = [
    ("Enter", "run or pause"),
    ("Space", "step"),
    ("q", "quit"),
    ("?", "all keys"),
    ("arrows", "pan; or drag"),
    ("[ ]", "zoom; or the wheel"),
    ("+ -", "speed"),
    ("f", "fit the pattern"),
    ("t", "follow the pattern, or not"),
    ("g", "run a number of steps"),
    ("Backspace", "step back"),
    ("click", "toggle a cell; u undoes"),
    ("< >", "the state to draw"),
    ("a", "colour by age, or not"),
    ("s", "save to a file"),
    ("m", "the menu, for a new world"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Menu,
    Quit,
}

/// What the last line is asking for.
#[derive(Clone, Copy)]
enum Prompt {
    Steps,
    Path(Meant),
}

pub struct WorldScreen {
    pub session: Session,
    view: CharacterView,
    wants_fit: bool,
    follows: bool,
    ages: Option<Ages>,
    speedometer: Speedometer,
    /// Where the held button was last seen, and whether it has moved since it went down.
    held: Option<(Position, bool)>,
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
            held: None,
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
        let (before, camera) = (status(&self.session), self.view.camera());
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

    /// Autosaves any edits that are due, and says whether there is a failure to show.
    pub fn autosave(&mut self) -> Result<bool> {
        match self.session.autosave_if_due() {
            Err(error) if !error.is_device_failure() => {
                self.message = Some(Line::styled(format!(" {error}"), colours::warning()));
                Ok(true)
            }
            autosaved => autosaved.map(|()| false),
        }
    }

    fn record_ages(&mut self) -> Result<()> {
        let (generation, camera) = (self.session.generation(), self.view.camera());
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
            self.message = Some(Line::styled(format!(" {error}"), colours::warning()));
            None
        })
    }

    fn handle_key(&mut self, key: KeyCode) -> Result<Option<Leave>> {
        self.message = None;
        if self.prompt.is_some() {
            return self.answer(key).map(|()| None);
        }
        if std::mem::take(&mut self.shows_keys) && matches!(key, KeyCode::Esc | KeyCode::Char('?'))
        {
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
            KeyCode::Left | KeyCode::Char('h') => view.pan([-8, 0]),
            KeyCode::Right | KeyCode::Char('l') => view.pan([8, 0]),
            KeyCode::Up | KeyCode::Char('k') => view.pan([0, -4]),
            KeyCode::Down | KeyCode::Char('j') => view.pan([0, 4]),
            KeyCode::Char(bracket @ ('[' | ']')) => view.zoom(bracket == ']', None),
            KeyCode::Char(key @ ('<' | ',' | '>' | '.')) => {
                let rule = session.simulation().rule();
                let (pen, last) = (session.pen(), (rule.states() - 1) as u8);
                let pen = match key {
                    '<' | ',' if pen == 1 => last,
                    '<' | ',' => pen - 1,
                    _ => pen % last + 1,
                };
                session.set_pen(pen)?;
                self.message =
                    Some(Line::raw(format!(" A click draws state {}", rule.state_label(pen))));
            }
            KeyCode::Char('f') => self.wants_fit = true,
            KeyCode::Char('t') => self.follows = !self.follows,
            KeyCode::Char('a') => self.ages = self.ages.is_none().then(Ages::default),
            KeyCode::Char('g') => self.prompt = Some((Prompt::Steps, String::new())),
            KeyCode::Char('s') => {
                // The file is a new one, so with no edits to keep, it is the present that is wanted.
                let meant =
                    if session.has_unsaved_edits() { Meant::Design } else { Meant::Snapshot };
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

    /// A bad answer leaves the prompt open.
    fn answer(&mut self, key: KeyCode) -> Result<()> {
        let Some((prompt, text)) = &mut self.prompt else { return Ok(()) };
        match (key, *prompt, text.trim().to_owned()) {
            (KeyCode::Esc, ..) => {}
            (KeyCode::Enter, Prompt::Steps, text) => self.session.step_paced(text.parse()?),
            (KeyCode::Tab, Prompt::Path(meant), _) => {
                *prompt = Prompt::Path(if meant == Meant::Design {
                    Meant::Snapshot
                } else {
                    Meant::Design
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
        match (mouse.kind, self.held) {
            (MouseEventKind::ScrollUp, _) => self.view.zoom(true, Some(at)),
            (MouseEventKind::ScrollDown, _) => self.view.zoom(false, Some(at)),
            (MouseEventKind::Down(_), _) => self.held = Some((at, false)),
            (MouseEventKind::Drag(_), Some((from, _))) => {
                self.view.pan(
                    [(from.x, at.x), (from.y, at.y)].map(|(a, b)| i64::from(a) - i64::from(b)),
                );
                self.held = Some((at, true));
            }
            (MouseEventKind::Up(MouseButton::Left), Some((_, false))) => {
                if self.view.cells_a_character() != [1, 1] {
                    refuse!("Zoom in with ] until cells are letters, and then click.");
                }
                let grid = self.session.simulation().world().space.rect();
                let seen = self.view.camera().seen();
                let cell = self.view.cell_at(at).near().ok_or_else(too_far_to_edit)?;
                if seen.contains(cell) && grid.contains(cell) {
                    self.session.toggle_cell(cell)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [top, middle, bottom] = Layout::vertical(rows).areas(frame.area());
        self.view.set_area(middle);
        if self.wants_fit || self.follows {
            let bounds = self
                .session
                .cells()
                .bounds()?
                .unwrap_or(self.view.camera().space().default_view().into());
            if std::mem::take(&mut self.wants_fit) {
                self.view.fit(&bounds)
            } else {
                self.view.follow(&bounds)
            }
        }
        self.record_ages()?;
        let shading = Shading { ages: self.ages.as_ref(), wraps: false };
        let (rule, camera) = (self.session.simulation().rule(), self.view.camera());
        let shades = match camera.space().grid() {
            Some(_) => shading.sample(self.session.cells(), camera.blocks())?,
            None => shading.sample_plane(self.session.cells(), &camera.squares())?,
        };
        self.view.paint(&shades, rule, frame.buffer_mut());
        frame.render_widget(self.status()?.style(colours::bar()), top);
        frame.render_widget(Paragraph::new(self.last_line()).style(colours::bar()), bottom);
        if self.shows_keys {
            show_keys(frame, middle);
        }
        Ok(())
    }

    fn status(&mut self) -> Result<Paragraph<'static>> {
        let population = self.session.cells().exact_population()?;
        let simulation = self.session.simulation();
        self.speedometer.record(Instant::now(), simulation.exact_generation().clone());
        let speed = Pace::describe(self.session.pace.setting());
        let pace = match self.speedometer.rate() {
            _ if !self.session.is_running() => format!("paused ({speed})"),
            Some(rate) if self.session.pace.setting() > SPEEDS.len() => {
                format!("{} gen/s ({speed})", format::scaled(rate))
            }
            Some(rate) if !self.session.pace.is_slow() => {
                format!("{} gen/s", format::scaled(rate))
            }
            _ => speed,
        };
        let seed = simulation.seed().map(|seed| format!("  seed {seed}")).unwrap_or_default();
        let [across, down] = self.view.cells_a_character();
        let scale = match down.saturating_u64() {
            1 => String::new(),
            ..1_000_000 => format!("  {across}x{down} a character"),
            _ => format!("  1:2^{}", self.view.camera().level()),
        };
        let (size, rule) = (simulation.world().space.size_label(), simulation.rule());
        Ok(Paragraph::new(Line::from(vec![
            Span::raw(format!(" generation {}", simulation.exact_generation().short())),
            Span::raw(format!("  population {}  ", population.short())),
            Span::styled(pace, colours::accent()),
            Span::styled(format!("{scale}  {size}  {rule}{seed}"), colours::faint()),
        ])))
    }

    fn last_line(&self) -> Line<'_> {
        match (&self.message, &self.prompt) {
            (Some(message), _) => message.clone(),
            (None, Some((Prompt::Steps, text))) => Line::raw(format!(" How many steps? {text}▏")),
            (None, Some((Prompt::Path(meant), text))) => {
                let (design, present) = (self.session.design(), self.session.generation());
                let which = match meant {
                    _ if design == present => String::new(),
                    Meant::Design => {
                        format!(" the design, generation {} (Tab: the present),", design.short())
                    }
                    Meant::Present | Meant::Snapshot => {
                        format!(" generation {} (Tab: the design)", present.short())
                    }
                };
                Line::raw(format!(" Save{which} as (.tlife, .rle, …): {text}▏"))
            }
            (None, None) => Line::from_iter(KEYS[..6].iter().flat_map(|(key, does)| {
                let brief = does.split(';').next().unwrap_or(does);
                [
                    Span::styled(format!(" {key} "), colours::accent()),
                    Span::raw(format!("{brief} ")),
                ]
            })),
        }
    }
}

fn show_keys(frame: &mut Frame, area: Area) {
    let line = |(key, does): (&str, &'static str)| {
        Line::from(vec![Span::styled(format!("{key:11}"), colours::accent()), Span::raw(does)])
    };
    let area = area.centered(Constraint::Length(42), Constraint::Length(KEYS.len() as u16 + 2));
    let border = Block::bordered().title(" Keys ").padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(
        Paragraph::new(KEYS.map(line).to_vec()).block(border).style(colours::bar()),
        area,
    );
}
