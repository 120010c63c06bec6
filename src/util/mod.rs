//! What any program needs, with nothing of Life in it.

pub mod atomic_file;
pub mod error;
pub mod format;
pub mod interrupt;
pub mod memory;
pub mod remedy;
pub mod throttle;
