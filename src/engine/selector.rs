//! Chooses the engine for a world.

use std::sync::{Arc, OnceLock};

use super::plane::{Method, PlaneBackend};
use super::{Backend, SlabBackend, WorldSpec};
use crate::Result;
use crate::gpu::{self, Gpu};
use crate::util::error::refuse;

/// The cpu engine steps a world of up to this many cells through a pass in about the time that a
/// GPU is reported to take to launch one: some microseconds.
const SMALL: u64 = 1 << 18;

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// A hardware GPU if there is one, and otherwise the CPU, which also gets small worlds. On
    /// the plane, whichever of its two engines is faster from moment to moment.
    #[default]
    Auto,
    /// The shader, on a software adapter if need be.
    Gpu,
    /// The CPU's vector units, on every core.
    Cpu,
    /// For the plane: tiles that come and go. It is the faster on chaos.
    Sparse,
    /// For the plane: Gosper's algorithm. It is the faster wherever a pattern repeats itself.
    Hashlife,
}

impl EngineKind {
    /// The plane's engine that it names, if any.
    pub(crate) fn method(self) -> Option<Method> {
        match self {
            Self::Auto | Self::Gpu | Self::Cpu => None,
            Self::Sparse => Some(Method::Sparse),
            Self::Hashlife => Some(Method::Hashlife),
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
    /// Whether either of the engines for grids will do.
    pub fn is_auto(&self) -> bool {
        !matches!(self.kind, EngineKind::Gpu | EngineKind::Cpu) && self.adapters.is_empty()
    }

    /// Whether it asks for anything that only a grid can have.
    pub fn needs_a_grid(&self) -> bool {
        !self.is_auto() || self.slabs.is_some()
    }

    /// The gpu engine's backend on the GPUs that this allows, if there are any. With no adapter
    /// named, processes that share a machine take its GPUs in turn, by their `local_rank`.
    pub fn open_gpus(&self, local_rank: usize) -> Result<Option<SlabBackend>> {
        match self.kind {
            EngineKind::Cpu if self.adapters.is_empty() => return Ok(None),
            EngineKind::Cpu => refuse!(NoAdapterOrNoCpu => "the cpu engine uses no adapter"),
            EngineKind::Auto | EngineKind::Gpu | EngineKind::Sparse | EngineKind::Hashlife => {}
        }
        let adapters = gpu::adapters(&gpu::instance(None));
        if self.is_auto() && adapters.iter().all(|adapter| gpu::is_software(&adapter.get_info())) {
            return Ok(None);
        }
        let chosen = gpu::choose_several(adapters, &self.adapters, local_rank)?;
        let gpus = chosen.iter().map(Gpu::open).collect::<Result<_>>()?;
        Ok(Some(SlabBackend::gpus(gpus).with_slabs(self.slabs)))
    }
}

/// Gives each world the first backend that the choice allows and that supports it. Clones share
/// their devices.
#[derive(Clone)]
pub struct EngineSelector {
    choice: EngineChoice,
    /// Opened when a world first needs it.
    gpu: Arc<OnceLock<Option<Arc<dyn Backend>>>>,
    cpu: Arc<dyn Backend>,
    /// `auto` gives the CPU every world of up to this many cells.
    pub small_area: u64,
}

impl EngineSelector {
    pub fn new(choice: EngineChoice) -> Self {
        let cpu = Arc::new(SlabBackend::cpu().with_slabs(choice.slabs));
        Self { choice, gpu: Arc::default(), cpu, small_area: SMALL }
    }

    /// A selector of the cpu engine, which opens no device.
    pub fn cpu() -> Self {
        Self::new(EngineChoice { kind: EngineKind::Cpu, ..EngineChoice::default() })
    }

    /// The same choice, with these backends in place of those that it would open.
    pub fn among(self, gpu: Option<Arc<dyn Backend>>, cpu: Arc<dyn Backend>) -> Self {
        Self { gpu: Arc::new(gpu.into()), cpu, ..self }
    }

    /// The same choice, with this device as the only GPU.
    pub fn on_device(self, gpu: &Gpu) -> Self {
        let gpu = SlabBackend::gpus(vec![gpu.clone()]).with_slabs(self.choice.slabs);
        let cpu = self.cpu.clone();
        self.among(Some(Arc::new(gpu)), cpu)
    }

    /// Opens the GPUs now, so that a wrong adapter is refused before the first world is asked for.
    pub fn opened(self) -> Result<Self> {
        self.gpu()?;
        Ok(self)
    }

    fn gpu(&self) -> Result<Option<Arc<dyn Backend>>> {
        if let Some(known) = self.gpu.get() {
            return Ok(known.clone());
        }
        let opened = self.choice.open_gpus(0)?.map(|backend| Arc::new(backend) as _);
        Ok(self.gpu.get_or_init(|| opened).clone())
    }

    /// Whether a world goes to the CPU for being small, whatever GPUs there are.
    pub fn is_small(&self, world: WorldSpec) -> bool {
        self.choice.is_auto() && world.size.area() <= self.small_area
    }

    /// The backends that may have a world, the fastest first.
    fn candidates(&self, world: WorldSpec) -> Result<Vec<Arc<dyn Backend>>> {
        if world.is_plane() {
            let EngineChoice { kind, memory, .. } = self.choice;
            return Ok(vec![Arc::new(PlaneBackend { method: kind.method(), memory })]);
        }
        let gpu = if self.is_small(world) { None } else { self.gpu()? };
        let cpu = (self.choice.is_auto() || gpu.is_none()).then(|| self.cpu.clone());
        Ok(gpu.into_iter().chain(cpu).collect())
    }

    /// If no candidate supports the world, the error is the first one's.
    pub fn select(&self, world: WorldSpec) -> Result<Arc<dyn Backend>> {
        let mut refusals = Vec::new();
        for backend in self.candidates(world)? {
            match backend.memory_needed(world) {
                Ok(_) => return Ok(backend),
                Err(refusal) => refusals.push(refusal),
            }
        }
        Err(refusals.remove(0))
    }

    /// The bytes that a world takes on the backend that it gets.
    pub fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        self.select(world)?.memory_needed(world)
    }

    /// Why a large world got this backend from `auto`, if that is not a GPU.
    pub fn note(&self, world: WorldSpec, backend: &dyn Backend) -> Option<String> {
        let has_a_gpu = self.gpu.get().is_some_and(Option::is_some);
        let why =
            if has_a_gpu { "the GPU cannot hold this world" } else { "no hardware GPU was found" };
        let could_use_a_gpu = self.choice.is_auto() && !world.is_plane() && !self.is_small(world);
        (could_use_a_gpu && backend.gpu().is_none())
            .then(|| format!("{why}, so the cpu engine is used"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    fn selected(kind: EngineKind, gpu: &Gpu, size: &str) -> Result<&'static str> {
        let selector = EngineSelector::new(EngineChoice { kind, ..Default::default() });
        Ok(selector.on_device(gpu).select(testing::world(size, "B3/S23"))?.name())
    }

    #[test]
    fn auto_gives_only_small_worlds_to_the_cpu() {
        let gpu = testing::gpu();
        let cases =
            [(EngineKind::Auto, "512"), (EngineKind::Auto, "513"), (EngineKind::Gpu, "512")];
        let names = cases.map(|(kind, size)| selected(kind, &gpu, size).unwrap());
        assert_eq!(names, ["cpu", "gpu", "gpu"]);
    }

    #[test]
    fn auto_passes_over_a_gpu_that_does_not_support_the_world() {
        let mut gpu = testing::gpu();
        gpu.limits.max_texture_dimension_2d = 2;
        assert_eq!(selected(EngineKind::Auto, &gpu, "2000").unwrap(), "cpu");
        let refusal = selected(EngineKind::Gpu, &gpu, "2000").unwrap_err();
        assert!(refusal.to_string().contains("more than 1024 slabs"), "{refusal}");
    }
}
