//! Boards that visitors have shared: `.tlife` files that never change, each named by its hash.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use axum::http::StatusCode;
use sha2::{Digest, Sha256};

use super::boards::EVICT_AFTER;
use super::http_error::{HttpError, HttpResult};
use super::limits::Limits;
use crate::pattern::Source;
use crate::simulation::{Setup, Start};
use crate::util::{files, format};
use crate::{Error, Result};

/// A name is this many bytes of the file's SHA-256, in hexadecimal.
const NAME_BYTES: usize = 6;
/// A file takes at least this much of the disk.
const LEAST_BYTES: u64 = 4096;

pub struct Shares {
    folder: PathBuf,
    /// The bytes that the files may take: a quarter of the boards' limit.
    limit: u64,
    /// The bytes that they take. It is locked while a file is added.
    used: Mutex<u64>,
}

impl Shares {
    pub fn open(folder: PathBuf, limits: Limits) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        let mut shares = Self { folder, limit: limits.disk / 4, used: Mutex::default() };
        shares.used = shares.list()?.iter().map(|(_, bytes, _)| bytes).sum::<u64>().into();
        Ok(shares)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.tlife"))
    }

    /// When each was last used, its bytes and its path, the least recently used first.
    fn list(&self) -> Result<Vec<(SystemTime, u64, PathBuf)>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            let file = path.metadata()?;
            files.push((file.modified()?, file.len().max(LEAST_BYTES), path));
        }
        files.sort();
        Ok(files)
    }

    /// Keeps a board's file, and returns its name. Those that nobody has opened for a long time
    /// make room for it.
    pub fn add(&self, bytes: &[u8]) -> HttpResult<String> {
        let name = String::from_iter(
            Sha256::digest(bytes)[..NAME_BYTES].iter().map(|byte| format!("{byte:02x}")),
        );
        let path = self.path(&name);
        let needed = (bytes.len() as u64).max(LEAST_BYTES);
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if self.mark_used(&name).is_ok() {
            return Ok(name);
        }
        if *used + needed > self.limit && needed <= self.limit {
            for (time, bytes, path) in self.list()? {
                if *used + needed > self.limit && time.elapsed().is_ok_and(|age| age > EVICT_AFTER)
                {
                    fs::remove_file(path).map_err(Error::from)?;
                    *used = used.saturating_sub(bytes);
                }
            }
        }
        if *used + needed > self.limit {
            let limit = format!("{} for shared boards", format::bytes(self.limit));
            return Err(HttpError::past_limit(
                StatusCode::SERVICE_UNAVAILABLE,
                "this board",
                limit,
                "disk",
            ));
        }
        files::replace(&path, |out| Ok(out.write_all(bytes)?))?;
        *used += needed;
        Ok(name)
    }

    fn mark_used(&self, name: &str) -> std::io::Result<()> {
        File::options().write(true).open(self.path(name))?.set_modified(SystemTime::now())
    }

    /// The board that a link names.
    pub fn start(&self, name: &str) -> HttpResult<Start> {
        let is_a_name =
            name.len() == 2 * NAME_BYTES && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_a_name || self.mark_used(name).is_err() {
            let why = "this server has no such shared board; check that the link is whole";
            return Err(HttpError::new(StatusCode::NOT_FOUND, why));
        }
        let start =
            Source::file(&self.path(name)).and_then(|source| Setup::new().source(source).start());
        // A damaged file is the server's fault, and its path is not for visitors.
        Ok(start.map_err(|error| Error::Device(error.to_string()))?)
    }
}
