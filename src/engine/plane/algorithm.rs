//! The ways to step an unbounded world.

use std::sync::Arc;

use crate::engine::Backend;
use crate::gpu::Gpu;

/// One way to step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    Hashlife,
    Sparse,
    /// A growing grid on the cpu engine.
    Cpu,
    /// A growing grid on the gpu engine.
    Gpu,
}

impl Algorithm {
    pub const ALL: [Self; 4] = [Self::Hashlife, Self::Sparse, Self::Cpu, Self::Gpu];

    /// Whether it steps a grid, which holds the empty space within the pattern too.
    pub fn is_dense(self) -> bool {
        matches!(self, Self::Cpu | Self::Gpu)
    }
}

/// The algorithm that the user has chosen for an engine.
#[derive(Clone)]
pub enum AlgorithmChoice {
    Hashlife,
    /// HashLife that steps opposing streams of ships apart.
    Stream,
    Sparse,
    /// A growing grid on this backend.
    Dense(Arc<dyn Backend>),
    /// Whichever is the fastest from moment to moment. It uses a GPU only if it is given one.
    Auto(Option<Arc<dyn LazyGpu>>),
}

/// A GPU that is opened only when it is needed, since that takes longer than most runs do.
pub trait LazyGpu: Send + Sync {
    /// The gpu engine, if there is a GPU that works.
    fn open(&self) -> Option<Arc<dyn Backend>>;

    /// The GPU, if it is open already.
    fn opened(&self) -> Option<&Gpu>;
}
