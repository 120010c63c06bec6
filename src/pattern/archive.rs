//! Finds the patterns and rules in a zip archive. No member is written under its own name.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek};

use zip::ZipArchive;

use super::gzip;
use crate::rule::RuleSource;
use crate::rule::file::MAX_BYTES as MAX_RULE_BYTES;
use crate::util::error::refuse;
use crate::util::files::{self, TemporaryFile};
use crate::util::format;
use crate::{Error, Result};

/// How an archive with members begins, and an empty one.
pub const MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// A pattern may unpack to this many bytes, or to [`MAX_RATIO`] times its packed size.
const ALLOWANCE: u64 = 32 << 20;
const MAX_RATIO: u64 = 100;
/// Gzip data hardly shrinks in an archive, and will expand again. So a gzipped member may unpack to
/// only this many times its packed size, and [`GZIP_SLACK`] bytes more.
const MAX_GZIP_RATIO: u64 = 4;
const GZIP_SLACK: u64 = 4096;
/// The most members that a message lists.
const MOST_LISTED: usize = 40;
/// The extensions of Golly's scripts.
const SCRIPT_EXTENSIONS: [&str; 3] = ["lua", "py", "pl"];
/// The extensions of patterns. The later lists count only in an archive with none of the earlier.
const EXTENSIONS: [&[&str]; 3] =
    [&["rle", "mc", "mcl", "lif", "life", "l", "cells"], &["png"], &["txt", "csv"]];
/// Some programs on Windows write their own separator in a member's path.
const SEPARATORS: [char; 2] = ['/', '\\'];

pub struct Archive<R>(ZipArchive<R>);

impl<R: Read + Seek> Archive<R> {
    pub fn new(bytes: R) -> Result<Self> {
        ZipArchive::new(bytes).map(Self).map_err(damaged)
    }

    /// The members with one of these extensions, in order, without the hidden ones that macOS adds.
    fn members(&self, extensions: &[&str]) -> Vec<String> {
        let is_wanted = |name: &String| {
            let lower = name.to_ascii_lowercase();
            let unpacked = lower.trim_end_matches(".gz");
            let extension = unpacked.rsplit_once('.').map_or("", |(_, extension)| extension);
            let is_hidden =
                name.split('/').any(|part| part == "__MACOSX" || part.starts_with("._"));
            extensions.contains(&extension) && !is_hidden
        };
        let mut names =
            Vec::from_iter(self.0.file_names().flatten().map(String::from).filter(is_wanted));
        names.sort();
        names
    }

    /// The members that are patterns, in order.
    pub fn patterns(&self) -> Vec<String> {
        EXTENSIONS
            .iter()
            .map(|list| self.members(list))
            .find(|names| !names.is_empty())
            .unwrap_or_default()
    }

    /// The member that is meant: the one with the `wanted` path, the only pattern whose path ends in
    /// that, or with none wanted the only pattern there is. `label` names the archive in messages.
    pub fn choose(&self, wanted: Option<&str>, label: &str) -> Result<String> {
        if let Some(name) = wanted.filter(|name| self.0.index_for_name(name).is_some()) {
            return Ok(name.into());
        }
        let patterns = self.patterns();
        let is_meant =
            |name: &&String| wanted.is_none_or(|wanted| name.ends_with(&format!("/{wanted}")));
        if let [name] = Vec::from_iter(patterns.iter().filter(is_meant))[..] {
            return Ok(name.clone());
        }

        if patterns.is_empty() && self.members(&SCRIPT_EXTENSIONS).is_empty() {
            refuse!("the archive has no pattern");
        }
        if patterns.is_empty() {
            refuse!("the archive has a script and no pattern, and scripts are never run");
        }
        let list = listed(&patterns, label);
        match wanted.map(format::quoted) {
            Some(name) => refuse!("the archive has no one pattern called {name}; it has{list}"),
            None => refuse!("the archive has {} patterns; name one of them:{list}", patterns.len()),
        }
    }

    /// A member, in a temporary file that has no name.
    pub fn unpack(&mut self, name: &str) -> Result<TemporaryFile> {
        let mut member = self.0.by_name(name).map_err(damaged)?;
        let mut start = Vec::new();
        member.by_ref().take(2).read_to_end(&mut start).map_err(damaged)?;
        let packed = member.compressed_size();
        let most = if start.starts_with(&gzip::MAGIC) {
            packed.saturating_mul(MAX_GZIP_RATIO).saturating_add(GZIP_SLACK)
        } else {
            packed.saturating_mul(MAX_RATIO).max(ALLOWANCE)
        };
        let size = member.size();
        if size > most {
            let name = format::quoted(name);
            let [size, most] = [size, most].map(format::bytes);
            return Err(Error::Limit(format!(
                "{name} unpacks to {size}, and the limit for its packed size is {most}; unpack it yourself"
            )));
        }
        let mut file = files::temporary_file();
        // The checksum is tested by reading past the end.
        let mut contents = start.chain(member).take(size.saturating_add(1));
        if io::copy(&mut contents, &mut file).map_err(damaged)? != size {
            return Err(damaged("a member has the wrong size"));
        }
        Ok(file)
    }

    /// The rule files of each folder, from the folder nearest to a pattern to the farthest. `label`
    /// gives a member's name in messages.
    pub fn rules_for(
        &mut self,
        pattern: &str,
        label: impl Fn(&str) -> String,
    ) -> Result<Vec<Vec<RuleSource>>> {
        let mut folders = BTreeMap::<_, Vec<RuleSource>>::new();
        let (patterns_folder, _) = split_path(pattern);
        // The bytes that the remaining rule files may take.
        let mut room = MAX_RULE_BYTES as u64;
        for name in self.members(&RuleSource::EXTENSIONS) {
            let member = self.0.by_name(&name).map_err(damaged)?;
            let mut bytes = Vec::new();
            member.take(room + 1).read_to_end(&mut bytes).map_err(damaged)?;
            room = room.checked_sub(bytes.len() as u64).ok_or_else(|| {
                Error::Limit(format!(
                    "its rule files unpack to more than the limit of {}",
                    format::bytes(MAX_RULE_BYTES as u64)
                ))
            })?;
            let (folder, file_name) = split_path(&name);
            let order = (distance(patterns_folder, folder), Reverse(folder.to_owned()));
            let source = RuleSource::of_file(file_name, label(&name), &bytes[..])?;
            folders.entry(order).or_default().push(source);
        }
        Ok(folders.into_values().collect())
    }
}

/// The first members' paths as a user would give them, each on a new line.
fn listed(members: &[String], label: &str) -> String {
    let line = |name: &String| format!("\n  {label}/{}", format::printable(name));
    let mut list: String = members.iter().take(MOST_LISTED).map(line).collect();
    if members.len() > MOST_LISTED {
        list.push_str("\n  ...");
    }
    list
}

/// A member's folder, which is empty at the top of the archive, and its file name.
fn split_path(member: &str) -> (&str, &str) {
    member.rsplit_once(SEPARATORS).unwrap_or(("", member))
}

/// How many folders up, and then how many down, the way from one folder to another goes.
fn distance(from: &str, to: &str) -> (usize, usize) {
    let parts = |folder| str::split(folder, SEPARATORS).filter(|part| !part.is_empty());
    let shared = parts(from).zip(parts(to)).take_while(|(from, to)| from == to).count();
    (parts(from).count() - shared, parts(to).count() - shared)
}

fn damaged(cause: impl ToString) -> Error {
    Error::Input(format!(
        "the zip archive cannot be read ({})",
        format::printable(&cause.to_string())
    ))
}
