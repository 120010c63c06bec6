//! `.tlife`, the format that holds all of a world. `docs/formats.md` gives its layout.

use std::io::{self, BufReader, Read, Write};
use std::num::NonZeroU8;

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Metadata, Source};
use crate::grid::{Cells, Edges, Point, Rect, Region, Size};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

const MAGIC: [u8; 8] = *b"\x89TLIFE\r\n";
const VERSION: u32 = 1;
/// JSON may escape one byte of the comments as six.
const MAX_HEADER_BYTES: usize = 8 * Metadata::MAX_BYTES;
/// A band of the world is cut into this many blocks, which are compressed in parallel.
const BLOCKS_IN_A_BAND: i64 = 8;
/// A block is deflated only if this many bytes at its start shrink by a quarter.
const TRIAL_BYTES: usize = 1 << 14;

/// When the run that wrote a checkpoint should end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunTarget {
    pub generation: u64,
    /// The value of `--until-stable`, which may end the run sooner.
    pub until_stable: Option<String>,
    /// Identifies the run by its start and what it logs, so that the same command can resume it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// The generation and population of the last row in its file of statistics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_row: Option<[u64; 2]>,
}

/// All that a file says beside its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct TlifeHeader {
    pub size: Size,
    pub edges: Edges,
    pub rule: Rule,
    pub generation: u64,
    pub seed: Option<u64>,
    pub goal: Option<RunTarget>,
    pub metadata: Metadata,
}

#[derive(Serialize, Deserialize)]
struct HeaderJson {
    width: u32,
    height: u32,
    edges: String,
    rule: String,
    max_age: Option<NonZeroU8>,
    generation: u64,
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<RunTarget>,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

impl TlifeHeader {
    fn to_json(&self) -> HeaderJson {
        let Metadata { name, author, comments, .. } = self.metadata.clone();
        HeaderJson {
            width: self.size.width(),
            height: self.size.height(),
            edges: self.edges.to_string(),
            rule: self.rule.to_string(),
            max_age: self.rule.max_age(),
            generation: self.generation,
            seed: self.seed,
            goal: self.goal.clone(),
            name,
            author,
            comments,
        }
    }

    fn from_json(json: HeaderJson) -> Result<Self> {
        let mut metadata = Metadata::default();
        (metadata.name, metadata.author, metadata.comments) =
            (json.name, json.author, json.comments);
        Ok(Self {
            size: Size::new(json.width, json.height)?,
            edges: json.edges.parse()?,
            rule: json.rule.parse::<Rule>()?.with_max_age(json.max_age)?,
            generation: json.generation,
            seed: json.seed,
            goal: json.goal,
            metadata,
        })
    }

    /// Reads only the header.
    pub fn of(source: &Source) -> Result<Self> {
        source.with_bytes(|bytes| Checked::new(bytes).header())
    }
}

/// Writes the cells within a region. All others are dead.
pub fn write(
    header: &TlifeHeader,
    region: &Region,
    read: &mut dyn FnMut(Rect) -> Result<Cells>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut out = Checked::new(out);
    let json = serde_json::to_vec(&header.to_json()).map_err(io::Error::from)?;
    out.put(&[&MAGIC, &VERSION.to_le_bytes(), &(json.len() as u32).to_le_bytes(), &json])?;
    // No two blocks may share a row, so a band is written from its first cell to its last.
    for band in region.bands().map(|band| band.bounds()) {
        let cells = read(band)?;
        let rows = (band.height / BLOCKS_IN_A_BAND).max((1 << 20) / band.width).max(1);
        let blocks: Vec<_> = band.bands_of(rows).collect();
        let packed = blocks.par_iter().map(|block| pack(cells.bytes(block.top..block.bottom())));
        for (block, packed) in blocks.iter().zip(packed.collect::<io::Result<Vec<_>>>()?) {
            let Some(payload) = packed else { continue };
            let (columns, rows) = header.size.indices(*block);
            let (width, height, length) = (columns.len(), rows.len(), payload.len());
            let head = [columns.start, rows.start, width as u32, height as u32, length as u32];
            out.put(&[bytemuck::bytes_of(&head), &payload])?;
        }
    }
    Ok(out.put(&[&[0; 20]])?)
}

/// A block's payload, which is shorter than its bytes exactly when it is deflated. A dead block has
/// none.
fn pack(bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
    let deflated = |bytes: &[u8]| {
        let mut packed = Vec::new();
        DeflateEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed)?;
        io::Result::Ok(Some(packed).filter(|packed| 4 * packed.len() <= 3 * bytes.len()))
    };
    if bytes.iter().all(|&byte| byte == 0) {
        return Ok(None);
    }
    let is_worth_trying = bytes.len() <= TRIAL_BYTES || deflated(&bytes[..TRIAL_BYTES])?.is_some();
    let packed = if is_worth_trying { deflated(bytes)? } else { None };
    Ok(Some(packed.unwrap_or_else(|| bytes.to_vec())))
}

