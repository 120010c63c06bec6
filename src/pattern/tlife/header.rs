//! The start of a `.tlife` file: its version, and all that it says beside its cells.

use std::io::{self, Read, Write};
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use super::checksum::{Checksummed, damaged};
use crate::grid::{BigPoint, DefaultGrid, Edges, Size, Topology, Twist};
use crate::pattern::{Metadata, Source};
use crate::rule::{Grid, Rule, RuleFinder, RuleText};
use crate::util::count::JsonCount;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Count, Result};

pub const MAGIC: [u8; 8] = *b"\x89TLIFE\r\n";
/// The plane, twisted edges, range rules and rules of many states are written in this version. Any
/// other world is written in version 1, which every release reads.
const VERSION: u32 = 2;
/// JSON may escape one byte of the comments as six, and of a rule's text likewise.
const MAX_HEADER_BYTES: usize = 8 * (Metadata::MAX_BYTES + crate::rule::file::MAX_BYTES);

/// When the run that wrote a checkpoint should end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunTarget {
    pub generation: JsonCount,
    /// The value of `--until-stable`, which may end the run sooner.
    pub until_stable: Option<String>,
    /// Identifies the run by its start and what it logs, so that the same command can resume it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// The generation and population of the last row in its file of statistics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_row: Option<[JsonCount; 2]>,
}

impl RunTarget {
    pub fn last_row(&self) -> Option<[Count; 2]> {
        self.last_row.clone().map(|row| row.map(|JsonCount(count)| count))
    }
}

/// All that a file says beside its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct TlifeHeader {
    pub size: Size,
    pub edges: Edges,
    pub twist: Twist,
    pub rule: Rule,
    pub generation: Count,
    pub seed: Option<u64>,
    pub goal: Option<RunTarget>,
    pub default_grid: Option<DefaultGrid>,
    pub metadata: Metadata,
}

#[derive(Serialize, Deserialize)]
struct HeaderJson {
    width: Option<u32>,
    height: Option<u32>,
    edges: String,
    /// Twisted edges in full, as a suffix such as `:K20*,17`.
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<String>,
    rule: String,
    /// The rule's `.rule` file.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_text: Option<String>,
    max_age: Option<NonZeroU8>,
    generation: JsonCount,
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<RunTarget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default_grid: Option<DefaultGridJson>,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct DefaultGridJson {
    /// In decimal digits.
    origin: [String; 2],
    reached_edge: bool,
}

impl TlifeHeader {
    pub fn topology(&self) -> Topology {
        Topology { size: self.size, edges: self.edges, twist: self.twist }
    }

    fn to_json(&self) -> HeaderJson {
        let Metadata { name, author, comments, .. } = self.metadata.clone();
        let size = Some(self.size).filter(|_| !self.topology().is_plane());
        HeaderJson {
            width: size.map(Size::width),
            height: size.map(Size::height),
            default_grid: self.default_grid.as_ref().map(|grid| DefaultGridJson {
                origin: grid.origin.axes().map(ToString::to_string),
                reached_edge: grid.reached_edge,
            }),
            edges: self.edges.to_string(),
            grid: self.edges.is_twisted().then(|| format!(":{}", Grid::of(self.topology()))),
            rule: self.rule.to_string(),
            rule_text: self.rule.file_text().map(String::from),
            max_age: self.rule.max_age(),
            generation: JsonCount(self.generation.clone()),
            seed: self.seed,
            goal: self.goal.clone(),
            name,
            author,
            comments,
        }
    }

    fn from_json(json: HeaderJson) -> Result<Self> {
        let mut metadata = Metadata::default();
        metadata.name = json.name;
        metadata.author = json.author;
        metadata.comments = json.comments;
        let (edges, twist) = match RuleText::grid_in(&json.grid.unwrap_or_default())? {
            Some(grid) => (grid.edges, grid.twist),
            None => (json.edges.parse()?, Twist::default()),
        };
        let size = match (edges, json.width.zip(json.height)) {
            (Edges::None, None) => Size::PLANE,
            (_, Some((width, height))) if edges != Edges::None => Size::new(width, height)?,
            _ => return Err(damaged("its size does not suit its edges")),
        };
        let default_grid =
            json.default_grid.and_then(|DefaultGridJson { origin: [x, y], reached_edge }| {
                Some(DefaultGrid {
                    origin: BigPoint { x: x.parse().ok()?, y: y.parse().ok()? },
                    reached_edge,
                })
            });
        Ok(Self {
            size,
            edges,
            twist,
            default_grid,
            rule: RuleFinder::stored(&json.rule, json.rule_text)?.with_max_age(json.max_age)?,
            generation: json.generation.0,
            seed: json.seed,
            goal: json.goal,
            metadata,
        })
    }

    /// Reads only the header.
    pub fn of(source: &Source) -> Result<Self> {
        source.with_bytes(|bytes| Self::read(&mut Checksummed::new(bytes)))
    }

    pub(super) fn write(&self, out: &mut Checksummed<impl Write>) -> io::Result<()> {
        let fits_version_1 =
            matches!(self.edges, Edges::Torus | Edges::Dead) && self.rule.has_block_table();
        let version = if fits_version_1 { 1 } else { VERSION };
        let json = serde_json::to_vec(&self.to_json())?;
        out.write_with_checksum(&[
            &MAGIC,
            &version.to_le_bytes(),
            &(json.len() as u32).to_le_bytes(),
            &json,
        ])
    }

    pub(super) fn read(file: &mut Checksummed<impl Read>) -> Result<Self> {
        if file.bytes(MAGIC.len())? != MAGIC {
            return Err(damaged("it was copied as text"));
        }
        let [version, length] = file.numbers()?;
        if version > VERSION {
            refuse!(
                "the saved world is in version {version} of the .tlife format, \
                 and this teralife reads up to version {VERSION}; use a newer teralife"
            );
        }
        let json = file.bytes((length as usize).min(MAX_HEADER_BYTES))?;
        file.verify_checksum()?;
        let json = serde_json::from_slice(&json);
        Self::from_json(json.map_err(|error| damaged(&format::printable(&error.to_string())))?)
    }
}
