//! Cutting a world into slabs changes no cell.

use std::time::Duration;

use super::*;
use crate::engine::SlabPart;
use crate::engine::slab_engine::SlabEngine;
use crate::engine::slabs::{RankShare, SlabAction, Slabs};
use crate::gpu::wait;

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn slabs_match_the_reference_however_thin_and_uneven(
        world in grid_under(prop_oneof![mostly_conway(), any_rule()]),
        slabs in prop_oneof![2..9u32, 2..140u32],
        on_gpu in prop::bool::weighted(0.2),
        seed: u64,
        steps in steps(),
    ) {
        let backend = dense_backend(on_gpu);
        let most_slabs = if on_gpu { world.size.height().min(4) } else { world.size.height() };
        let slabs = slabs.min(most_slabs);
        let mut engine = backend.with_slabs(Some(slabs)).engine(world.into()).unwrap();
        let mut reference = Reference::new(world);
        prop_assert_eq!(engine.partition().slab_tops.len(), slabs as usize);
        check_soup(&mut *engine, &mut reference, seed, &steps);
        assert_same_turnover(&mut *engine, &mut reference);
        let blocks = Blocks::over(world.size.rect(), 8);
        let expected = reference.count_blocks(blocks).unwrap();
        prop_assert_eq!(engine.count_blocks(blocks).unwrap(), expected);
    }
}

#[test]
fn slabs_show_the_earlier_generation_until_a_pass_is_committed() {
    let gpu = testing::gpu();
    let world = testing::world("333x301", "345/2/4");
    // Folded textures, and a second device, take the other ways of copying ghost rows.
    type Make<'a> = &'a dyn Fn(usize, GridSpec, SlabPart) -> crate::Result<Box<dyn SlabEngine>>;
    let on_cpu: Make = &|_, world, part| Ok(Box::new(CpuEngine::slab(world, part)?));
    let on_gpu: Make = &|_, world, part| {
        let plan =
            Plan { texture_side: 64, ..Plan::new(&gpu, world.size, shape("d4-t1-r2-l8-halo")) };
        Ok(Box::new(wait(GpuEngine::new(&gpu, world, plan, part))?))
    };
    for make in [on_cpu, on_gpu] {
        let mut slabs = Slabs::new(world, RankShare::WHOLE, 4, 2, make).unwrap();
        let mut reference = Reference::new(world);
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
