//! All of a world's cells at once: as a list, as RLE, and compared with another world's.

use std::io::{self, Write};

use super::world::Simulation;
use crate::engine::plane::Background;
use crate::engine::{CellReaderExt, Snapshot, WorldSpec};
use crate::grid::{BigPoint, Cell, Point};
use crate::pattern::{FileFormat, Format};
use crate::util::{format, memory};
use crate::{Error, Result};

/// The most cells in a list. In Python, so many take about 8 GiB.
const MAX_LISTED_CELLS: u64 = 1 << 26;
/// The longest RLE that is kept in memory. A soup of 32768x32768 has about half as much.
const MAX_RLE_BYTES: usize = 1 << 30;

/// The cells that are not dead, wherever they lie.
pub struct CellList {
    /// The point that their places are counted from. It is (0, 0) unless some are past 2^60.
    pub origin: BigPoint,
    /// In reading order.
    pub cells: Vec<(Point, Cell)>,
}

/// A copy of all that makes two worlds equal.
pub struct WorldContents {
    world: WorldSpec,
    background: Background,
    cells: Snapshot,
}

impl Simulation {
    /// The x, the y and the state of each cell that is not dead, row by row from the top. There may be
    /// up to 2^26 of them, within 2^60 of the centre.
    ///
    /// ```
    /// # use teralife::{Cell, Setup};
    /// let mut life = Setup::new().pattern("blinker").build()?;
    /// assert_eq!(life.cells()?, [-1, 0, 1].map(|x| (x, 0, Cell::ALIVE)));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn cells(&mut self) -> Result<Vec<(i64, i64, Cell)>> {
        let bytes_a_cell = size_of::<(i64, i64, Cell)>() as u64;
        let list = self.list_cells(bytes_a_cell).map_err(Error::into_public)?;
        if list.origin != BigPoint::ORIGIN {
            return Err(Error::Limit(
                "the cells lie past the limit of 2^60 from the centre; RLE holds them".into(),
            ));
        }
        Ok(list.cells.into_iter().map(|(at, cell)| (at.x, at.y, cell)).collect())
    }

    /// Lists the cells, if the memory has room for the caller to spend `bytes_a_cell` on each.
    pub(crate) fn list_cells(&mut self, bytes_a_cell: u64) -> Result<CellList> {
        let population = self.reader().exact_population()?;
        let too_many = |limit: String| {
            Error::Limit(format!("{} cells are too many to list: {limit}", population.brief()))
        };
        let count = population.saturating_u64();
        if count > MAX_LISTED_CELLS {
            return Err(too_many(format!("the limit is {}", format::grouped(MAX_LISTED_CELLS))));
        }
        if !memory::has_room_for(count * bytes_a_cell) {
            return Err(too_many("the memory that is free cannot hold them".into()));
        }

        let reader = self.reader();
        let (region, origin) = match reader.tree()? {
            Some(tree) => tree.region()?,
            None => (reader.occupied()?, BigPoint::ORIGIN),
        };
        let mut cells = Vec::with_capacity(count as usize);
        for rect in region.rects() {
            let piece = match reader.tree()? {
                Some(tree) => tree.read(&origin, rect),
                None => reader.read(rect)?,
            };
            cells.extend(piece.occupied());
        }
        cells.sort_unstable_by_key(|(at, _)| (at.y, at.x));
        Ok(CellList { origin, cells })
    }

    /// The text that [`Simulation::save`] writes to an `.rle` file, of up to 1 GiB. It holds all of a
    /// world but a maximum age and the cells' ages.
    ///
    /// ```
    /// # use teralife::Setup;
    /// let mut life = Setup::new().pattern("glider").build()?;
    /// assert!(life.to_rle()?.ends_with("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn to_rle(&mut self) -> Result<String> {
        let mut text = RleBuffer::default();
        let written =
            self.with_save_data(|data| data.write(FileFormat::Pattern(Format::Rle), &mut text));
        if text.is_full {
            let limit = format::bytes(MAX_RLE_BYTES as u64);
            return Err(Error::Limit(format!(
                "the RLE is past the limit of {limit}, or of the memory; save it to a file"
            )));
        }
        written.map_err(Error::into_public)?;
        Ok(String::from_utf8(text.bytes).map_err(io::Error::other)?)
    }

    /// Whether two worlds have the same rule, the same size and edges, and the same cells in the same
    /// places. Ages count. Engines, generations and names do not. Every cell is compared, and the time
    /// does not depend on the empty space between them.
    ///
    /// This is not `==`, since reading the cells of an engine can fail.
    ///
    /// ```
    /// # use teralife::{EngineKind, Setup};
    /// let mut one = Setup::new().pattern("blinker").engine(EngineKind::Hashlife).build()?;
    /// let mut other = Setup::new().pattern("blinker").engine(EngineKind::Sparse).build()?;
    /// other.step(1)?;
    /// assert!(!one.equals(&mut other)?);
    /// other.step(1)?;
    /// assert!(one.equals(&mut other)?);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn equals(&mut self, other: &mut Self) -> Result<bool> {
        if !self.has_rule_and_space_of(other.world()) {
            return Ok(false);
        }
        let contents = self.contents().map_err(Error::into_public)?;
        other.has_contents(&contents).map_err(Error::into_public)
    }

    pub(crate) fn contents(&mut self) -> Result<WorldContents> {
        let cells = self.snapshot()?;
        Ok(WorldContents { world: self.world(), background: self.background(), cells })
    }

    pub(crate) fn has_contents(&mut self, contents: &WorldContents) -> Result<bool> {
        if !self.has_rule_and_space_of(contents.world) || self.background() != contents.background {
            return Ok(false);
        }
        contents.cells.matches(self.reader())
    }

    fn has_rule_and_space_of(&self, other: WorldSpec) -> bool {
        self.world().space == other.space && self.rule().acts_as(&other.rule)
    }

    /// The background that the stored cells differ from.
    fn background(&self) -> Background {
        Background::stored_in(self.world(), self.exact_generation())
    }
}

/// Takes text until it has [`MAX_RLE_BYTES`], or the memory is full.
#[derive(Default)]
struct RleBuffer {
    bytes: Vec<u8>,
    /// Whether it has refused any.
    is_full: bool,
}

impl Write for RleBuffer {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let is_too_long = self.bytes.len() + more.len() > MAX_RLE_BYTES;
        if is_too_long || self.bytes.try_reserve(more.len()).is_err() {
            self.is_full = true;
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
