//! What the web page shows and does, apart from how it is delivered.
//!
//! Nothing here knows of HTTP, files or threads. A *host* keeps a [`Board`], and carries messages
//! between that board and the page's script, which is in `assets`. There are two hosts: the server, and
//! the site's worker.
//!
//! 1. [`QueryParams`] reads the parameters of an address, and a [`NewBoardRequest`] reads a form with
//!    its files. Either gives a board's `Start`.
//! 2. A [`Description`] tells the script the facts that do not change as the board runs.
//! 3. The script sends one [`FrameRequest`] at a time, with any command and generations to step, and
//!    gets a `BoardFrame` of pixels in reply.
//! 4. `export` gives the board as a file, a picture or text.

mod board;
mod board_settings;
mod catalogue;
mod command;
mod description;
mod error;
pub mod export;
mod frame;
mod graph;
mod limits;
pub mod message;
mod new_board;
mod pattern_field;
mod query;
mod request;
mod stepping;
mod version;

#[cfg(test)]
mod tests;

pub use board::Board;
pub use board_settings::random_start;
pub use catalogue::Catalogue;
pub use description::Description;
pub use error::{
    PageError, PageErrors, PageResult, PassedLimit, Reason, RequestResult, in_words,
    past_limit_message,
};
pub use limits::BoardLimits;
pub use new_board::{NewBoard, NewBoardRequest};
pub use pattern_field::source_of_bytes;
pub use query::QueryParams;
pub use request::{FrameRequest, HostContext, RecentActions};
pub use stepping::StepRequest;
pub use version::BoardVersion;
