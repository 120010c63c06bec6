//! The real binary, used as people and scripts use it.

mod bad_input;
mod golly;
mod run;
mod support;
mod verify;
#[cfg(target_os = "linux")]
mod window;
