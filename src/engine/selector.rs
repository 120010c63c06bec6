//! Chooses the engine for a world.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::bundle::Bundle;
use super::choice::{EngineChoice, EngineKind, OpenedGpus};
use super::gpu::{GpuBundles, SHORT_PASSES};
use super::plane::{AlgorithmChoice, LazyGpu, PlaneBackend};
use super::{Backend, Engine, GridSpec, WorldSpec};
use crate::gpu::{self, Gpu};
use crate::grid::{Space, Topology};
use crate::util::IN_A_BROWSER;
use crate::util::engine_note::EngineNote;
use crate::{Error, Result};

/// The cpu engine steps a world of up to this many cells through a pass in about the time that a
/// GPU is reported to take to launch one: some microseconds.
const SMALL_AREA: u64 = 1 << 18;

/// A new engine, and the backend that made it.
pub struct Selected {
    pub engine: Box<dyn Engine>,
    pub backend: Arc<dyn Backend>,
    /// Why the engine is not on a GPU that the user might have expected.
    pub notes: Vec<EngineNote>,
}

/// Gives each world the first backend that the choice allows and that supports it. Clones share
/// their devices.
#[derive(Clone)]
pub struct EngineSelector {
    choice: EngineChoice,
    /// The gpu engine's backend, or `None` if no GPU is to be used. It is opened when a world first
    /// needs it.
    gpu: Arc<OnceLock<Option<Arc<dyn Backend>>>>,
    /// Whether `gpu` was given by the caller. No other GPU may then be opened.
    has_given_gpus: bool,
    cpu: Arc<dyn Backend>,
    /// Notes on opening the GPUs that the user has yet to be given.
    notes: Arc<Mutex<Vec<EngineNote>>>,
    /// `auto` gives the CPU every world of up to this many cells.
    pub small_area: u64,
}

impl EngineSelector {
    pub fn new(choice: EngineChoice) -> Self {
        let cpu = Arc::new(choice.cpu_backend());
        Self {
            choice,
            gpu: Arc::default(),
            has_given_gpus: false,
            cpu,
            notes: Arc::default(),
            small_area: SMALL_AREA,
        }
    }

    /// A selector of the cpu engine, which opens no device.
    pub fn cpu() -> Self {
        Self::new(EngineChoice { kind: EngineKind::Cpu, ..EngineChoice::default() })
    }

    /// Makes the selector use these backends, in place of those that it would open.
    pub fn among(self, gpu: Option<Arc<dyn Backend>>, cpu: Arc<dyn Backend>) -> Self {
        Self { gpu: Arc::new(gpu.into()), has_given_gpus: true, cpu, ..self }
    }

    /// Makes the selector use this device as its only GPU.
    pub fn on_device(self, gpu: &Gpu) -> Self {
        let gpu = self.choice.gpu_backend(vec![gpu.clone()]);
        let cpu = self.cpu.clone();
        self.among(Some(Arc::new(gpu)), cpu)
    }

    /// Makes the selector act as if the machine had no GPU.
    pub fn without_gpus(self) -> Self {
        let cpu = self.cpu.clone();
        self.among(None, cpu)
    }

    /// Opens the GPUs now, so that a wrong adapter is refused before the first world is asked for.
    pub fn opened(self) -> Result<Self> {
        self.gpu()?;
        Ok(self)
    }

    /// The gpu engine's backend, which the first call opens.
    fn gpu(&self) -> Result<Option<Arc<dyn Backend>>> {
        if let Some(known) = self.gpu.get() {
            return Ok(known.clone());
        }
        let OpenedGpus { backend, notes } = self.choice.open_gpus(0)?;
        // If another thread has opened the GPUs meanwhile, its backend and its notes are the ones
        // kept.
        let keep = || {
            self.add_notes(notes);
            backend.map(|backend| Arc::new(backend) as _)
        };
        Ok(self.gpu.get_or_init(keep).clone())
    }

    /// The GPU that an ensemble of these worlds is to be stepped on, if any.
    ///
    /// `auto` opens one only if the ensemble `is_large`. It takes only a discrete one, since an
    /// ensemble goes at the speed of its memory, and any other GPU shares the CPU's.
    pub(super) fn gpu_for_an_ensemble(
        &self,
        world: GridSpec,
        is_large: bool,
    ) -> Result<Option<Gpu>> {
        let first_gpu = || self.gpu().map(|backend| backend?.gpu().cloned());
        if !self.choice.is_auto() {
            return first_gpu();
        }
        if !is_large {
            return Ok(None);
        }
        let is_discrete = |gpu: &Gpu| gpu.info.device_type == wgpu::DeviceType::DiscreteGpu;
        let Some(gpu) = first_gpu()?.filter(is_discrete) else { return Ok(None) };
        // Only trying shows whether the driver compiles the rule.
        if let Err(failure) =
            gpu::wait(GpuBundles::upload(&gpu, world, &[Bundle::from_boards(world, &[])]))
        {
            self.add_notes(vec![note_on_failure(&failure)]);
            return Ok(None);
        }
        Ok(Some(gpu))
    }

