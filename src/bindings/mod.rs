//! What the Python package needs beyond the public API. It is built from the same source, so none
//! of this is promised to stay.
//!
//! A function that may take long asks `goes_on` about ten times a second, and returns
//! [`Error::Interrupted`] once that is false. That is how Python answers Ctrl+C.

mod building;
mod cells;
mod pictures;
mod search;
mod world;

pub use num_bigint::BigInt;

pub use building::{NewWorld, build, build_empty, set};
pub use cells::{Place, bounds, read, write};
pub use pictures::{FramePlan, PictureSettings, animate, check_picture, picture};
pub use search::{SearchAnswer, SearchRequest, search};
pub use world::{
    advance, copy, engine_name, generation, has_a_gpu, population, sides, to_bytes, verify,
};

use crate::Error;

/// An error with its remedy in its text.
pub fn public(error: Error) -> Error {
    error.into_public()
}
