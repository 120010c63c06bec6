//! Boards that visitors have shared: `.tlife` files that never change, each named by its hash.
//!
//! A file's time of modification says when it was last shared or opened.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use axum::http::StatusCode;
use sha2::{Digest, Sha256};

use super::http_error::{HttpError, HttpResult};
use super::limits::EVICT_AFTER;
use crate::Result;
use crate::pattern::Source;
use crate::rule::RuleAccess;
use crate::simulation::{Setup, Start};
use crate::util::{files, format};

/// A name is this many bytes of the file's SHA-256, in hexadecimal.
const NAME_BYTES: usize = 6;
/// A file takes at least this much of the disk, however short it is.
const LEAST_FILE_BYTES: u64 = 4096;

pub struct Shares {
    folder: PathBuf,
    /// The bytes that the files may take.
    limit: u64,
    /// The bytes that the files do take. This is locked while a file is added.
    used: Mutex<u64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SharedFile {
    last_used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl Shares {
    pub fn open(folder: PathBuf, limit: u64) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        let mut shares = Self { folder, limit, used: Mutex::default() };
        shares.used = Mutex::new(shares.list()?.iter().map(|file| file.bytes).sum());
        Ok(shares)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.tlife"))
    }

    /// Every file, the least recently used first.
    fn list(&self) -> Result<Vec<SharedFile>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            let metadata = path.metadata()?;
            let bytes = metadata.len().max(LEAST_FILE_BYTES);
            files.push(SharedFile { last_used: metadata.modified()?, bytes, path });
        }
        files.sort();
        Ok(files)
    }

    /// Keeps a board's file, and returns its name.
    pub fn add(&self, contents: &[u8]) -> HttpResult<String> {
        let name = name_of(contents);
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let is_shared_already = self.mark_used(&name).is_ok();
        if is_shared_already {
            return Ok(name);
        }
        let needed = (contents.len() as u64).max(LEAST_FILE_BYTES);
        // Nothing is deleted for a file that could never fit.
        if let Some(room_for_others) = self.limit.checked_sub(needed) {
            self.delete_unused_files(&mut used, room_for_others)?;
        }
        if *used + needed > self.limit {
            let most = format!("{} for shared boards", format::bytes(self.limit));
            let status = StatusCode::SERVICE_UNAVAILABLE;
            return Err(HttpError::past_limit(status, "this board", &most, "disk"));
        }
        files::replace(&self.path(&name), |out| Ok(out.write_all(contents)?))?;
        *used += needed;
        Ok(name)
    }

    /// Deletes files that nobody has opened for a long time, until `used` is down to `target` or there
    /// are no more such files.
    fn delete_unused_files(&self, used: &mut u64, target: u64) -> Result<()> {
        if *used <= target {
            return Ok(());
        }
        for file in self.list()? {
            let is_unused = file.last_used.elapsed().is_ok_and(|idle| idle > EVICT_AFTER);
            if is_unused && *used > target {
                fs::remove_file(file.path)?;
                *used = used.saturating_sub(file.bytes);
            }
        }
        Ok(())
    }

    /// Fails if there is no such file.
    fn mark_used(&self, name: &str) -> std::io::Result<()> {
        File::options().write(true).open(self.path(name))?.set_modified(SystemTime::now())
    }

    /// The board that a link names.
    pub fn start(&self, name: &str, rule_access: RuleAccess) -> HttpResult<Start> {
        let not_found = || {
            let why = "this server has no such shared board; check that the link is whole";
            HttpError::new(StatusCode::NOT_FOUND, why)
        };
        // The name becomes part of a path, so its form is checked first.
        if !is_a_name(name) {
            return Err(not_found());
        }
        self.mark_used(name).map_err(|_| not_found())?;
        let setup = Setup { rule_access, ..Setup::new() };
        let start = Source::file(&self.path(name)).and_then(|source| setup.source(source).start());
        // A damaged file is the server's fault, and its path is not for visitors.
        start.map_err(HttpError::internal)
    }
}

fn name_of(contents: &[u8]) -> String {
    Sha256::digest(contents)[..NAME_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_a_name(text: &str) -> bool {
    text.len() == 2 * NAME_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
