//! Turns the signals that would end the program into a request to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Result;

/// Whether the program has been asked to end, by a signal or by its console.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Catches SIGINT and SIGTERM, which from now on only set the flag. On Windows it also catches
    /// Ctrl+Break and the closing of the console.
    pub fn catch() -> Result<Self> {
        let interrupt = Self::default();
        interrupt.add(SIGINT)?;
        interrupt.add(SIGTERM)?;
        #[cfg(windows)]
        super::windows_console::catch_events(interrupt.0.clone())?;
        Ok(interrupt)
    }

    /// Also catches SIGHUP (the terminal closed) and SIGQUIT (Ctrl+\).
    pub fn catch_with_hang_up() -> Result<Self> {
        let interrupt = Self::catch()?;
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT] {
            interrupt.add(signal)?;
        }
        Ok(interrupt)
    }

    fn add(&self, signal: i32) -> Result<()> {
        signal_hook::flag::register(signal, self.0.clone())?;
        Ok(())
    }

    #[cfg(feature = "bindings")]
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
