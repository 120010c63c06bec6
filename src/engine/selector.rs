//! Chooses the engine for a world.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::choice::{EngineChoice, EngineKind, OpenedGpus};
use super::gpu::SHORT_PASSES;
use super::plane::{AlgorithmChoice, LazyGpu, PlaneBackend};
use super::{Backend, Engine, SlabBackend, WorldSpec};
use crate::gpu::{self, Gpu};
use crate::grid::{Space, Topology};
use crate::util::engine_note::EngineNote;
use crate::{Error, Result};

/// The cpu engine steps a world of up to this many cells through a pass in about the time that a
/// GPU is reported to take to launch one: some microseconds.
const SMALL: u64 = 1 << 18;

/// An engine with no cells, and where it is from.
pub struct Selected {
    pub engine: Box<dyn Engine>,
    pub backend: Arc<dyn Backend>,
    /// Why it is not on the GPU that was to be expected.
    pub notes: Vec<EngineNote>,
}

/// Gives each world the first backend that the choice allows and that supports it. Clones share
/// their devices.
#[derive(Clone)]
pub struct EngineSelector {
    choice: EngineChoice,
    /// Opened when a world first needs it.
    gpu: Arc<OnceLock<Option<Arc<dyn Backend>>>>,
    /// Whether `gpu` was given, so that no other may be opened.
    has_given_gpus: bool,
    cpu: Arc<dyn Backend>,
    /// Notes on opening the GPUs that the user has yet to be given.
    notes: Arc<Mutex<Vec<EngineNote>>>,
    /// `auto` gives the CPU every world of up to this many cells.
    pub small_area: u64,
}

impl EngineSelector {
    pub fn new(choice: EngineChoice) -> Self {
        let cpu = Arc::new(SlabBackend::cpu().with_slabs(choice.slabs));
        Self {
            choice,
            gpu: Arc::default(),
            has_given_gpus: false,
            cpu,
            notes: Arc::default(),
            small_area: SMALL,
        }
    }

    /// A selector of the cpu engine, which opens no device.
    pub fn cpu() -> Self {
        Self::new(EngineChoice { kind: EngineKind::Cpu, ..EngineChoice::default() })
    }

    /// The same choice, with these backends in place of those that it would open.
    pub fn among(self, gpu: Option<Arc<dyn Backend>>, cpu: Arc<dyn Backend>) -> Self {
        Self { gpu: Arc::new(gpu.into()), has_given_gpus: true, cpu, ..self }
    }

    /// The same choice, with this device as the only GPU.
    pub fn on_device(self, gpu: &Gpu) -> Self {
        let gpu = self.choice.backend(vec![gpu.clone()]);
        let cpu = self.cpu.clone();
        self.among(Some(Arc::new(gpu)), cpu)
    }

    /// The same choice, on a machine that has no GPU.
    pub fn without_gpus(self) -> Self {
        let cpu = self.cpu.clone();
        self.among(None, cpu)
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
        let OpenedGpus { backend, notes } = self.choice.open_gpus(0)?;
        let keep = || {
            self.add_notes(notes);
            backend.map(|backend| Arc::new(backend) as _)
        };
        Ok(self.gpu.get_or_init(keep).clone())
    }

