//! What the unit tests share: adapters, small worlds and random rules.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use base64::Engine as _;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::engine::WorldSpec;
use crate::gpu::{self, Gpu};
use crate::grid::{Edges, Fill, Soup};
use crate::rule::Rule;

/// So many cases from a fixed seed. `PROPTEST_RNG_SEED` gives another.
pub fn cases(cases: u32) -> Config {
    let defaults = Config::default();
    let rng_seed =
        if defaults.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { defaults.rng_seed };
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 100, ..defaults }
}

fn open(wanted: impl Fn(wgpu::Backend) -> bool, name: &str) -> Gpu {
    let mut adapters = gpu::adapters(&gpu::instance(None)).into_iter();
    let adapter = adapters.find(|adapter| wanted(adapter.get_info().backend));
    Gpu::open(
        &adapter.unwrap_or_else(|| panic!("this test needs {name}: scripts/test installs one")),
    )
    .unwrap()
}

/// The adapter on Vulkan, or on the platform's equivalent.
pub fn gpu() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(own_gpu);
    GPU.clone()
}

/// A device on that adapter that no other test shares.
pub fn own_gpu() -> Gpu {
    open(|backend| backend != wgpu::Backend::Gl, "a Vulkan adapter")
}

/// The OpenGL adapter, which has one context, and so serves one test at a time.
pub fn gl() -> MutexGuard<'static, Gpu> {
    static GL: LazyLock<Mutex<Gpu>> =
        LazyLock::new(|| open(|backend| backend == wgpu::Backend::Gl, "an OpenGL adapter").into());
    GL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A torus.
pub fn world(size: &str, rule: &str) -> WorldSpec {
    WorldSpec::new(size.parse().unwrap(), Edges::Torus, rule.parse().unwrap())
}

pub fn soup(world: WorldSpec, seed: u64) -> Soup {
    Soup::new(world.size, Fill::Density(0.4), seed).unwrap()
}

fn counts(most: u8) -> impl Strategy<Value = String> {
    let digits: Vec<char> = (b'0'..=b'0' + most).map(char::from).collect();
    subsequence(digits, 0..=usize::from(most)).prop_map(String::from_iter)
}

fn counts_with_letters() -> impl Strategy<Value = String> {
    let letters =
        ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""];
    let one = |(count, letters): (usize, &str)| {
        let some = subsequence(Vec::from_iter(letters.chars()), 0..=letters.len());
        some.prop_map(move |some| {
            if some.is_empty() {
                String::new()
            } else {
                format!("{count}{}", String::from_iter(some))
            }
        })
    };
    Vec::from_iter(letters.into_iter().enumerate().map(one)).prop_map(|parts| parts.concat())
}

pub fn life_like_rule() -> impl Strategy<Value = String> {
    (counts(8), counts(8)).prop_map(|(birth, survival)| format!("B{birth}/S{survival}"))
}

/// The spelling of a rule of any two-state family.
pub fn two_state_rule() -> impl Strategy<Value = String> {
    let map =
        select(vec![64, 16, 4]).prop_flat_map(|bytes| prop::collection::vec(any::<u8>(), bytes));
    prop_oneof![
        life_like_rule(),
        (counts(6), counts(6)).prop_map(|(birth, survival)| format!("B{birth}/S{survival}H")),
        (counts(4), counts(4)).prop_map(|(birth, survival)| format!("B{birth}/S{survival}V")),
        (counts_with_letters(), counts_with_letters())
            .prop_map(|(birth, survival)| format!("B{birth}/S{survival}")),
        map.prop_map(|bytes| format!(
            "MAP{}",
            base64::engine::general_purpose::STANDARD_NO_PAD.encode(bytes)
        )),
    ]
}

/// A rule of any family that has a spelling.
pub fn any_spelled_rule() -> impl Strategy<Value = Rule> {
    let states = prop_oneof![3 => Just(2), 2 => 3..=9, 1 => 10..=256];
    (two_state_rule(), states)
        .prop_map(|(rule, states)| format!("{rule}/{states}").parse().unwrap())
}

/// Any rule, some with a maximum age.
pub fn any_rule() -> impl Strategy<Value = Rule> {
    let aged = (two_state_rule(), prop_oneof![3 => 1..=12u8, 1 => 13..=255u8]);
    prop_oneof![
        3 => any_spelled_rule(),
        1 => aged.prop_map(|(rule, age)| rule.parse::<Rule>().unwrap().with_max_age(age.try_into().ok()).unwrap()),
    ]
}
