//! The terminal front end: the only module that knows ratatui.

mod board;
mod colours;
mod menu;
mod screen;
mod view;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::error::{catch_panic, refuse};
use crate::interrupt::Interrupt;
use crate::simulation::{Backend, Kept, Session, Simulation, Start};
use crate::{Error, Result};
use board::{Board, Leave};
pub use menu::Mode;
use menu::{Menu, Reply};
use screen::Screen;

/// The shortest time between frames, and the longest between looks at the signals.
const FRAME: Duration = Duration::from_millis(33);
const POLL: Duration = Duration::from_millis(100);

/// Whether there is a terminal to take over.
pub fn is_available() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|kind| kind == "dumb");
    io::stdout().is_terminal() && !is_dumb
}

/// Plays until the user leaves, from the menu if no world is given. The session that was in play
/// comes back however that ended, with the terminal restored.
pub fn play(backend: Backend, first: Option<(Start, Mode)>) -> (Option<Session>, Result<()>) {
    let mut app = App { backend, menu: None, board: None };
    let ended = catch_panic(|| app.play(first));
    let mut session = app.board.map(|board| board.session);
    // After a panic the engine may hold anything.
    let left = session
        .iter_mut()
        .filter(|_| matches!(ended, Err(Error::Device(_))))
        .try_for_each(Session::leave_device);
    (session, ended.and(left))
}

struct App {
    backend: Backend,
    /// The menu covers the board while it is open.
    menu: Option<Menu>,
    board: Option<Board>,
}

impl App {
    fn play(&mut self, first: Option<(Start, Mode)>) -> Result<()> {
        if !is_available() {
            refuse!(
                "`teralife term` needs a terminal; `teralife run --print` writes a board anywhere"
            );
        }
        match first {
            Some((start, mode)) => self.begin(start, mode)?,
            None => self.menu = Some(Menu::new(Kept::find())),
        }
        let interrupt = Interrupt::catch_with_hang_up()?;
        let mut screen = Screen::take()?;
        let (mut next_frame, mut is_stale) = (Instant::now(), true);
        while !interrupt.has_come() {
            let mut wake = Instant::now() + POLL;
            if let Some(board) = self.board.as_mut().filter(|_| self.menu.is_none()) {
                is_stale |= board.work()?;
                wake = board.session.next_due().map_or(wake, |due| due.min(wake));
            }
            if is_stale && Instant::now() >= next_frame {
                let start = Instant::now();
                self.draw(&mut screen)?;
                // A dear frame leaves most of the time to stepping.
                (next_frame, is_stale) = (start + FRAME.max(4 * start.elapsed()), false);
            }
            for event in screen.events_until(if is_stale { wake.min(next_frame) } else { wake })? {
                (next_frame, is_stale) = (next_frame.min(Instant::now() + FRAME), true);
                if self.hear(&event) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn begin(&mut self, start: Start, mode: Mode) -> Result<()> {
        let simulation = Simulation::new(start, self.backend.clone())?;
        if let Some(old) = self.board.as_mut().filter(|old| old.session.has_unsaved_edits()) {
            Kept::keep(&mut old.session)?;
        }
        (self.board, self.menu) = (Some(Board::new(simulation, mode)), None);
        Ok(())
    }

    fn draw(&mut self, screen: &mut Screen) -> Result<()> {
        screen.draw(|frame| match (&self.menu, &mut self.board) {
            (Some(menu), _) => {
                menu.draw(frame);
                Ok(())
            }
            (None, board) => board.iter_mut().try_for_each(|board| board.draw(frame)),
        })
    }

    /// Acts on an event, and says whether it is time to go.
    fn hear(&mut self, event: &Event) -> bool {
        if let Event::Key(key) = event {
            let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
            if key.kind == KeyEventKind::Release || is_control {
                return is_control && matches!(key.code, KeyCode::Char('c' | 'd' | 'q'));
            }
        }
        let Some(menu) = &mut self.menu else {
            let leave = self.board.as_mut().and_then(|board| board.hear(event));
            self.menu = (leave == Some(Leave::ForTheMenu)).then(|| Menu::new(None));
            return leave == Some(Leave::ForGood);
        };
        match menu.hear(event, &self.backend) {
            Some(Reply::Play(setup, mode)) => {
                let begun = setup.start().and_then(|start| self.begin(start, mode));
                if let (Err(error), Some(menu)) = (begun, &mut self.menu) {
                    menu.ask_again(&error);
                }
            }
            Some(Reply::Cancel) if self.board.is_none() => return true,
            Some(Reply::Cancel) => self.menu = None,
            None => {}
        }
        false
    }
}
