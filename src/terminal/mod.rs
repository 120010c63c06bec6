//! The terminal front end: the only module that uses ratatui.

mod colours;
mod keys;
mod menu;
mod questions;
mod screen;
mod status;
mod view;
mod world_screen;

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::engine::EngineSelector;
use crate::rule::RuleAccess;
use crate::session::{AutosaveFolder, AvailableAutosaves, Session};
use crate::simulation::{Simulation, Start};
use crate::util::error::{catch_panic, refuse};
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};
pub use menu::Mode;
use menu::{MenuResult, SetupMenu};
use screen::Terminal;
use world_screen::{Leave, WorldScreen};

/// The shortest time between frames.
const FRAME: Duration = Duration::from_millis(33);
/// The longest time between checks for signals.
const POLL: Duration = Duration::from_millis(100);
/// Drawing gets at most one part in this many of the time, so that most of it goes to stepping.
const DRAWING_SHARE: u32 = 4;

/// Whether there is a terminal to take over.
pub fn is_available() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|kind| kind == "dumb");
    io::stdout().is_terminal() && !is_dumb
}

/// Plays until the user leaves, from the menu if no world is given. The current session is returned
/// even after an error, with the terminal restored.
pub fn play(
    selector: EngineSelector,
    rule_access: RuleAccess,
    first: Option<(Start, Mode)>,
) -> (Option<Session>, Result<()>) {
    let mut app = App { selector, rule_access, menu: None, world_screen: None };
    let ended = catch_panic(|| app.play(first));
    let mut session = app.world_screen.map(|world_screen| world_screen.session);
    if let Some(session) = &mut session {
        session.pause();
    }
    // After a panic or a device failure, the engine's cells cannot be trusted.
    let left = match &mut session {
        Some(session) if ended.as_ref().is_err_and(Error::is_device_failure) => {
            session.leave_device()
        }
        _ => Ok(()),
    };
    (session, ended.and(left))
}

struct App {
    selector: EngineSelector,
    /// Where the menu finds the rules that it is given by name.
    rule_access: RuleAccess,
    /// The menu covers the world while it is open.
    menu: Option<SetupMenu>,
    /// `None` until the first world is made.
    world_screen: Option<WorldScreen>,
}

impl App {
    fn play(&mut self, first: Option<(Start, Mode)>) -> Result<()> {
        if !is_available() {
            refuse!(
                "`teralife term` needs a terminal; `teralife run --print` writes a board anywhere"
            );
        }
        let offer = AvailableAutosaves::usual();
        match first {
            Some((start, mode)) => {
                let world_screen = self.begin(self.new_session(start)?, mode)?;
                if let Some(work) = offer.unsaved_work().next() {
                    world_screen
                        .tell(format!("Unsaved work was kept, and Ctrl+N offers it: {work}"));
                }
            }
            None => self.menu = Some(SetupMenu::new(offer, self.rule_access.clone())),
        }
        self.run_event_loop()
    }

