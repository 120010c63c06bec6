//! The terminal front end: the only module that uses ratatui.

mod colours;
mod menu;
mod screen;
mod view;
mod world_screen;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::engine::EngineSelector;
use crate::session::{AutosaveFolder, Offer, Session};
use crate::simulation::{Simulation, Start};
use crate::util::error::{catch_panic, refuse};
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};
pub use menu::Mode;
use menu::{MenuResult, SetupMenu};
use screen::Terminal;
use world_screen::{Leave, WorldScreen};

/// The shortest time between frames, and the longest between checks for signals.
const FRAME: Duration = Duration::from_millis(33);
const POLL: Duration = Duration::from_millis(100);

/// Whether there is a terminal to take over.
pub fn is_available() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|kind| kind == "dumb");
    io::stdout().is_terminal() && !is_dumb
}

/// Plays until the user leaves, from the menu if no world is given. The current session is returned
/// even after an error, with the terminal restored.
pub fn play(
    selector: EngineSelector,
    first: Option<(Start, Mode)>,
) -> (Option<Session>, Result<()>) {
    let mut app = App { selector, menu: None, world_screen: None };
    let ended = catch_panic(|| app.play(first));
    let mut session = app.world_screen.map(|world_screen| world_screen.session);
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
    /// The menu covers the world while it is open.
    menu: Option<SetupMenu>,
    world_screen: Option<WorldScreen>,
}

impl App {
    fn play(&mut self, first: Option<(Start, Mode)>) -> Result<()> {
        if !is_available() {
            refuse!(
                "`teralife term` needs a terminal; `teralife run --print` writes a board anywhere"
            );
        }
        let offer = Offer::usual();
        match first {
            Some((start, mode)) => {
                let world_screen = self.begin(self.new_session(start)?, mode)?;
                if let Some(work) = offer.unsaved_work().next() {
                    world_screen.tell(format!("Unsaved work was kept, and m offers it: {work}"));
                }
            }
            None => self.menu = Some(SetupMenu::new(offer)),
        }
        let interrupt = Interrupt::catch_with_hang_up()?;
        let mut screen = Terminal::take()?;
        let (mut next_frame, mut is_stale) = (Instant::now(), true);
        while !interrupt.is_requested() {
            let mut wake = Instant::now() + POLL;
            if let Some(world_screen) = self.world_screen.as_mut().filter(|_| self.menu.is_none()) {
                is_stale |= world_screen.work(FRAME)?;
                wake = world_screen.session.next_due().map_or(wake, |due| due.min(wake));
            }
            if let Some(world_screen) = &mut self.world_screen {
                is_stale |= world_screen.autosave()?;
            }
            if is_stale && Instant::now() >= next_frame {
                let start = Instant::now();
                self.draw(&mut screen)?;
                // After a slow frame, waits longer, so that most of the time goes to stepping.
                next_frame = start + FRAME.max(4 * start.elapsed());
                is_stale = false;
            }
            for event in screen.events_until(if is_stale { wake.min(next_frame) } else { wake })? {
                next_frame = next_frame.min(Instant::now() + FRAME);
                is_stale = true;
                if self.handle_event(&event) {
                    return Ok(());
                }
            }
        }
        Ok(())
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
        if let Some(old) = self.world_screen.as_mut().filter(|old| old.session.has_unsaved_edits())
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

    /// Acts on an event, and returns whether to quit.
    fn handle_event(&mut self, event: &Event) -> bool {
        if let Event::Key(key) = event {
            let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
            if key.kind == KeyEventKind::Release || is_control {
                return is_control && matches!(key.code, KeyCode::Char('c' | 'd' | 'q'));
            }
        }
        let Some(menu) = &mut self.menu else {
            let leave = self
                .world_screen
                .as_mut()
                .and_then(|world_screen| world_screen.handle_event(event));
            self.menu = (leave == Some(Leave::Menu)).then(|| {
                let mut offer = Offer::usual();
                offer.worlds.retain(|world| world.is_unsaved());
                SetupMenu::new(offer)
            });
            return leave == Some(Leave::Quit);
        };
        let (session, mode) = match menu.handle_event(event, &self.selector) {
            Some(MenuResult::Play(setup, mode)) => {
                (setup.start().and_then(|start| self.new_session(start)), mode)
            }
            Some(MenuResult::Continue(world)) => (world.open(&self.selector), Mode::StepByStep),
            Some(MenuResult::Cancel) => {
                self.menu = None;
                return self.world_screen.is_none();
            }
            None => return false,
        };
        let begun = session.and_then(|session| self.begin(session, mode).map(drop));
        if let (Err(error), Some(menu)) = (begun, &mut self.menu) {
            menu.ask_again(&error);
        }
        false
    }
}
