//! Keeps the results of tuning and of self-tests on disk. If the cache cannot be read or written,
//! they are found again.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::bundles::BUNDLES;
use super::shape::{KernelShape, STEP};
use crate::gpu::{self, Gpu};
use crate::util::files;

/// The shaders that step cells. A change to any of them puts earlier results out of date.
pub const STEP_SHADERS: [&str; 11] = [
    STEP,
    BUNDLES,
    include_str!("../../../shaders/activity.wgsl"),
    include_str!("../../../shaders/border.wgsl"),
    include_str!("../../../shaders/bordered.wgsl"),
    include_str!("../../../shaders/fill_border.wgsl"),
    include_str!("../../../shaders/generation.wgsl"),
    include_str!("../../../shaders/log.wgsl"),
    include_str!("../../../shaders/neighbours.wgsl"),
    include_str!("../../../shaders/range.wgsl"),
    include_str!("../../../shaders/world.wgsl"),
];

/// The key of a result about `subject`. It names all that decides how kernels are compiled. That
/// includes the system's version, since Metal's compiler is part of the system. It also says
/// whether there are subgroups, since DX12 has them only with the newer of its two compilers.
pub fn key(gpu: &Gpu, subject: &str) -> String {
    let adapter = gpu::describe(&gpu.info);
    let driver = format!("{} {}", gpu.info.driver, gpu.info.driver_info);
    let system = sysinfo::System::os_version().unwrap_or_default();
    let subgroups = if gpu.has_subgroups() { "subgroups" } else { "no subgroups" };
    let release = env!("CARGO_PKG_VERSION");
    let shaders = crc32fast::hash(STEP_SHADERS.concat().as_bytes());
    format!(
        "{adapter}; {driver}; system {system}; {subgroups}; teralife {release} {shaders:08x}; {subject}"
    )
}

/// The answer of an adapter's self-test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SelfTest {
    Passed,
    /// The text says what was wrong.
    Failed(String),
}

/// The shape that tuning chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TunedShape {
    pub shape: KernelShape,
    /// Its cell updates a second, if it has been timed.
    pub rate: Option<f64>,
}

/// The contents of `kernels.json`. Each map is by [`key`].
#[derive(Default, Serialize, Deserialize)]
pub struct KernelCache {
    version: u32,
    /// The names of the winners of races.
    shapes: BTreeMap<String, String>,
    /// The rates of those winners, where they are known.
    #[serde(default)]
    rates: BTreeMap<String, f64>,
    #[serde(default)]
    self_tests: BTreeMap<String, SelfTest>,
}

impl KernelCache {
    const VERSION: u32 = 1;

    fn path() -> Option<PathBuf> {
        Some(files::cache_folder()?.join("kernels.json"))
    }

    /// The cache on disk, or an empty one if that is missing, damaged or of another version.
    pub fn load() -> Self {
        let text = Self::path().and_then(|path| files::read_to_string(path).ok());
        Self::parse(&text.unwrap_or_default())
    }

    fn parse(text: &str) -> Self {
        let stored =
            serde_json::from_str::<Self>(text).ok().filter(|cache| cache.version == Self::VERSION);
        stored.unwrap_or(Self { version: Self::VERSION, ..Self::default() })
    }

    pub fn get(&self, key: &str) -> Option<TunedShape> {
        Some(TunedShape {
            shape: self.shapes.get(key)?.parse().ok()?,
            rate: self.rates.get(key).copied(),
        })
    }

    pub fn insert(&mut self, key: String, tuned: TunedShape) {
        if let Some(rate) = tuned.rate {
            self.rates.insert(key.clone(), rate);
        }
        self.shapes.insert(key, tuned.shape.to_string());
    }

    pub fn self_test(&self, key: &str) -> Option<SelfTest> {
        self.self_tests.get(key).cloned()
    }

    pub fn set_self_test(&mut self, key: String, answer: SelfTest) {
        self.self_tests.insert(key, answer);
    }

    /// Changes the cache on disk.
    pub fn update(change: impl FnOnce(&mut Self)) {
        let mut cache = Self::load();
        change(&mut cache);
        cache.save();
    }

    /// Writes the cache to disk. A failure gives `None`, and does no harm.
    fn save(&self) -> Option<()> {
        let path = Self::path()?;
        files::create_dir_all(path.parent()?).ok()?;
        files::replace(&path, |file| {
            Ok(serde_json::to_writer_pretty(file, self).map_err(std::io::Error::from)?)
        })
        .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_cache_is_read_and_kept_and_a_damaged_one_is_not() {
        let stored = include_str!("../../../tests/fixtures/kernels-v1.json");
        let mut cache = KernelCache::parse(stored);
        let old_key = cache.shapes.keys().next().unwrap().clone();
        let new = TunedShape {
            shape: "d12-t1-r2-l32-shuffle-ternary-warmup-h128".parse().unwrap(),
            rate: Some(3e13),
        };
        cache.insert("new".into(), new);

        let cache = KernelCache::parse(&serde_json::to_string(&cache).unwrap());
        let TunedShape { shape, rate } = cache.get(&old_key).unwrap();
        assert_eq!((shape.depth, shape.texels, shape.rows_a_turn, shape.lanes), (16, 2, 1, 8));
        assert_eq!((shape.shuffle, rate, cache.get("new")), (false, None, Some(new)));
        assert!(KernelCache::parse(&stored[..stored.len() / 2]).shapes.is_empty());
    }

    #[test]
    fn stored_self_tests_are_read() {
        let cache =
            KernelCache::parse(include_str!("../../../tests/fixtures/kernels-v1-tested.json"));
        let answers = Vec::from_iter(cache.self_tests.into_values());
        assert_eq!(answers, [SelfTest::Failed("cell (0, 0) is wrong".into()), SelfTest::Passed]);
    }
}
