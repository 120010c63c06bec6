//! Which engine and adapters the user has asked for, and the opening of those adapters.
//!
//! The gpu and the cpu engine are called *dense*, since they store every cell of a grid.

use super::SlabBackend;
use super::gpu::open_tested;
use crate::Result;
use crate::gpu::{self, AdapterSearch, Gpu};
use crate::grid::Space;
use crate::util::engine_note::EngineNote;
use crate::util::error::refuse;
use crate::util::{IN_A_BROWSER, memory};

/// Loading Mesa's drivers maps about half a gigabyte, and they crash if `ulimit` does not allow
/// that.
const DRIVERS_ADDRESS_SPACE: u64 = 2 << 30;

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// A hardware GPU if there is one, and otherwise the CPU, which also gets small worlds. On
    /// the plane, whichever of the other engines is the fastest from moment to moment.
    #[default]
    Auto,
    /// The shader, on a software adapter if need be.
    Gpu,
    /// The CPU's vector units, on every core.
    Cpu,
    /// For the plane: tiles that come and go. It suits chaos that is small or scattered.
    Sparse,
    /// For the plane: Gosper's algorithm. It is the fastest wherever a pattern repeats itself.
    Hashlife,
    /// For the plane: a HashLife for patterns in which long streams of ships pass each other, as they
    /// do in self-constructors.
    Stream,
}

impl EngineKind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Auto, Self::Gpu, Self::Cpu, Self::Sparse, Self::Hashlife, Self::Stream];

    /// The kind that has this name on the command line.
    #[cfg(any(feature = "bindings", feature = "site"))]
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Its name on the command line.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Sparse => "sparse",
            Self::Hashlife => "hashlife",
            Self::Stream => "stream",
        }
    }

    /// Whether the plane is the only space that it can step.
    pub(crate) fn needs_the_plane(self) -> bool {
        match self {
            Self::Auto | Self::Gpu | Self::Cpu => false,
            Self::Sparse | Self::Hashlife | Self::Stream => true,
        }
    }

    /// Whether it can step a space.
    fn supports(self, space: Space) -> bool {
        match space {
            Space::Grid(_) | Space::Strip(_) => !self.needs_the_plane(),
            Space::Plane => true,
        }
    }
}

/// What the user has asked for.
#[derive(Clone, Debug, Default)]
pub struct EngineChoice {
    pub kind: EngineKind,
    /// Parts of adapters' names. Naming any selects the gpu engine.
    pub adapters: Vec<String>,
    /// The least number of slabs.
    pub slabs: Option<u32>,
    /// The bytes that an engine on the plane may take.
    pub memory: Option<u64>,
}

impl EngineChoice {
    /// Whether the user has left open which of the dense engines is used.
    pub fn is_auto(&self) -> bool {
        !matches!(self.kind, EngineKind::Gpu | EngineKind::Cpu) && self.adapters.is_empty()
    }

    /// Whether it asks for anything that only the dense engines have.
    pub fn needs_a_dense_engine(&self) -> bool {
        !self.is_auto() || self.slabs.is_some()
    }

    /// Refuses an engine that cannot step a space, or cannot have what else is asked for.
    pub fn check(&self, space: Space) -> Result<()> {
        let name = self.kind.name();
        if !self.kind.supports(space) {
            let world =
                space.grid().map_or(space.to_string(), |grid| format!("{} grid", grid.size));
            refuse!(EngineForGrids => "the {name} engine is for the plane, and this world is a {world}");
        }
        if self.kind.needs_the_plane() && self.needs_a_dense_engine() {
            refuse!(NoDenseFlags => "the {name} engine has no adapters or slabs");
        }
        Ok(())
    }

    /// Opens the adapters that are named, or else the first adapter that works. In that case,
    /// processes that share a machine take its GPUs in turn, by their `local_rank`.
    pub fn open_gpus(&self, local_rank: usize) -> Result<OpenedGpus> {
        // A browser's GPU comes with a canvas, and so the front end opens it.
        if IN_A_BROWSER {
            return Ok(OpenedGpus::default());
        }
        match self.kind {
            EngineKind::Cpu if self.adapters.is_empty() => return Ok(OpenedGpus::default()),
            EngineKind::Cpu => refuse!(NoAdapterOrNoCpu => "the cpu engine uses no adapter"),
            EngineKind::Auto
            | EngineKind::Gpu
            | EngineKind::Sparse
            | EngineKind::Hashlife
            | EngineKind::Stream => {}
        }
        if self.adapters.is_empty() {
            return self.open_first_gpu(local_rank, &[]);
        }
        let named = gpu::choose_several(all_adapters(), &self.adapters)?;
        let gpus = named.iter().map(|adapter| open_tested(adapter, true)).collect::<Result<_>>()?;
        Ok(OpenedGpus { backend: Some(self.gpu_backend(gpus)), notes: Vec::new() })
    }

    /// Opens the first adapter that works, of those that are not `excluded`.
    pub(super) fn open_first_gpu(
        &self,
        local_rank: usize,
        excluded: &[wgpu::AdapterInfo],
    ) -> Result<OpenedGpus> {
        if self.is_auto() && memory::unmapped() < DRIVERS_ADDRESS_SPACE {
            return Ok(OpenedGpus { backend: None, notes: vec![EngineNote::NoRoomForDrivers] });
        }
        let mut adapters = all_adapters();
        let mut notes = Vec::from_iter(gpu::hidden_gpu_note(&adapters));
        adapters.retain(|adapter| !excluded.contains(&adapter.get_info()));
        if self.is_auto() {
            // The cpu engine is faster than a software adapter.
            adapters.retain(|adapter| !gpu::is_software(&adapter.get_info()));
        }
        let adapters = gpu::in_order_for_rank(adapters, local_rank);
        let mut search = AdapterSearch::default();
        let found = search.first_that_works(&adapters, |adapter| open_tested(adapter, false))?;
        notes.extend(search.notes());
        match found {
            Some(gpu) => Ok(OpenedGpus { backend: Some(self.gpu_backend(vec![gpu])), notes }),
            None if self.is_auto() => {
                notes.push(if adapters.is_empty() {
                    EngineNote::NoGpuFound
                } else {
                    EngineNote::NoGpuWorks
                });
                Ok(OpenedGpus { backend: None, notes })
            }
            None => Err(search.into_error()),
        }
    }

    /// The gpu engine on these devices, with the slabs that were asked for.
    pub(super) fn gpu_backend(&self, gpus: Vec<Gpu>) -> SlabBackend {
        SlabBackend::gpus(gpus).with_slabs(self.slabs)
    }

    /// The cpu engine, with the slabs that were asked for.
    pub(super) fn cpu_backend(&self) -> SlabBackend {
        SlabBackend::cpu().with_slabs(self.slabs)
    }
}

fn all_adapters() -> Vec<wgpu::Adapter> {
    gpu::wait(gpu::find_adapters(&gpu::instance(None)))
}

/// The result of [`EngineChoice::open_gpus`].
#[derive(Default)]
pub struct OpenedGpus {
    /// The gpu engine's backend, unless the cpu engine is to be used.
    pub backend: Option<SlabBackend>,
    /// Why any of the machine's GPUs were passed over.
    pub notes: Vec<EngineNote>,
}
