//! What the Python package needs beyond the public API. It is built from the same source, so none
//! of this is promised to stay.
//!
//! A function that may take long asks `goes_on` about ten times a second, and returns
//! [`Error::Interrupted`] once that is false. Or it takes an [`Interrupt`], and is run on a thread of
//! its own. That is how Python answers Ctrl+C.

mod boards;
mod building;
mod cells;
mod experiments;
mod parts;
mod pictures;
mod search;
mod sweep;
mod world;

pub use num_bigint::BigInt;

pub use boards::step_boards;
pub use building::{NewWorld, build, build_empty, set};
pub use cells::{Place, bounds, read, write};
pub use experiments::{SettleJob, census, identification, stability};
pub use parts::{
    ListedCell, Orientation, contents, has_contents, list_cells, losses_in_rle, paste,
};
pub use pictures::{FramePlan, PictureSettings, animate, check_picture, picture};
pub use search::{SearchAnswer, SearchRequest, search};
pub use sweep::{SweepAnswer, SweepRequest, sweep, sweep_plot};
pub use world::{
    advance, copy, engine_name, has_opened_a_gpu, integer, metadata_json, restore_metadata, sides,
    to_bytes, verify,
};

use crate::Error;
pub use crate::util::interrupt::Interrupt;

/// An error with its remedy in its text.
pub fn public(error: Error) -> Error {
    error.into_public()
}
