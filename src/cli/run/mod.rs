//! `teralife run`, and `teralife --verify`. The run itself is a
//! [`lab::experiment::Experiment`](crate::lab::experiment::Experiment): here flags become its plan,
//! and its conclusion becomes files and text.

mod command;
mod flags;
mod job;
mod results;

pub use command::run;
pub use flags::RunFlags;
