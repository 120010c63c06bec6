//! The reference stepper, against which everything else is checked. It keeps a byte for each cell,
//! and works from each rule as it was defined, not from the circuit or the lookup that the engines
//! use.
//!
//! | module | has |
//! |---|---|
//! | `conway` | the rules of Life; read it first |
//! | `values` | what a cell becomes when it lives or does not, with dying states and ages |
//! | `stepper` | [`Reference`], which takes every cell through those |
//! | `edges` | what a cell's neighbours are at the edge of a grid |
//! | `range` | the counts of a range rule |
//! | `states` | the rules of many states: `rule_files`, `markings` and `investigator` |

mod backend;
mod configuration;
mod conway;
mod edges;
mod investigator;
mod markings;
mod range;
mod rule_files;
mod states;
mod stepper;
mod values;

pub use backend::ReferenceBackend;
pub use stepper::Reference;
pub use values::{cell_of, next_value, value_of};
