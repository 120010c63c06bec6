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
/// The generations that are timed at once: a multiple of every depth.
const LAP: u64 = 64;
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
    let height = if is_software(&gpu.info) { 4096 } else { 16384 };
    let world =
        World { size: Size::new(16384, height)?, edges: Edges::Torus, rule: Rule::default() };
    let soup = Soup::new(world.size, Fill::Density(0.5), 1)?;
    let mut entrants = Vec::new();
    for &shape in candidates {
        let mut engine = GpuEngine::planned(
            gpu,
            world,
            Plan { payback: 0, ..Plan::new(gpu, world.size, shape) },
        )?;
        engine.prepare(LAP)?;
        entrants.push((Duration::MAX, shape, engine));
    }
    // Taking turns shares any noise from other programs fairly.
    let race = Instant::now();
    while race.elapsed() < RACE {
        for (best, _, engine) in &mut entrants {
            engine.sow(&soup)?;
            let start = Instant::now();
            engine.step(LAP)?;
            *best = start.elapsed().min(*best);
        }
    }
    entrants.sort_by_key(|&(best, ..)| best);
    let mut witness = CpuEngine::new(world)?;
    witness.sow(&soup)?;
    witness.step(LAP)?;
    let expected = witness.read(world.size.rect())?;
    for (_, shape, mut engine) in entrants {
        if engine.read(world.size.rect())? == expected {
            return Ok(shape);
        }
    }
    Err(Error::Device(format!(
        "the driver of {} computes wrong cells with every kernel; update it, or use --engine cpu",
        gpu.info.name
    )))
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
