//! Non-interactive runs: experiments, verification and benchmarks.

pub mod bench;
pub mod experiment;
pub mod search;
pub mod verify;
