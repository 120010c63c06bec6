//! A request to stop, which any thread can make and any can see.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::{Error, Result};

/// Whether some work has been asked to end early. Its clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(pub(super) Arc<AtomicBool>);

impl Interrupt {
    /// Asks the work to end.
    #[cfg(feature = "bindings")]
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the work has been asked to end.
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// An error if the work has been asked to end.
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_requested() {
            return Err(Error::stopped());
        }
        Ok(())
    }
}
