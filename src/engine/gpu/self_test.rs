//! Checks an adapter against the CPU before its first use, and remembers the answer.

use fearless_simd::Level;

use super::bundles::GpuBundles;
use super::engine::GpuEngine;
use super::kernel_cache::{self, KernelCache, SelfTest};
use super::plan::Plan;
use super::tuning::untuned_shape;
use crate::engine::GridSpec;
use crate::engine::bundle::Bundle;
use crate::engine::comparison::Comparison;
use crate::engine::cpu::CpuBundleStepper;
use crate::gpu::{self, Gpu};
use crate::grid::texel::CELLS;
use crate::grid::{Edges, Size};
use crate::rule::{Rule, RuleFinder};
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// The height of the small worlds: a tile of the least height, and a part of another.
const ROWS: u32 = 150;

/// Opens an adapter, and makes sure that it has passed the self-test. If it has failed before, it
/// is tested again only if it `is_named` by the user.
pub fn open_tested(adapter: &wgpu::Adapter, is_named: bool) -> Result<Gpu> {
    let gpu = gpu::wait(Gpu::open_on(adapter))?;
    match KernelCache::load().self_test(&key(&gpu)?) {
        Some(SelfTest::Passed) => {}
        Some(SelfTest::Failed(why)) if !is_named => {
            return Err(failed(
                &gpu,
                &format!("{why} (that was earlier; it is tested again when chosen by name)"),
            ));
        }
        Some(SelfTest::Failed(_)) | None => self_test(&gpu)?,
    }
    Ok(gpu)
}

/// Runs the self-test, whatever is remembered, and remembers the answer.
pub fn self_test(gpu: &Gpu) -> Result<()> {
    let answer = match step_small_worlds(gpu) {
        Ok(()) => SelfTest::Passed,
        // The driver has refused a kernel or miscompiled one, and would do so again.
        Err(error) if error.is_device_failure() && gpu.check().is_ok() => {
            SelfTest::Failed(error.cause().to_string())
        }
        // A lost device or a lack of memory may be another program's doing.
        Err(error) => return Err(error),
    };
    let key = key(gpu)?;
    KernelCache::update(|cache| cache.set_self_test(key, answer.clone()));
    match answer {
        SelfTest::Passed => Ok(()),
        SelfTest::Failed(why) => Err(failed(gpu, &why)),
    }
}

fn failed(gpu: &Gpu, why: &str) -> Error {
    Error::Device(format!("{} failed its self-test: {why}", gpu::name(&gpu.info)))
        .with_remedy(Remedy::OtherAdapterOrCpu)
}

/// The key of the answer in the cache. The test uses one shape, so its answer is for that shape.
fn key(gpu: &Gpu) -> Result<String> {
    Ok(kernel_cache::key(gpu, &format!("kernel {}", untuned_shape(gpu)?)))
}

/// Steps a small world with each of the four step shaders, and compares it with the CPU engine's.
/// The shaders that count cells are checked on the first world.
pub fn step_small_worlds(gpu: &Gpu) -> Result<()> {
    let shape = untuned_shape(gpu)?;
    let engine = |rule, width, edges| {
        let world = GridSpec::new(Size::new(width, ROWS)?, edges, RuleFinder::stored(rule, None)?);
        GpuEngine::planned(gpu, world, Plan::new(gpu, world.size, shape))
    };
    // Life has a whole tile and a narrow one. Its generations make passes of every length.
    let mut life = engine("Life", (shape.tile_columns() + 3) * CELLS, Edges::Torus)?;
    let mut comparison = Comparison::new(&mut life)?;
    comparison.step(3 * shape.depth + 5)?;
    comparison.compare_counts()?;

    let mut range_rule = engine("Bosco", 2 * CELLS, Edges::Torus)?;
    Comparison::new(&mut range_rule)?.step(3)?;

    let mut twisted_lookup = engine("LifeHistory", 201, Edges::Klein)?;
    Comparison::new(&mut twisted_lookup)?.step(3)?;

    compare_bundles(gpu, Rule::default(), Edges::Torus)
}

/// Steps a few bundles of random worlds, and compares them with the CPU's.
pub fn compare_bundles(gpu: &Gpu, rule: Rule, edges: Edges) -> Result<()> {
    const GENERATIONS: u64 = 5;
    let world = GridSpec::new(Size::new(37, 21)?, edges, rule);
    let mut random = fastrand::Rng::with_seed(1);
    let random_bundle = |_| {
        let cells = 0..world.size.area() as usize * Bundle::MEMBERS;
        Bundle::from_boards(world, &Vec::from_iter(cells.map(|_| random.u8(0..=1))))
    };
    let mut bundles = Vec::from_iter((0..3).map(random_bundle));
    let mut expected = bundles.clone();
    CpuBundleStepper::new(world, Level::new()).step(&mut expected, GENERATIONS);

    let mut on_device = gpu::wait(GpuBundles::upload(gpu, world, &bundles))?;
    gpu::wait(on_device.step(GENERATIONS))?;
    gpu::wait(on_device.download(&mut bundles))?;
    if bundles != expected {
        return Err(Error::Mismatch(format!(
            "an ensemble of small worlds is wrong, with {edges} edges, under {rule}"
        )));
    }
    Ok(())
}
