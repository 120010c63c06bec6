//! What the Python package needs beyond the public API. It is built from the same source, so none
//! of this is promised to stay.
//!
//! Numbers of any size are hexadecimal text. A function that may take long asks `goes_on` about ten
//! times a second, and returns [`Error::Interrupted`] once that is false.

mod pictures;
mod search;
mod world;

pub use pictures::{animate, check_picture, picture};
pub use search::search;
pub use world::{
    Facts, advance, bounds, build_empty, copy, facts, population, read, set, sides, to_bytes,
    verify, write,
};

use crate::Error;

/// An error with its remedy in its text.
pub fn public(error: Error) -> Error {
    error.into_public()
}