    /// Steps, draws and handles events by turns, until the user leaves or a signal comes.
    fn run_event_loop(&mut self) -> Result<()> {
        let interrupt = Interrupt::catch_with_hang_up()?;
        let mut screen = Terminal::take()?;
        let mut next_frame = Instant::now();
        // Whether something has changed since the last frame.
        let mut is_stale = true;
        // Whether an event has yet to be answered. That comes before any more stepping.
        let mut owes_an_answer = false;
        while !interrupt.is_requested() {
            let mut wake = Instant::now() + POLL;
            if let Some(world_screen) = &mut self.world_screen {
                let is_within_a_stride = world_screen.session.is_within_a_stride();
                if self.menu.is_none() && (!owes_an_answer || is_within_a_stride) {
                    is_stale |= world_screen.work(FRAME)?;
                    wake = world_screen.session.next_due().map_or(wake, |due| due.min(wake));
                }
                is_stale |= world_screen.autosave()?;
            }
            if is_stale && Instant::now() >= next_frame && !self.is_within_a_stride() {
                let start = Instant::now();
                self.draw(&mut screen)?;
                next_frame = start + FRAME.max(DRAWING_SHARE * start.elapsed());
                is_stale = false;
                owes_an_answer = false;
            }
            if is_stale {
                wake = wake.min(next_frame);
            }
            for event in screen.events_until(wake)? {
                // A key is answered soon, however slow the last frame was.
                next_frame = next_frame.min(Instant::now() + FRAME);
                is_stale = true;
                owes_an_answer |= event.is_key();
                if self.handle_event(&event).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Whether the world is at a generation that is not to be shown.
    fn is_within_a_stride(&self) -> bool {
        self.world_screen.as_ref().is_some_and(|shown| shown.session.is_within_a_stride())
    }

    fn new_session(&self, start: Start) -> Result<Session> {
        let mut session = Session::new(Simulation::selected(start, &self.selector)?);
        if let Ok(folder) = AutosaveFolder::usual() {
            session.autosave_in(folder);
        }
        Ok(session)
    }

    /// Shows a session in place of the last, whose unsaved work is autosaved.
    fn begin(&mut self, session: Session, mode: Mode) -> Result<&mut WorldScreen> {
        if let Some(old) = &mut self.world_screen
            && old.session.has_unsaved_edits()
        {
            old.session.autosave_at_the_end(&AutosaveFolder::usual()?, false)?;
        }
        self.menu = None;
        Ok(self.world_screen.insert(WorldScreen::new(session, mode)))
    }

    fn draw(&mut self, screen: &mut Terminal) -> Result<()> {
        screen.draw(|frame| match (&self.menu, &mut self.world_screen) {
            (Some(menu), _) => {
                menu.draw(frame);
                Ok(())
            }
            (None, Some(world_screen)) => world_screen.draw(frame),
            (None, None) => Ok(()),
        })
    }

    /// Acts on an event. It breaks if the user quits.
    fn handle_event(&mut self, event: &Event) -> ControlFlow<()> {
        if let Event::Key(key) = event {
            let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
            if is_control && matches!(key.code, KeyCode::Char('c' | 'd' | 'q')) {
                return ControlFlow::Break(());
            }
            if (is_control && self.menu.is_some()) || key.kind == KeyEventKind::Release {
                return ControlFlow::Continue(());
            }
        }
        if let Some(menu) = &mut self.menu {
            match menu.handle_event(event, &self.selector) {
                Some(MenuResult::Play(setup, mode)) => {
                    let session = setup.start().and_then(|start| self.new_session(start));
                    self.leave_menu_for(session, mode);
                }
                Some(MenuResult::Continue(world)) => {
                    self.leave_menu_for(world.open(&self.selector), Mode::StepByStep);
                }
                Some(MenuResult::Cancel) if self.world_screen.is_none() => {
                    return ControlFlow::Break(());
                }
                Some(MenuResult::Cancel) => self.menu = None,
                None => {}
            }
        } else if let Some(world_screen) = &mut self.world_screen {
            match world_screen.handle_event(event) {
                Some(Leave::Quit) => return ControlFlow::Break(()),
                Some(Leave::Menu) => self.reopen_menu(),
                None => {}
            }
        }
        ControlFlow::Continue(())
    }

    /// Opens the menu over a world. Of the autosaves, it then offers only unsaved work.
    fn reopen_menu(&mut self) {
        let mut offer = AvailableAutosaves::usual();
        offer.worlds.retain(|world| world.is_unsaved());
        self.menu = Some(SetupMenu::new(offer, self.rule_access.clone()));
    }

    /// Shows the session that the menu asked for. If it could not be made, the menu stays and says why.
    fn leave_menu_for(&mut self, session: Result<Session>, mode: Mode) {
        let begun = session.and_then(|session| self.begin(session, mode).map(drop));
        if let (Err(error), Some(menu)) = (begun, &mut self.menu) {
            menu.ask_again(&error);
        }
    }
}
