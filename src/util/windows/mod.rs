//! What Windows does differently.

pub mod console;
pub mod replacement;
