//! Tests of trees, and of the table that holds their nodes.

mod table_threads;
mod trees;
