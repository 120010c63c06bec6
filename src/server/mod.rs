//! The web server: the only module that uses axum. `docs/web.md` gives its routes and limits.
//!
//! `crate::page` says what a board does. This module carries that over HTTP, tells visitors apart, and
//! shares the memory and the disk among their boards.
//!
//! A request passes `auth`, which names its visitor, and goes to one of the `routes`. The route calls
//! `Site::visit`, which finds the visitor's entry in `boards`, loads their board if it is only on the
//! disk, runs the route's job on the board, and saves it.

mod auth;
mod board_entry;
mod board_store;
mod boards;
mod connections;
mod cost;
mod downloads;
mod headers;
mod home_page;
mod http_error;
mod identify;
mod lifecycle;
mod limits;
mod live;
mod log;
mod new_board;
mod reply_limiter;
mod routes;
mod save_schedule;
mod secret;
mod share_page;
mod shares;
mod site;
mod token;
mod visit;

#[cfg(test)]
mod tests;
pub use lifecycle::{Server, ServerSettings};
pub use limits::Limits;
