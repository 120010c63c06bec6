//! The outcome of a verification.

use serde::Serialize;

use super::fault::Fault;
use crate::util::count::JsonCount;

/// How a verification went.
#[derive(Debug)]
pub struct Verdict {
    /// What was compared, in words.
    pub compared: String,
    /// How far each checker came.
    pub checkers: Vec<CheckerReach>,
    /// Whether every generation was also stepped by other code than that which stepped the world.
    pub is_complete: bool,
    /// The first difference that was found.
    pub fault: Option<Fault>,
}

impl Verdict {
    pub fn is_verified(&self) -> bool {
        self.is_complete && self.fault.is_none()
    }
}

/// How far one checker agreed with the world. The JSON keys are a stable interface.
#[derive(Clone, Debug, Serialize)]
pub struct CheckerReach {
    pub engine: &'static str,
    /// The last generation at which it matched every cell. `None` if it matched at none.
    pub generation: Option<JsonCount>,
}