    pub(super) fn add_notes(&self, notes: Vec<EngineNote>) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).extend(notes);
    }

    /// The notes on opening the GPUs. Each is returned once, here or with the next engine.
    pub fn take_notes(&self) -> Vec<EngineNote> {
        mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The backends that may have a world, the fastest first.
    fn candidates(&self, world: WorldSpec) -> Result<Vec<Arc<dyn Backend>>> {
        let is_dense = self.choice.needs_a_dense_engine() || self.cpu.ranks() > 1;
        let algorithm = match (self.choice.kind, world.space) {
            (_, Space::Grid(Topology { size, .. })) => {
                return self
                    .dense_backends(self.choice.is_auto() && size.area() <= self.small_area);
            }
            _ if is_dense => {
                let dense = self.dense_backends(false)?.into_iter();
                return Ok(dense.map(|backend| self.adapted(backend, world)).collect());
            }
            (EngineKind::Hashlife, _) => AlgorithmChoice::Hashlife,
            // A range rule reaches past sparse's tiles, so the cpu engine stands in for it.
            (EngineKind::Sparse, _) if world.rule.range_rule().is_some() => {
                AlgorithmChoice::Dense(self.cpu.clone())
            }
            (EngineKind::Sparse, _) => AlgorithmChoice::Sparse,
            (EngineKind::Auto | EngineKind::Gpu | EngineKind::Cpu, _) => {
                AlgorithmChoice::Auto(Some(Arc::new(self.clone())))
            }
        };
        Ok(vec![Arc::new(PlaneBackend { algorithm, memory: self.choice.memory })])
    }

    /// The backends for grids that the choice allows, the fastest first.
    fn dense_backends(&self, is_small: bool) -> Result<Vec<Arc<dyn Backend>>> {
        let gpu = if is_small { None } else { self.gpu()? };
        let cpu = (self.choice.is_auto() || gpu.is_none()).then(|| self.cpu.clone());
        Ok(gpu.into_iter().chain(cpu).collect())
    }

    /// A backend for grids, made to step a world of any space.
    fn adapted(&self, backend: Arc<dyn Backend>, world: WorldSpec) -> Arc<dyn Backend> {
        match world.space {
            Space::Grid(_) => backend,
            Space::Strip(_) | Space::Plane => Arc::new(PlaneBackend {
                algorithm: AlgorithmChoice::Dense(backend),
                memory: self.choice.memory,
            }),
        }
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

    /// Makes the engine of the first candidate that can. Only trying shows whether a GPU has the
    /// memory for a world, and whether its driver compiles the rule. If none can, the error is the
    /// first one's.
    pub fn make_engine(&self, world: WorldSpec) -> Result<Selected> {
        let mut candidates = VecDeque::from(self.candidates(world)?);
        let mut failures = Vec::new();
        let mut failed_adapters = Vec::new();
        while let Some(backend) = candidates.pop_front() {
            let failure = match prepared_engine(&*backend, world) {
                Ok(engine) => {
                    let mut notes = self.take_notes();
                    notes.extend(failures.iter().map(note_on_failure));
                    return Ok(Selected { engine, backend, notes });
                }
                Err(failure) => failure,
            };
            if let Some(gpu) = backend.gpu() {
                // wgpu frees what the attempt allocated only once the work on it is done.
                let _ = gpu::wait(gpu.finish());
                failed_adapters.push(gpu.info.clone());
                if failure.is_device_failure()
                    && let Some(next) = self.open_another_gpu(&failed_adapters)
                {
                    candidates.push_front(self.adapted(next, world));
                }
            }
            failures.push(failure);
        }
        Err(failures.remove(0))
    }

    /// The first GPU that works and is none of these, if the selector is free to choose one.
    fn open_another_gpu(&self, excluded: &[wgpu::AdapterInfo]) -> Option<Arc<dyn Backend>> {
        if self.has_given_gpus || !self.choice.adapters.is_empty() {
            return None;
        }
        Some(Arc::new(self.choice.open_first_gpu(0, excluded).ok()?.backend?))
    }
}

impl LazyGpu for EngineSelector {
    fn open(&self) -> Option<Arc<dyn Backend>> {
        self.gpu().ok().flatten()
    }

    fn opened(&self) -> Option<&Gpu> {
        self.gpu.get()?.as_ref()?.gpu()
    }
}

/// A new engine. On a hardware GPU its kernels are compiled now, while another can still be chosen.
fn prepared_engine(backend: &dyn Backend, world: WorldSpec) -> Result<Box<dyn Engine>> {
    let mut engine = backend.engine(world)?;
    if backend.gpu().is_some_and(|gpu| !gpu::is_software(&gpu.info)) {
        // These generations take a pass of every length that a hardware GPU's kernels have.
        engine.prepare(SHORT_PASSES.into_iter().map(u64::from).sum())?;
    }
    Ok(engine)
}

/// Why a world is not on a GPU that was tried.
fn note_on_failure(failure: &Error) -> EngineNote {
    let why = failure.cause().to_string();
    match failure.cause() {
        Error::Limit(_) => EngineNote::WorldTooLargeForGpu,
        _ if failure.is_device_failure() => EngineNote::AdapterFailedForWorld(why),
        _ => EngineNote::WorldRefusedByGpu(why),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    fn selected(kind: EngineKind, gpu: &Gpu, size: &str) -> Result<&'static str> {
        let selector = EngineSelector::new(EngineChoice { kind, ..Default::default() });
        Ok(selector.on_device(gpu).select(testing::world(size, "B3/S23").into())?.name())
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
