//! Opens GPUs for a command, and tells the user of any that cannot be used.

use super::note;
use crate::Result;
use crate::engine::{Backend, EngineChoice, EngineKind, EngineSelector, OpenedGpus};
use crate::gpu::Gpu;
use crate::simulation::Setup;

/// Opens the adapter that is named, or else the first that works.
pub fn open_a_gpu(adapter: Option<String>) -> Result<Gpu> {
    let adapters = Vec::from_iter(adapter);
    let choice = EngineChoice { kind: EngineKind::Gpu, adapters, ..EngineChoice::default() };
    let OpenedGpus { backend, notes } = choice.open_gpus(0)?;
    notes.into_iter().for_each(note);
    Ok(backend.as_ref().and_then(Backend::gpu).expect("the gpu engine has a GPU").clone())
}

/// Opens the GPUs that a setup allows.
pub fn open_selector(setup: &Setup) -> Result<EngineSelector> {
    let selector = setup.selector().opened()?;
    selector.take_notes().into_iter().for_each(note);
    Ok(selector)
}