/// A file that has been read once, and whose checksums are right.
#[derive(Clone, Debug)]
pub struct TlifeFile {
    source: Source,
    pub header: TlifeHeader,
    /// A rectangle around all its cells.
    pub bounds: Option<Rect>,
}

impl TlifeFile {
    /// Whether the bytes begin as a `.tlife` file does, however few they are.
    pub fn is_in(source: &Source) -> Result<bool> {
        source.with_bytes(|bytes| {
            let mut start = Vec::new();
            bytes.take(6).read_to_end(&mut start)?;
            Ok(!start.is_empty() && MAGIC.starts_with(&start))
        })
    }

    pub fn open(source: Source) -> Result<Self> {
        let mut bounds = None;
        let header = scan(&source, |_, rect, _| {
            bounds = Some(rect.including(bounds));
            Ok(())
        })?;
        Ok(Self { source, header, bounds })
    }

    /// Reads the file again, a block at a time.
    pub fn each_block(&self, mut each: impl FnMut(Cells) -> Result<()>) -> Result<()> {
        scan(&self.source, |header, rect, payload| each(unpack(header.rule, rect, payload)?))
            .map(drop)
    }
}

fn scan(
    source: &Source,
    mut each: impl FnMut(&TlifeHeader, Rect, &[u8]) -> Result<()>,
) -> Result<TlifeHeader> {
    source.with_bytes(|bytes| {
        let mut file = Checked::new(BufReader::new(bytes));
        let header = file.header()?;
        let mut free = header.size.rect();
        loop {
            let [column, row, width, height, length] = file.numbers()?;
            let payload = file.bytes(length as usize)?;
            file.check()?;
            if height == 0 {
                break;
            }
            let rect = Rect::new(header.size.point(column, row), width.into(), height.into());
            if free.intersection(rect) != Some(rect) {
                return Err(damaged("a block is out of place"));
            }
            free = Rect::spanning(free.left..free.right(), rect.bottom()..free.bottom());
            each(&header, rect, &payload)?;
        }
        match file.stream.read(&mut [0])? {
            0 => Ok(header),
            _ => Err(damaged("it goes on past its end")),
        }
    })
}

fn unpack(rule: Rule, rect: Rect, payload: &[u8]) -> Result<Cells> {
    let cells = Cells::from_bytes(rect, rule.planes(), |bytes| {
        if payload.len() == bytes.len() {
            bytes.copy_from_slice(payload);
            return true;
        }
        DeflateDecoder::new(payload).read_exact(bytes).is_ok()
    });
    let cells = cells.ok_or_else(|| damaged("a block does not hold its cells"))?;
    if rule.planes() > 1 && !has_only_states_of(&cells, rule) {
        return Err(damaged("a cell is in a state that its rule lacks"));
    }
    Ok(cells)
}

/// Whether every counter is within its limit, and is nonzero only on live cells under a maximum
/// age, or only on other cells without one.
fn has_only_states_of(cells: &Cells, rule: Rule) -> bool {
    let rect = cells.rect();
    let is_valid = |at: Point| {
        let (mut counting, mut over, mut equal) = (0, 0, !0);
        for plane in (1..cells.planes()).rev() {
            let digit = cells.bits(plane, at);
            counting |= digit;
            match rule.counter_limit() >> (plane - 1) & 1 {
                1 => equal &= digit,
                _ => over |= equal & digit,
            }
        }
        let may_count =
            if rule.max_age().is_some() { cells.bits(0, at) } else { !cells.bits(0, at) };
        over | (counting & !may_count) == 0
    };
    (rect.top..rect.bottom())
        .all(|y| (rect.left..rect.right()).step_by(64).all(|x| is_valid(Point { x, y })))
}

fn damaged(how: &str) -> Error {
    Error::Input(format!("the saved world is damaged: {how}; use another copy of it"))
}

/// A stream with a running checksum of all its bytes except the checksums themselves.
struct Checked<S> {
    stream: S,
    sum: crc32fast::Hasher,
}

impl<S> Checked<S> {
    fn new(stream: S) -> Self {
        Self { stream, sum: crc32fast::Hasher::new() }
    }

    fn checksum(&self) -> [u8; 4] {
        self.sum.clone().finalize().to_le_bytes()
    }
}

impl<W: Write> Checked<W> {
    /// Writes the parts, and then the checksum so far.
    fn put(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        for part in parts {
            self.sum.update(part);
            self.stream.write_all(part)?;
        }
        self.stream.write_all(&self.checksum())
    }
}

