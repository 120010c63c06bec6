//! Tests of trees, and of the table that holds their nodes.

// What loom checks is the same on every system, so one is enough.
#[cfg(target_os = "linux")]
mod table_model;
mod table_threads;
mod trees;
