//! The controls around the open worlds. This is plain egui: it runs the same in a window and in a test.
//!
//! [`LifeUi`] holds the parts, and is the only code that knows them all:
//!
//! - `tabs` has the open worlds. Each has a worker, and a `view`.
//! - `panels`, `dialogs` and the `keyboard` each keep their own state, and are lent what they show.
//!   They return an `intent` for whatever the user asks for.
//! - `tasks` does slow work in the background, such as loading and saving.
//!
//! `state.rs` has [`LifeUi`] itself, and four files add its methods. Start at `frame.rs`, which lays out
//! one frame. `commands.rs` says what each intent, menu item and key does, `files.rs` opens, saves and
//! exports, and `switching.rs` adds, shows and closes tabs.

mod action_states;
mod closing;
mod commands;
mod dialogs;
mod file_action;
mod files;
mod frame;
mod host;
mod intent;
mod keyboard;
mod panels;
mod paths;
mod pattern_name;
mod saving;
mod state;
mod switching;
mod tab;
mod tabs;
mod tasks;
mod view;
mod widgets;

#[cfg(test)]
mod tests;

pub use host::Host;
pub use state::LifeUi;
