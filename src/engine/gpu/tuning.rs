//! Chooses the step kernel's shape for an adapter, by a short race that is run once and remembered.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{GpuEngine, Plan};
use crate::engine::cpu::CpuEngine;
use crate::engine::{Engine, World};
use crate::gpu::{Gpu, describe, is_software};
use crate::grid::{Edges, Fill, Size, Soup};
use crate::rule::Rule;
use crate::{Error, Result, atomic};

/// The time that all the candidates share, beyond compiling them.
const RACE: Duration = Duration::from_secs(1);
/// Worlds of fewer cells start at once, with the first candidate.
const LARGE: u64 = 1 << 25;

/// The shapes that this adapter can run.
pub fn candidates(gpu: &Gpu) -> Vec<Shape> {
    let all: &[Shape] =
        if is_software(&gpu.info) { &Shape::FOR_SOFTWARE } else { &Shape::FOR_HARDWARE };
    all.iter()
        .copied()
        .filter(|shape| !shape.shuffle || shape.lanes <= gpu.subgroup_size())
        .collect()
}

pub fn shape_for(gpu: &Gpu, world: World) -> Result<Shape> {
    let candidates = candidates(gpu);
    if world.size.area() < LARGE {
        return Ok(candidates[0]);
    }
    let info = &gpu.info;
    let key = format!(
        "{}; {} {}; teralife {}",
        describe(info),
        info.driver,
        info.driver_info,
        env!("CARGO_PKG_VERSION")
    );
    let mut cache = Cache::load();
    let remembered = cache.shapes.get(&key).and_then(|shape| shape.parse().ok());
    if let Some(shape) = remembered.filter(|shape| candidates.contains(shape)) {
        return Ok(shape);
    }
    let winner = race(gpu, &candidates)?;
    cache.shapes.insert(key, winner.to_string());
    cache.save();
    Ok(winner)
}

/// The fastest candidate that gets the cells right.
fn race(gpu: &Gpu, candidates: &[Shape]) -> Result<Shape> {
    let side = if is_software(&gpu.info) { 8192 } else { 16384 };
    let world = World { size: Size::new(side, side)?, edges: Edges::Torus, rule: Rule::default() };
    let soup = Soup::new(world.size, Fill::Density(0.5), 1)?;
    let mut times = Vec::new();
    for &shape in candidates {
        let mut engine = GpuEngine::planned(gpu, world, Plan::new(gpu, world.size, shape))?;
        engine.sow(&soup)?;
        times.push((time_a_generation(&mut engine, RACE / candidates.len() as u32)?, shape));
    }
    times.sort_by_key(|&(time, _)| time);
    for (_, shape) in times {
        let mut engine = GpuEngine::planned(gpu, world, Plan::new(gpu, world.size, shape))?;
        let mut check = CpuEngine::new(world)?;
        let [found, expected] = [&mut engine as &mut dyn Engine, &mut check].map(|engine| {
            engine.sow(&soup)?;
            engine.step(32)?;
            engine.read(world.size.rect())
        });
        if found? == expected? {
            return Ok(shape);
        }
    }
    Err(Error::Device(format!(
        "the driver of {} computes wrong cells with every kernel; update it, or use --engine cpu",
        gpu.info.name
    )))
}

/// The best time for a generation, over ever longer runs within `allowed`.
fn time_a_generation(engine: &mut GpuEngine, allowed: Duration) -> Result<Duration> {
    engine.step(16)?;
    let (start, mut generations, mut best) = (Instant::now(), 16, Duration::MAX);
    while start.elapsed() < allowed {
        let lap = Instant::now();
        engine.step(generations.into())?;
        best = best.min(lap.elapsed() / generations);
        if lap.elapsed() < allowed / 16 && generations < 512 {
            generations *= 2;
        }
    }
    Ok(best)
}

/// The winners so far. A cache that cannot be read or written only costs another race.
#[derive(Default, Serialize, Deserialize)]
struct Cache {
    version: u32,
    /// By adapter, driver and release.
    shapes: BTreeMap<String, String>,
}

impl Cache {
    const VERSION: u32 = 1;

    fn path() -> Option<PathBuf> {
        Some(
            etcetera::choose_base_strategy()
                .ok()?
                .cache_dir()
                .join("teralife")
                .join("kernels.json"),
        )
    }

    fn load() -> Self {
        let text = Self::path().and_then(|path| fs::read_to_string(path).ok());
        Self::parse(&text.unwrap_or_default())
    }

    fn parse(text: &str) -> Self {
        let stored =
            serde_json::from_str::<Self>(text).ok().filter(|cache| cache.version == Self::VERSION);
        stored.unwrap_or(Self { version: Self::VERSION, ..Self::default() })
    }

    fn save(&self) -> Option<()> {
        let path = Self::path()?;
        fs::create_dir_all(path.parent()?).ok()?;
        atomic::replace(&path, |file| {
            Ok(serde_json::to_writer_pretty(file, self).map_err(std::io::Error::from)?)
        })
        .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_cache_is_read_and_a_damaged_one_is_not() {
        let stored = include_str!("../../../tests/fixtures/kernels-v1.json");
        let shapes: Vec<Shape> =
            Cache::parse(stored).shapes.values().map(|s| s.parse().unwrap()).collect();
        assert_eq!(
            shapes,
            [Shape { depth: 16, texels: 2, rows_a_turn: 1, lanes: 8, shuffle: false }]
        );
        assert!(Cache::parse(&stored[..stored.len() / 2]).shapes.is_empty());
    }
}