    pub(super) fn add_notes(&self, notes: Vec<EngineNote>) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).extend(notes);
    }

    /// The notes on opening the GPUs. Each is returned only once: here, or with the next engine.
    pub fn take_notes(&self) -> Vec<EngineNote> {
        mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The backends that may have a world, the fastest first.
    fn candidates(&self, world: WorldSpec) -> Result<Vec<Arc<dyn Backend>>> {
        match world.space {
            Space::Grid(Topology { size, .. }) => {
                let prefers_the_cpu = self.choice.is_auto() && size.area() <= self.small_area;
                if prefers_the_cpu { Ok(vec![self.cpu.clone()]) } else { self.dense_backends() }
            }
            Space::Strip(_) | Space::Plane => self.unbounded_candidates(world),
        }
    }

    /// The backends that may have a strip or the plane, the fastest first.
    fn unbounded_candidates(&self, world: WorldSpec) -> Result<Vec<Arc<dyn Backend>>> {
        // Only a grid can be shared among ranks.
        if self.choice.needs_a_dense_engine() || self.cpu.ranks() > 1 {
            let dense = self.dense_backends()?.into_iter();
            return Ok(dense.map(|backend| self.adapted(backend, world)).collect());
        }
        let algorithm = match self.choice.kind {
            EngineKind::Hashlife => AlgorithmChoice::Hashlife,
            EngineKind::Stream => AlgorithmChoice::Stream,
            // A range rule reaches past sparse's tiles, so the cpu engine stands in for it.
            EngineKind::Sparse if world.rule.is_range_rule() => {
                AlgorithmChoice::Dense(self.cpu.clone())
            }
            EngineKind::Sparse => AlgorithmChoice::Sparse,
            EngineKind::Auto | EngineKind::Gpu | EngineKind::Cpu => {
                AlgorithmChoice::Auto(Some(Arc::new(self.clone())))
            }
        };
        Ok(vec![Arc::new(PlaneBackend { algorithm, memory: self.choice.memory })])
    }

    /// The backends for grids that the choice allows, the fastest first.
    fn dense_backends(&self) -> Result<Vec<Arc<dyn Backend>>> {
        let gpu = self.gpu()?;
        let cpu = (self.choice.is_auto() || gpu.is_none()).then(|| self.cpu.clone());
        Ok(gpu.into_iter().chain(cpu).collect())
    }

    /// A backend for grids, wrapped if need be so that it can step this world's space.
    fn adapted(&self, backend: Arc<dyn Backend>, world: WorldSpec) -> Arc<dyn Backend> {
        match world.space {
            Space::Grid(_) => backend,
            Space::Strip(_) | Space::Plane => Arc::new(PlaneBackend {
                algorithm: AlgorithmChoice::Dense(backend),
                memory: self.choice.memory,
            }),
        }
    }

    /// The first candidate that supports a world. If none does, the error is the first candidate's.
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

    /// Makes an engine with the first candidate that can make one. Only trying shows whether a GPU
    /// has the memory for a world, and whether its driver compiles the rule. If every candidate
    /// fails, the error is the first candidate's.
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
                if failure.is_device_failure() {
                    // The fault may be this adapter's alone, so another is tried before the CPU.
                    if let Some(next) = self.open_another_gpu(&failed_adapters) {
                        candidates.push_front(self.adapted(next, world));
                    }
                }
            }
            failures.push(failure);
        }
        Err(failures.remove(0))
    }

    /// The first GPU that works and is none of these, if the selector is free to choose one.
    fn open_another_gpu(&self, excluded: &[wgpu::AdapterInfo]) -> Option<Arc<dyn Backend>> {
        if IN_A_BROWSER || self.has_given_gpus || !self.choice.adapters.is_empty() {
            return None;
        }
        let opened = self.choice.open_first_gpu(0, excluded).ok()?;
        Some(Arc::new(opened.backend?))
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

/// A new engine. On a hardware GPU its kernels are compiled now, while a failure can still be met
/// by choosing another backend.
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
