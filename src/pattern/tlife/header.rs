//! The start of a `.tlife` file: its version, and all that it says beside its cells.

use std::io::{self, Read, Write};
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use super::checksum::{Checksummed, damaged};
use crate::grid::{Axis, BigPoint, Edges, Size, Space, Strip, Topology, Twist};
use crate::pattern::{Metadata, Source};
use crate::rule::{Grid, Rule, RuleFinder, RuleText};
use crate::util::count::JsonCount;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Count, Result};

pub const MAGIC: [u8; 8] = *b"\x89TLIFE\r\n";
/// The latest version. A world is written in the earliest that can hold it, so that more releases
/// read it.
const VERSION: u32 = 4;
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

/// What an autosave says of itself. Its world is followed by a history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutosaveHeader {
    /// Whether it has work that is in no other file.
    pub is_unsaved: bool,
    /// The name of the world's own file, or else of its pattern.
    pub title: Option<String>,
}

/// All that a file says beside its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct TlifeHeader {
    pub space: Space,
    pub rule: Rule,
    pub generation: Count,
    pub seed: Option<u64>,
    pub goal: Option<RunTarget>,
    pub autosave: Option<AutosaveHeader>,
    /// Only version 0.1 wrote this.
    pub default_torus: Option<DefaultTorus>,
    pub metadata: Metadata,
}

/// A torus on which version 0.1 ran a pattern, in place of the plane.
#[derive(Clone, Debug, PartialEq)]
pub struct DefaultTorus {
    /// Where the torus's (0, 0) is in the pattern's own coordinates.
    pub origin: BigPoint,
    /// Until the pattern reached an edge, its cells were those that it would have on the plane.
    pub reached_edge: bool,
}

#[derive(Serialize, Deserialize)]
struct HeaderJson {
    width: Option<u32>,
    height: Option<u32>,
    edges: String,
    /// Twisted edges or a strip in full, as a suffix such as `:K20*,17`.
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
    autosave: Option<AutosaveHeader>,
    #[serde(skip_serializing)]
    default_grid: Option<DefaultGridJson>,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

/// As [`DefaultTorus`].
#[derive(Deserialize)]
struct DefaultGridJson {
    /// In decimal digits.
    origin: [String; 2],
    reached_edge: bool,
}

impl TlifeHeader {
    /// The earliest version that can hold it.
    fn version(&self) -> u32 {
        match self.space {
            _ if self.autosave.is_some() => 4,
            Space::Grid(grid) if !grid.edges.is_twisted() && self.rule.has_block_table() => 1,
            Space::Grid(_) | Space::Plane => 2,
            Space::Strip(_) => 3,
        }
    }

    fn to_json(&self) -> HeaderJson {
        let Metadata { name, author, comments, .. } = self.metadata.clone();
        let [width, height] = self.space.sides();
        HeaderJson {
            width,
            height,
            default_grid: None,
            edges: self.space.edges().to_string(),
            grid: Grid::of_unusual(self.space).map(|grid| format!(":{grid}")),
            rule: self.rule.to_string(),
            rule_text: self.rule.file_text().map(String::from),
            max_age: self.rule.max_age(),
            generation: JsonCount(self.generation.clone()),
            seed: self.seed,
            goal: self.goal.clone(),
            autosave: self.autosave.clone(),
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
        let strip = |bounded, length| -> Result<Space> {
            let length = Size::new(length, length)?.width();
            Ok(Space::Strip(Strip { bounded, length, is_tube: edges == Edges::Torus }))
        };
        let space = match (edges, json.width, json.height) {
            (Edges::None, None, None) => Space::Plane,
            (Edges::Torus | Edges::Dead, Some(width), None) => strip(Axis::Width, width)?,
            (Edges::Torus | Edges::Dead, None, Some(height)) => strip(Axis::Height, height)?,
            (_, Some(width), Some(height)) if edges != Edges::None => {
                Space::Grid(Topology { size: Size::new(width, height)?, edges, twist })
            }
            _ => return Err(damaged("its size does not suit its edges")),
        };
        let default_torus = match json.default_grid.filter(|_| space.is_torus()) {
            Some(DefaultGridJson { origin: [x, y], reached_edge }) => {
                let origin = x.parse().and_then(|x| Ok(BigPoint { x, y: y.parse()? }));
                let origin = origin.map_err(|_| damaged("its origin is no pair of numbers"))?;
                Some(DefaultTorus { origin, reached_edge })
            }
            None => None,
        };
        Ok(Self {
            space,
            default_torus,
            rule: RuleFinder::stored(&json.rule, json.rule_text)?.with_max_age(json.max_age)?,
            generation: json.generation.0,
            seed: json.seed,
            goal: json.goal,
            autosave: json.autosave,
            metadata,
        })
    }

    /// Reads only the header.
    pub fn of(source: &Source) -> Result<Self> {
        source.with_bytes(|bytes| Self::read(&mut Checksummed::new(bytes)))
    }

    pub(super) fn write(&self, out: &mut Checksummed<impl Write>) -> io::Result<()> {
        let json = serde_json::to_vec(&self.to_json())?;
        out.write_with_checksum(&[
            &MAGIC,
            &self.version().to_le_bytes(),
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
