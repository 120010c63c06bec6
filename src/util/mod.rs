//! General utilities: errors, files, formatting, signals, memory limits and throttling.

pub mod atomic_file;
pub mod error;
pub mod format;
pub mod interrupt;
pub mod memory;
pub mod remedy;
pub mod throttle;
