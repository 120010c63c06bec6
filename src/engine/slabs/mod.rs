//! A world that is cut into *slabs*: runs of whole rows, each in an engine of its own. A world is
//! cut up for its size, for several GPUs, or to be shared among ranks.
//!
//! Each slab also stores *ghost rows*, which are copies of its neighbours' nearest rows, and steps
//! them with its own. They go wrong from the outside in, so they are copied again every so often.
//!
//! | module | job |
//! |---|---|
//! | `backend` | decides how many slabs a world needs, and makes them |
//! | `engine` | [`Slabs`], the engine that is made of them |
//! | `slab` | one slab, in the world's coordinates |
//! | `schedule` | decides how far they all step at a time |
//! | `ghosts` | copies the ghost rows |
//! | `share` | says which rows this process has |

mod backend;
mod engine;
mod ghosts;
mod schedule;
mod share;
mod slab;

pub use backend::SlabBackend;
#[cfg(any(test, feature = "mpi"))]
pub use {engine::Slabs, schedule::SlabAction, share::RankShare};
#[cfg(feature = "mpi")]
pub use {ghosts::most_ghost_rows, schedule::SlabSchedule, share::GhostMessage};
