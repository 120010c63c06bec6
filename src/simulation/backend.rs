//! Chooses what a world runs on.

use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{GpuEngine, check_fit};
use crate::engine::{Engine, World};
use crate::error::refuse;
use crate::gpu::{self, Gpu};

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// A hardware GPU if there is one, and otherwise the CPU.
    #[default]
    Auto,
    /// The shader, on a software adapter if need be.
    Gpu,
    /// The CPU's vector units, on every core.
    Cpu,
}

/// Where engines are made.
#[derive(Clone, Debug)]
pub enum Backend {
    Cpu,
    Gpu(Box<Gpu>),
}

impl Backend {
    /// Naming an adapter asks for the shader.
    pub fn open(kind: EngineKind, adapter: Option<&str>) -> Result<Self> {
        if kind == EngineKind::Cpu {
            if adapter.is_some() {
                refuse!("the cpu engine uses no adapter; leave out --adapter or --engine cpu");
            }
            return Ok(Self::Cpu);
        }
        let adapters = gpu::adapters(&gpu::instance(None));
        let has_hardware = adapters.iter().any(|adapter| !gpu::is_software(&adapter.get_info()));
        if kind == EngineKind::Auto && adapter.is_none() && !has_hardware {
            return Ok(Self::Cpu);
        }
        Ok(Self::Gpu(Gpu::open(&gpu::choose(adapters, adapter)?)?.into()))
    }

    pub fn engine(&self, world: World) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Cpu => Box::new(CpuEngine::new(world)?),
            Self::Gpu(gpu) => Box::new(GpuEngine::new(gpu, world)?),
        })
    }

    /// The bytes that a world takes here, if it fits.
    pub fn memory_needed(&self, world: World) -> Result<u64> {
        match self {
            Self::Cpu => CpuEngine::check_fit(world),
            Self::Gpu(gpu) => check_fit(gpu, world),
        }
    }

    /// The engine's name on the command line.
    pub fn name(&self) -> &'static str {
        if self.gpu().is_some() { "gpu" } else { "cpu" }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu => None,
            Self::Gpu(gpu) => Some(gpu),
        }
    }

    /// The hardware, in a few words.
    pub fn describe(&self) -> String {
        self.gpu().map_or_else(CpuEngine::describe, |gpu| gpu::describe(&gpu.info))
    }
}
