//! Runs with no user at the controls: experiments, verification and benchmarks.

pub mod bench;
pub mod experiment;
pub mod verify;
