//! What the web page shows and does, apart from how it is delivered.
//!
//! Nothing here knows of HTTP, files or threads. A *host*, such as the server, keeps a [`Board`] and
//! carries messages between that board and the page's script:
//!
//! 1. [`QueryParams`] reads the parameters of an address or a form, and gives a board's `Start`.
//! 2. A [`Description`] tells the script the facts that do not change as the board runs.
//! 3. The script sends one [`FrameRequest`] at a time, with any command and generations to step, and
//!    gets a `BoardFrame` of pixels in reply.
//! 4. `export` gives the board as a file, a picture or text.

mod board;
mod board_settings;
mod command;
mod description;
mod error;
pub mod export;
mod frame;
mod limits;
mod pattern_field;
mod query;
mod request;
mod stepping;
mod version;

#[cfg(test)]
mod tests;

pub use board::Board;
pub use board_settings::random_start;
pub use description::Description;
pub use error::{PageError, PassedLimit, past_limit_message};
pub use limits::BoardLimits;
pub use query::QueryParams;
pub use request::{FrameRequest, HostContext, RecentActions};
pub use stepping::StepRequest;
pub use version::BoardVersion;
