//! Sets up the terminal for full-screen use, and restores it.

use std::sync::mpsc::{self, Receiver};
use std::time::Instant;
use std::{io, panic, thread};

use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use ratatui::crossterm::execute;
use ratatui::{DefaultTerminal, Frame};

use crate::Result;

/// The most events that wait to be handled, and that are handled between two frames. A long paste
/// then holds up neither the memory nor the display.
const MAX_EVENTS: usize = 256;

/// Restores the terminal when it is dropped, and before a panic's message.
pub struct Terminal {
    /// `None` only while it is dropped.
    terminal: Option<DefaultTerminal>,
    events: Receiver<io::Result<Event>>,
}

impl Terminal {
    pub fn take() -> Result<Self> {
        let terminal = ratatui::try_init().inspect_err(|_| restore())?;
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            hook(panic);
        }));
        // Reading never returns from a terminal that has hung up, so it has a thread of its own.
        let (sender, events) = mpsc::sync_channel(MAX_EVENTS);
        thread::spawn(move || while sender.send(event::read()).is_ok() {});
        let screen = Self { terminal: Some(terminal), events };
        execute!(io::stdout(), EnableMouseCapture)?;
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame) -> Result<()>) -> Result<()> {
        let mut drawn = Ok(());
        if let Some(terminal) = &mut self.terminal {
            terminal.draw(|frame| drawn = draw(frame))?;
        }
        drawn
    }

    /// The events that are waiting, or else the first before the deadline.
    pub fn events_until(&self, deadline: Instant) -> Result<Vec<Event>> {
        let first = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let others = self.events.try_iter().take(MAX_EVENTS);
        Ok(first.into_iter().chain(others).collect::<io::Result<_>>()?)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Some(mut terminal) = self.terminal.take()
            && terminal.show_cursor().is_err()
        {
            // Its own `drop` would try again, and panic when it prints the error to a closed
            // terminal.
            std::mem::forget(terminal);
        }
        restore();
    }
}

/// A terminal that cannot be written to needs no restoring.
fn restore() {
    let _ = execute!(io::stdout(), DisableMouseCapture);
    let _ = ratatui::try_restore();
}
