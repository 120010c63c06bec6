//! Turns the signals that would end the program into an [`Interrupt`].

use signal_hook::consts::{SIGINT, SIGTERM};

use super::error::Result;
use super::interrupt::Interrupt;

impl Interrupt {
    /// Catches SIGINT and SIGTERM, which from now on only set the flag. On Windows it also catches
    /// Ctrl+Break and the closing of the console.
    pub(crate) fn catch() -> Result<Self> {
        let interrupt = Self::default();
        interrupt.request_on(SIGINT)?;
        interrupt.request_on(SIGTERM)?;
        #[cfg(windows)]
        super::windows_console::catch_events(interrupt.0.clone())?;
        Ok(interrupt)
    }

    /// Catches all that [`Interrupt::catch`] does, and also SIGHUP (the terminal has closed) and
    /// SIGQUIT (Ctrl+\).
    pub(crate) fn catch_with_hang_up() -> Result<Self> {
        let interrupt = Self::catch()?;
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT] {
            interrupt.request_on(signal)?;
        }
        Ok(interrupt)
    }

    fn request_on(&self, signal: i32) -> Result<()> {
        signal_hook::flag::register(signal, self.0.clone())?;
        Ok(())
    }
}
