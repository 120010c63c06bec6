//! What the unit tests share: adapters, small worlds and random rules.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use base64::Engine as _;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::engine::{CellReader, GridSpec, WorldSpec};
use crate::gpu::{self, Gpu};
use crate::grid::{Cells, Edges, Fill, Point, Soup, Space};
use crate::rule::{Rule, RuleFinder};

/// Settings for a property test with this many cases. The seed is fixed, unless `PROPTEST_RNG_SEED`
/// gives another.
pub fn cases(cases: u32) -> Config {
    let defaults = Config::default();
    let rng_seed =
        if defaults.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { defaults.rng_seed };
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 100, ..defaults }
}

fn open(wanted: impl Fn(wgpu::Backend) -> bool, name: &str) -> Gpu {
    let adapters = gpu::wait(gpu::find_adapters(&gpu::instance(None)));
    let Some(adapter) = adapters.iter().find(|adapter| wanted(adapter.get_info().backend)) else {
        panic!("this test needs {name}: scripts/test installs one")
    };
    gpu::wait(Gpu::open_on(adapter)).unwrap()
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
pub fn world(size: &str, rule: &str) -> GridSpec {
    GridSpec::new(size.parse().unwrap(), Edges::Torus, rule.parse().unwrap())
}

pub fn plane(rule: Rule) -> WorldSpec {
    WorldSpec { space: Space::Plane, rule }
}

pub fn soup(world: GridSpec, seed: u64) -> Soup {
    Soup::new(world.size, Fill::Density(0.4), seed).unwrap()
}

/// Some of the digits up to `most`, in order.
fn counts(most: u8) -> impl Strategy<Value = String> {
    let digits: Vec<char> = (b'0'..=b'0' + most).map(char::from).collect();
    subsequence(digits, 0..=usize::from(most)).prop_map(String::from_iter)
}

/// Some counts of neighbours, each with some of Hensel's letters for it.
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
    // The bytes in a MAP table: for eight neighbours, for six and for four.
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

/// The text of a random rule table called `Random`, which leaves empty space as it is.
pub fn random_table(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let (neighbourhood, inputs, symmetries) = [
        ("vonNeumann", 5, "none permute rotate4 rotate4reflect reflect_horizontal"),
        (
            "Moore",
            9,
            "none permute rotate4 rotate4reflect reflect_horizontal rotate8 rotate8reflect",
        ),
        ("hexagonal", 7, "none permute rotate2 rotate3 rotate6 rotate6reflect"),
        ("oneDimensional", 3, "none permute reflect"),
    ][random.usize(..4)];
    let symmetry = random.choice(Vec::from_iter(symmetries.split(' '))).unwrap();
    let states =
        if inputs < 7 { [2, 3, 4, 9, 40, 256][random.usize(..6)] } else { random.usize(2..6) };
    // A table that sees only which neighbours are in state 1 is compiled to a circuit.
    let sees_only_live = random.u8(..4) == 0;
    let mut text = format!(
        "@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n"
    );
    let list = |states: &[usize]| Vec::from_iter(states.iter().map(usize::to_string)).join(",");
    let all = Vec::from_iter(0..states);
    let mut some = Vec::from_iter(0..states.min(6));
    // Each input has two variables of its own, so that they bind nothing. `p` and `q` are shared.
    for input in 0..inputs {
        let not_live = [&all[..1], &all[2..]].concat();
        text += &format!(
            "var any{input}={{{}}}\nvar other{input}={{{}}}\n",
            list(&all),
            list(&not_live)
        );
    }
    for name in ["p", "q"] {
        random.shuffle(&mut some);
        text += &format!("var {name}={{{}}}\n", list(&some[..2.max(some.len() - 1)]));
    }
    // The first transition keeps empty space empty.
    text += &format!("{}0\n", "0,".repeat(inputs));
    for _ in 0..random.usize(3..12) {
        let mut field = |input: usize| match random.usize(..if inputs > 5 { 14 } else { 8 }) {
            0 if input > 0 => "1".into(),
            1 => format!("other{input}"),
            2 if input == 0 || !sees_only_live => random.usize(..states.min(4)).to_string(),
            choice @ (3 | 4) if !sees_only_live => ["p", "q"][choice - 3].into(),
            _ => format!("any{input}"),
        };
        let fields = Vec::from_iter((0..inputs).map(&mut field));
        let copied = fields
            .iter()
            .find(|field| ["p", "q"].contains(&field.as_str()))
            .filter(|_| random.bool());
        text += &format!(
            "{},{}\n",
            fields.join(","),
            copied.cloned().unwrap_or(random.usize(..states).to_string())
        );
    }
    text
}

pub fn table_rule(seed: u64) -> Rule {
    RuleFinder::stored("Random", Some(random_table(seed))).unwrap()
}

/// A range rule that keeps a soup about half alive. `letters` are the neighbourhoods to choose from.
pub fn random_range_rule(seed: u64, letters: &str, most_range: u32) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let range = random.u32(1..=most_range).min(random.u32(1..=2 * most_range));
    let states = [0, 0, 3, 7][random.usize(..4)];
    let letter = random.choice(Vec::from_iter(letters.chars())).unwrap();
    let centre = random.u8(..2);
    let mut digits = |count: u32| String::from_iter((0..count).map(|_| random.digit(16)));
    let (range, shape) = match letter {
        '@' => (range.min(4), format!("@{}", digits(range.min(4) * (range.min(4) + 1)))),
        'W' => (2, format!("W{}", digits(25))),
        // `V` is no neighbourhood's letter. Here it stands for weights with a multiplier for each state.
        'V' => (1, format!("W{},0{}", digits(9), digits(states.max(2) - 1))),
        'G' => (range.min(12), "G".into()),
        letter => (range, letter.to_string()),
    };
    let spelled = |[least_survival, most_survival, least_birth, most_birth]: [i64; 4]| {
        let counts = format!("S{least_survival}..{most_survival},B{least_birth}..{most_birth}");
        format!("R{range},C{states},M{centre},{counts},N{shape}")
    };
    let Ok(plain) = spelled([1; 4]).parse::<Rule>() else {
        return random_range_rule(seed ^ random.u64(..), letters, most_range);
    };
    let reach = -(range as i32)..=range as i32;
    let weights = reach
        .clone()
        .flat_map(|y| reach.clone().map(move |x| plain.range_rule().unwrap().weight(x, y)));
    let most = i64::from(weights.filter(|&weight| weight > 0).sum::<i32>());
    // The counts are shares of the highest that the neighbourhood can give.
    spelled([25, 41, 12, 40].map(|percent| (most * percent / 100).max(1)))
}

/// A world's cells within their bounds, moved to (0, 0), since bgolly's files have no position.
pub fn placeless_cells(world: &mut dyn CellReader) -> Option<Cells> {
    let bounds = world.tally().unwrap().bounds?;
    Some(world.read(bounds).unwrap().moved_to(Point::default()))
}
