//! The host of the static site: it keeps boards in a browser's worker, as the server does behind HTTP.
//!
//! The crate in `browser/` passes each of the script's messages to [`WorkerHost::answer`], which is
//! the place to start reading. Both a message and its reply are as in `page::message`.
//!
//! | file | job |
//! |---|---|
//! | `host` | the messages, and the boards that they name |
//! | `opening` | reads the request for a new board, and chooses its engine |
//! | `graphics` | the visitor's GPU, and the canvas that it draws on |
//! | `sizing` | how large a soup the device runs smoothly |
//! | `verify` | checks the GPU against the CPU |

mod graphics;
mod host;
mod opening;
mod sizing;
mod verify;

pub use crate::gpu::set_suspender;
pub use host::WorkerHost;
