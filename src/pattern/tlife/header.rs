//! The start of a `.tlife` file: its version, and all that it says beside its cells.

use std::io::{self, Read, Write};
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use super::checksum::{Checksummed, damaged};
use super::world_header::WorldHeader;
use crate::grid::{Axis, BigPoint, Edges, Size, Space, Strip, Topology, Twist};
use crate::pattern::metadata::Metadata;
use crate::pattern::source::Source;
use crate::rule::{Grid, RuleFinder, RuleText};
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

/// What an autosave says of itself. Its world is followed by the session's timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutosaveHeader {
    /// Whether it has work that is in no other file.
    pub is_unsaved: bool,
    /// The name of the world's own file, or else of its pattern.
    pub title: Option<String>,
}

/// What some files say beside the [`WorldHeader`]. It concerns the file alone, so a world that is
/// opened and saved again does not keep it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TlifeExtras {
    /// Only a checkpoint has this.
    pub goal: Option<RunTarget>,
    pub autosave: Option<AutosaveHeader>,
    /// Only version 0.1 wrote this.
    pub default_torus: Option<DefaultTorus>,
}

/// A torus on which version 0.1 ran a pattern, in place of the plane.
#[derive(Clone, Debug, PartialEq)]
pub struct DefaultTorus {
    /// Where the torus's (0, 0) is in the pattern's own coordinates.
    pub origin: BigPoint,
    /// Until the pattern reached an edge, its cells were those that it would have on the plane.
    pub reached_edge: bool,
}

/// The header as it is stored. The names and the order of the fields are part of the format.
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

/// A [`DefaultTorus`] as it is stored.
#[derive(Deserialize)]
struct DefaultGridJson {
    /// In decimal digits.
    origin: [String; 2],
    reached_edge: bool,
}

impl HeaderJson {
    fn new(header: &WorldHeader, extras: &TlifeExtras) -> Self {
        let Metadata { name, author, comments, .. } = header.metadata.clone();
        let [width, height] = header.space.sides();
        Self {
            width,
            height,
            edges: header.space.edges().to_string(),
            grid: Grid::of_unusual(header.space).map(|grid| format!(":{grid}")),
            rule: header.rule.to_string(),
            rule_text: header.rule.file_text().as_deref().map(String::from),
            max_age: header.rule.max_age(),
            generation: JsonCount(header.generation.clone()),
            seed: header.seed,
            goal: extras.goal.clone(),
            autosave: extras.autosave.clone(),
            default_grid: None,
            name,
            author,
            comments,
        }
    }

    fn space(&self) -> Result<Space> {
        let (edges, twist) = match RuleText::grid_in(self.grid.as_deref().unwrap_or_default())? {
            Some(grid) => (grid.edges, grid.twist),
            None => (self.edges.parse()?, Twist::default()),
        };
        let strip = |bounded, length| -> Result<Space> {
            let length = Size::new(length, length)?.width();
            Ok(Space::Strip(Strip { bounded, length, is_tube: edges == Edges::Torus }))
        };
        match (edges, self.width, self.height) {
            (Edges::None, None, None) => Ok(Space::Plane),
            (Edges::Torus | Edges::Dead, Some(width), None) => strip(Axis::Width, width),
            (Edges::Torus | Edges::Dead, None, Some(height)) => strip(Axis::Height, height),
            (_, Some(width), Some(height)) if edges != Edges::None => {
                Ok(Space::Grid(Topology { size: Size::new(width, height)?, edges, twist }))
            }
            _ => Err(damaged("its size does not suit its edges")),
        }
    }

    fn parse(self, finder: &RuleFinder) -> Result<(WorldHeader, TlifeExtras)> {
        let space = self.space()?;
        let default_grid = self.default_grid.filter(|_| space.is_torus());
        let default_torus = default_grid.map(DefaultGridJson::parse).transpose()?;
        let rule = finder.stored_rule(&self.rule, self.rule_text)?.with_max_age(self.max_age)?;
        let mut metadata = Metadata::default();
        metadata.name = self.name;
        metadata.author = self.author;
        metadata.comments = self.comments;
        let header =
            WorldHeader { space, rule, generation: self.generation.0, seed: self.seed, metadata };
        Ok((header, TlifeExtras { goal: self.goal, autosave: self.autosave, default_torus }))
    }
}

impl DefaultGridJson {
    fn parse(self) -> Result<DefaultTorus> {
        let [Ok(x), Ok(y)] = self.origin.map(|digits| digits.parse()) else {
            return Err(damaged("its origin is no pair of numbers"));
        };
        Ok(DefaultTorus { origin: BigPoint { x, y }, reached_edge: self.reached_edge })
    }
}

/// The earliest version of the format that can hold a world.
fn earliest_version(header: &WorldHeader, extras: &TlifeExtras) -> u32 {
    match header.space {
        _ if extras.autosave.is_some() => 4,
        Space::Grid(grid) if !grid.edges.is_twisted() && header.rule.has_truth_table() => 1,
        Space::Grid(_) | Space::Plane => 2,
        Space::Strip(_) => 3,
    }
}

/// Reads a file's header, and none of its cells. Its rule is kept until the process ends.
pub fn read_header(source: &Source) -> Result<(WorldHeader, TlifeExtras)> {
    source.with_bytes(|bytes| read(&mut Checksummed::new(bytes), &RuleFinder::default()))
}

pub(super) fn write(
    header: &WorldHeader,
    extras: &TlifeExtras,
    out: &mut Checksummed<impl Write>,
) -> io::Result<()> {
    let json = serde_json::to_vec(&HeaderJson::new(header, extras))?;
    out.write_with_checksum(&[
        &MAGIC,
        &earliest_version(header, extras).to_le_bytes(),
        &(json.len() as u32).to_le_bytes(),
        &json,
    ])
}

pub(super) fn read(
    file: &mut Checksummed<impl Read>,
    finder: &RuleFinder,
) -> Result<(WorldHeader, TlifeExtras)> {
    let json: HeaderJson = serde_json::from_slice(&read_json(file)?)
        .map_err(|error| damaged(&format::printable(&error.to_string())))?;
    json.parse(finder)
}

/// Reads past the header, and returns its JSON unparsed.
pub(super) fn read_json(file: &mut Checksummed<impl Read>) -> Result<Vec<u8>> {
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
    Ok(json)
}
