//! What any program needs: errors, large counts, formatting, and the operating system.
//!
//! Below the front ends, only [`time`], [`threads`], [`files`] and [`memory`] reach the system. They
//! hold all that differs in a browser, except that a browser has no signals.

pub mod count;
pub mod engine_note;
pub mod error;
pub mod files;
pub mod format;
pub mod interrupt;
pub mod memory;
pub mod prefetch;
pub mod remedy;
#[cfg(not(target_family = "wasm"))]
mod signals;
#[cfg(any(test, target_family = "wasm"))]
mod small_decoder;
pub mod split_mix;
pub mod text;
pub mod threads;
pub mod throttle;
pub mod time;
#[cfg(windows)]
mod windows_console;

/// Whether this is the library's build for a browser.
pub const IN_A_BROWSER: bool = cfg!(target_family = "wasm");