impl<R: Read> Checked<R> {
    /// Reads `count` bytes. The buffer grows as they arrive, since `count` may be damaged.
    fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(1 << 23));
        if self.stream.by_ref().take(count as u64).read_to_end(&mut bytes)? < count {
            refuse!("the saved world is cut short, or damaged; use another copy of it");
        }
        self.sum.update(&bytes);
        Ok(bytes)
    }

    fn numbers<const N: usize>(&mut self) -> Result<[u32; N]> {
        let bytes = self.bytes(4 * N)?;
        Ok(std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index])))
    }

    fn check(&mut self) -> Result<()> {
        let (expected, sum) = (self.checksum(), self.sum.clone());
        if self.bytes(4)? != expected {
            return Err(damaged("a checksum is wrong"));
        }
        self.sum = sum;
        Ok(())
    }

    fn header(&mut self) -> Result<TlifeHeader> {
        if self.bytes(MAGIC.len())? != MAGIC {
            return Err(damaged("it was copied as text"));
        }
        let [version, length] = self.numbers()?;
        if version > VERSION {
            refuse!(
                "the saved world is in version {version} of the .tlife format, \
                 and this teralife reads up to version {VERSION}; use a newer teralife"
            );
        }
        let json = self.bytes((length as usize).min(MAX_HEADER_BYTES))?;
        self.check()?;
        let json = serde_json::from_slice(&json);
        TlifeHeader::from_json(
            json.map_err(|error| damaged(&format::printable(&error.to_string())))?,
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::reference::Reference;
    use crate::engine::{CellReader, Engine, WorldSpec};
    use crate::grid::Cell;
    use crate::testing;

    fn header(WorldSpec { size, edges, rule }: WorldSpec) -> TlifeHeader {
        let mut metadata = Metadata::default();
        metadata.name = Some("\"quoted\"\n".into());
        TlifeHeader {
            size,
            edges,
            rule,
            generation: u64::MAX,
            seed: Some(u64::MAX),
            goal: None,
            metadata,
        }
    }

    fn file(world: WorldSpec, cells: &Cells) -> Vec<u8> {
        let mut bytes = Vec::new();
        write(&header(world), &cells.rect().into(), &mut |_| Ok(cells.clone()), &mut bytes)
            .unwrap();
        bytes
    }

    fn load(bytes: &[u8]) -> Result<(TlifeHeader, Cells)> {
        let saved = TlifeFile::open(Source::memory("the file", bytes))?;
        let mut cells = Cells::new(saved.header.size.rect(), saved.header.rule.planes());
        saved.each_block(|block| {
            cells.paste(&block);
            Ok(())
        })?;
        Ok((saved.header, cells))
    }

    fn evolved(world: WorldSpec, generations: u64) -> Cells {
        let mut engine = Reference::new(world);
        engine.fill_random(&testing::soup(world, 1)).unwrap();
        engine.step(generations).unwrap();
        engine.read(world.size.rect()).unwrap()
    }

    proptest! {
        #![proptest_config(testing::cases(60))]

        #[test]
        fn every_state_and_age_comes_back(rule in testing::any_rule(), width in 1..200u32, generations in 0..20u64) {
            let world = WorldSpec { size: Size::new(width, 31).unwrap(), edges: Edges::Dead, rule };
            let cells = evolved(world, generations);
            prop_assert_eq!(load(&file(world, &cells)).unwrap(), (header(world), cells));
        }
    }

    #[test]
    fn a_checkpoints_goal_comes_back() {
        let goal = Some(RunTarget {
            generation: u64::MAX,
            until_stable: Some("world".into()),
            run: Some("a run".into()),
            last_row: Some([7, 3]),
        });
        let (header, mut bytes) =
            (TlifeHeader { goal, ..header(testing::world("8", "B3/S23")) }, Vec::new());
        write(&header, &Region::default(), &mut |rect| Ok(Cells::new(rect, 1)), &mut bytes)
            .unwrap();
        assert_eq!(load(&bytes).unwrap().0, header);
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let world = testing::world("70x9", "345/2/4");
        let whole = file(world, &evolved(world, 3));
        for length in 1..whole.len() {
            assert!(load(&whole[..length]).unwrap_err().to_string().contains("cut short"));
        }
        for bit in 0..8 * whole.len() {
            let mut flipped = whole.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(matches!(load(&flipped), Err(Error::Input(_))), "bit {bit}");
        }
    }

    #[test]
    fn a_state_past_the_rules_last_is_refused() {
        let world = testing::world("8", "345/2/4");
        let mut cells = Cells::new(world.size.rect(), world.rule.planes());
        cells.set(Point::default(), Cell::from_state(4));
        assert!(load(&file(world, &cells)).unwrap_err().to_string().contains("its rule lacks"));
    }

    #[test]
    fn ash_is_packed_and_a_soup_does_not_grow() {
        let world = testing::world("256", "B3/S23");
        assert!(file(world, &evolved(world, 1000)).len() < 8192 / 2);
        assert!(file(world, &evolved(world, 0)).len() < 8192 + 300);
    }
}
