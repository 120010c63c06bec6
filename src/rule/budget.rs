//! A limit on the memory of the rules that strangers give to a server.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::util::format;
use crate::{Error, Result};

/// The memory that visitors' rule files, range rules and the like may take together. Its clones
/// share one count.
#[derive(Clone, Debug)]
pub struct RuleBudget {
    limit: usize,
    /// The sum of the bytes of every [`Charge`] that exists. The last rule that was let in may have
    /// taken it past the limit, since a rule's size is known only once it is compiled.
    used: Arc<AtomicUsize>,
}

impl RuleBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Arc::default() }
    }

    /// Whether a rule that is not yet in memory would be refused.
    pub fn is_full(&self) -> bool {
        self.used.load(Ordering::Relaxed) > self.limit
    }

    pub(super) fn check_has_room(&self) -> Result<()> {
        if self.is_full() {
            return Err(Error::Limit(format!(
                "this server has no room for another rule of this kind: the boards in use have {} of them; try again later",
                format::bytes(self.limit as u64)
            )));
        }
        Ok(())
    }

    pub(super) fn charge(&self, bytes: usize) -> Charge {
        self.used.fetch_add(bytes, Ordering::Relaxed);
        Charge { used: self.used.clone(), bytes }
    }
}

/// One rule's share of a budget, which is given back when this is dropped.
pub(super) struct Charge {
    used: Arc<AtomicUsize>,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.used.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
