//! A request to stop, which any thread can make and any can see.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether some work has been asked to end early. Its clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(pub(super) Arc<AtomicBool>);

impl Interrupt {
    #[cfg(feature = "bindings")]
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
