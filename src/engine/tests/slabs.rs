//! Cutting a world into slabs changes no cell.

use std::time::Duration;

use super::*;
use crate::engine::slab_engine::SlabEngine;
use crate::engine::slabs::{Share, SlabAction, Slabs};
use crate::engine::{EngineExt, Part};
use crate::gpu::wait;

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn slabs_match_the_reference_however_thin_and_uneven(
        world in world(prop_oneof![mostly_conway(), any_rule()]),
        slabs in prop_oneof![2..9u32, 2..140u32],
        on_gpu in prop::bool::weighted(0.2),
        seed: u64,
        steps in steps(),
    ) {
        let backend = if on_gpu { SlabBackend::gpus(vec![testing::gpu()]) } else { SlabBackend::cpu() };
        let slabs = slabs.min(world.size.height()).min(if on_gpu { 4 } else { slabs });
        let (mut engine, mut reference) = (backend.with_slabs(Some(slabs)).engine(world.into()).unwrap(), Reference::new(world));
        prop_assert_eq!(engine.partition().slab_tops.len(), slabs as usize);
        check_soup(&mut *engine, &mut reference, seed, &steps);
        assert_same_turnover(&mut *engine, &mut reference);
        let blocks = Blocks::over(world.size.rect(), 8);
        prop_assert_eq!(engine.count_blocks(blocks).unwrap(), reference.count_blocks(blocks).unwrap());
    }
}

#[test]
fn slabs_show_the_earlier_generation_until_a_pass_is_committed() {
    let (gpu, world) = (testing::gpu(), testing::world("333x301", "345/2/4"));
    // Folded textures, and a second device, take the other ways of copying ghost rows.
    type Make<'a> = &'a dyn Fn(usize, GridSpec, Part) -> crate::Result<Box<dyn SlabEngine>>;
    let on_cpu: Make = &|_, world, part| Ok(Box::new(CpuEngine::slab(world, part)?));
    let on_gpu: Make = &|_, world, part| {
        let plan =
            Plan { texture_side: 64, ..Plan::new(&gpu, world.size, shape("d4-t1-r2-l8-halo")) };
        Ok(Box::new(wait(GpuEngine::new(&gpu, world, plan, part))?))
    };
    for make in [on_cpu, on_gpu] {
        let (mut slabs, mut reference) =
            (Slabs::new(world, Share::WHOLE, 4, 2, make).unwrap(), Reference::new(world));
        check_soup(&mut slabs, &mut reference, 1, &[5]);
        let edit = pattern_cells("lwss", world, [100, 70]);
        for is_abandoned in [true, false] {
            slabs.act(SlabAction::Exchange(4)).unwrap();
            while !slabs.act(SlabAction::WorkOnPass(4, Duration::ZERO)).unwrap() {}
            assert_same(&mut slabs, &mut reference, "before a commit");
            if is_abandoned {
                slabs.write(&edit).and(reference.write(&edit)).unwrap();
            }
        }
        slabs.act(SlabAction::CommitPass).and(reference.step(4)).unwrap();
        assert_same(&mut slabs, &mut reference, "after a commit");
    }
}
