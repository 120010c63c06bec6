//! General utilities: errors, large counts, files, formatting, signals, memory limits and throttling.

pub mod atomic_file;
pub mod count;
pub mod error;
pub mod format;
pub mod interrupt;
pub mod lock;
pub mod memory;
pub mod prefetch;
pub mod remedy;
pub mod split_mix;
pub mod text;
pub mod threads;
pub mod throttle;
pub mod time;
#[cfg(windows)]
mod windows;
