//! The engine as a browser must drive it: by polling alone, with no call of `gpu::wait`.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;

use crate::engine::gpu::{GpuEngine, Plan};
use crate::engine::reference::Reference;
use crate::engine::{CellReader, Engine, EngineExt, GridSpec, SlabPart};
use crate::gpu::{self, Gpu, poll_until_ready};
use crate::grid::{Blocks, Cells, Rect};
use crate::testing;
use crate::{Error, Result};

/// Opens a device that no other test shares.
async fn open() -> Result<Gpu> {
    let adapters = gpu::find_adapters(&gpu::instance(None)).await;
    let adapter = adapters.iter().find(|adapter| adapter.get_info().backend != wgpu::Backend::Gl);
    Gpu::open_on(adapter.expect("this test needs a Vulkan adapter: scripts/test installs one"))
        .await
}

/// An engine that holds a soup, and steps at most `budget` cell updates in a submission.
async fn engine_with_a_soup(gpu: &Gpu, world: GridSpec, budget: u64) -> Result<GpuEngine> {
    let plan = Plan { budget, ..Plan::new(gpu, world.size, "d4-t1-r2-l8-halo".parse()?) };
    let mut engine = GpuEngine::new(gpu, world, plan, SlabPart::all_of(world.size)).await?;
    engine.make_soup(&testing::soup(world, 1)).await?;
    Ok(engine)
}

async fn step(engine: &mut GpuEngine, mut generations: u64) -> Result<()> {
    while generations > 0 {
        poll_fn(|context| engine.poll_room(context)).await?;
        generations -= engine.submit_steps(generations, Duration::MAX).await?;
    }
    Ok(())
}

#[test]
fn a_world_that_is_opened_stepped_and_read_by_polling_matches_the_reference() -> Result<()> {
    let world = testing::world("300x200", "B3/S23");
    let hole = Cells::new(Rect::centred(290, 40), 1);
    let blocks = Blocks::over(world.size.rect(), 16);
    let mut reference = Reference::new(world);
    reference.fill_random(&testing::soup(world, 1))?;
    reference.write(&hole)?;
    let first_tally = reference.tally()?;
    reference.step(41)?;

    poll_until_ready(async {
        let gpu = open().await?;
        // The budget is so small that the steps take many submissions.
        let mut engine = engine_with_a_soup(&gpu, world, 1 << 21).await?;
        engine.upload_cells(&hole).await?;
        let asked_before_stepping = engine.request_tally().await?;
        step(&mut engine, 40).await?;
        step(&mut engine, 1).await?;

        // Several downloads can be on their way at once, and be taken in any order.
        let tally = engine.request_tally().await?;
        let population = engine.request_population().await?;
        let turnover = engine.request_turnover().await?;
        let block_counts = engine.request_block_counts(blocks).await?;
        assert_eq!(block_counts.await?, reference.count_blocks(blocks)?);
        assert_eq!(turnover.await?, reference.turnover()?);
        assert_eq!(population.await?, reference.population()?);
        assert_eq!(tally.await?, reference.tally()?);
        assert_eq!(asked_before_stepping.await?, first_tally);
        let cells = engine.download_cells(world.size.rect()).await?;
        assert_eq!(cells.first_difference(&reference.read(world.size.rect())?), None);

        engine.kill_all().await?;
        assert_eq!(engine.request_population().await?.await?, 0);
        engine.finish_work().await
    })
}

#[test]
fn a_busy_device_says_that_it_has_not_finished_and_does_not_block() -> Result<()> {
    let world = testing::world("4096", "B3/S23");
    let gpu = poll_until_ready(open())?;
    let mut engine = poll_until_ready(engine_with_a_soup(&gpu, world, 1 << 30))?;
    let mut context = Context::from_waker(Waker::noop());
    assert!(engine.poll_room(&mut context).is_ready());

    // The host has many tries to ask before the device is done, since a loaded machine may pause it at
    // any time.
    for _ in 0..200 {
        poll_until_ready(engine.submit_steps(1000, Duration::MAX))?;
        assert!(engine.poll_room(&mut context).is_ready());
        let was_busy = pin!(engine.finish_work()).poll(&mut context).is_pending();
        poll_until_ready(engine.finish_work())?;
        if was_busy {
            return Ok(());
        }
    }
    panic!("the device was never found busy");
}

#[test]
fn polling_reports_a_refused_allocation_and_a_lost_device() -> Result<()> {
    poll_until_ready(async {
        let gpu = open().await?;
        let mut engine = engine_with_a_soup(&gpu, testing::world("256", "B3/S23"), 1 << 21).await?;
        // A refusal leaves the device usable.
        assert!(gpu.check_room(gpu.limits.max_buffer_size.saturating_add(1)).await.is_err());
        step(&mut engine, 4).await?;
        engine.finish_work().await?;

        gpu.device.destroy();
        let tally = async { engine.request_tally().await?.await }.await;
        assert!(matches!(tally.unwrap_err().cause(), Error::Device(_)));
        Ok(())
    })
}
