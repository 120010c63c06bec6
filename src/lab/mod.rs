//! Runs with no user.
//!
//! | module | job |
//! |---|---|
//! | `experiment` | one world with its statistics and checkpoints, or a sweep of many soups |
//! | `search` | counts the objects that small soups leave |
//! | `verify` | steps a world on two engines and compares them, and checks an adapter |
//! | `bench` | times the engines, beside Golly |

pub mod bench;
pub mod experiment;
pub mod search;
pub mod verify;
