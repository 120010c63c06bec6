//! Moved to `settle/proof.rs`.
