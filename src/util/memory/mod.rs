//! Memory: how much is free, pages straight from the system, and room on the stack.

mod available;
mod machine_code;
mod pages;

pub use available::{ALWAYS_FREE, available, default_budget, has_room_for, unmapped};
pub use machine_code::MachineCode;
pub use pages::ZeroedPages;
pub use stacker::maybe_grow as grow_stack_if_short;
