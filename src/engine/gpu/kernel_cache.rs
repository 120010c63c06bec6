//! Caches the results of tuning on disk. If the cache cannot be read or written, tuning runs again.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::util::atomic_file;

/// The shape that tuning chose, and its cell updates a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TunedShape {
    pub shape: Shape,
    pub rate: Option<f64>,
}

/// Its keys name the adapter, the driver, the release and the class of size.
#[derive(Default, Serialize, Deserialize)]
pub struct KernelCache {
    version: u32,
    shapes: BTreeMap<String, String>,
    #[serde(default)]
    rates: BTreeMap<String, f64>,
}

impl KernelCache {
    const VERSION: u32 = 1;

    fn path() -> Option<PathBuf> {
        let folder = etcetera::choose_base_strategy().ok()?.cache_dir();
        Some(folder.join("teralife").join("kernels.json"))
    }

    pub fn load() -> Self {
        let text = Self::path().and_then(|path| fs::read_to_string(path).ok());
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

    pub fn save(&self) -> Option<()> {
        let path = Self::path()?;
        fs::create_dir_all(path.parent()?).ok()?;
        atomic_file::replace(&path, |file| {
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
}
