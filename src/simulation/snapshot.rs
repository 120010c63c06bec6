//! A copy of a world's cells in the host's memory, taken and put back a band at a time.

use super::Simulation;
use crate::engine::Engine;
use crate::grid::{Cells, Rect, Soup};
use crate::util::{format, memory};
use crate::{Error, Result};

/// The bands of a world that have any cell in them.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub bounds: Option<Rect>,
    bands: Vec<Cells>,
}

impl Snapshot {
    /// The memory that a snapshot of these bounds may take.
    pub fn bytes_for(bounds: Option<Rect>, planes: usize) -> u64 {
        bounds.map_or(0, |rect| {
            (rect.width as u64).div_ceil(64) * 8 * rect.height as u64 * planes as u64
        })
    }

    /// Refuses a snapshot that the free memory could not hold.
    pub fn check_room(bounds: Option<Rect>, planes: usize) -> Result<()> {
        match Self::bytes_for(bounds, planes) {
            bytes if bytes > 1 << 22 && bytes > memory::available() => Err(Error::Limit(format!(
                "a copy of the world needs {}, which is more memory than is free",
                format::bytes(bytes)
            ))),
            _ => Ok(()),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bands.iter().map(|band| Self::bytes_for(Some(band.rect()), band.planes())).sum()
    }

    pub fn bands(&self) -> &[Cells] {
        &self.bands
    }

    pub fn read(&self, rect: Rect, planes: usize) -> Cells {
        Cells::gathered(rect, planes, &self.bands)
    }
}

/// A snapshot that is being taken. The world must hold still until it is done.
pub struct Capture {
    snapshot: Snapshot,
    /// The bands still to read, last first.
    left: Vec<Rect>,
}

impl Capture {
    pub fn new(bounds: Option<Rect>) -> Self {
        let mut left: Vec<_> = bounds.into_iter().flat_map(Rect::bands).collect();
        left.reverse();
        Self { snapshot: Snapshot { bounds, bands: Vec::new() }, left }
    }

    /// Reads one more band, and gives the snapshot if that was the last.
    pub fn advance(&mut self, engine: &mut dyn Engine) -> Result<Option<Snapshot>> {
        if let Some(band) = self.left.pop() {
            self.snapshot.bands.extend(Some(engine.read(band)?).filter(|cells| !cells.is_blank()));
        }
        Ok(self.left.is_empty().then(|| std::mem::take(&mut self.snapshot)))
    }
}

/// A generation that a simulation can be compared with, or put back to.
pub struct Mark {
    generation: u64,
    snapshot: Snapshot,
}

impl Simulation {
    pub(crate) fn mark(&mut self) -> Result<Mark> {
        let bounds = self.engine.tally()?.bounds;
        Snapshot::check_room(bounds, self.rule().planes())?;
        let mut capture = Capture::new(bounds);
        loop {
            if let Some(snapshot) = capture.advance(&mut *self.engine)? {
                return Ok(Mark { generation: self.generation, snapshot });
            }
        }
    }

    /// A hash of the cells. Unlike the digest, it has their ages too.
    pub(crate) fn fingerprint(&mut self) -> Result<u64> {
        let (tally, mut ages) = (self.engine.tally()?, crc32fast::Hasher::new());
        if self.rule().max_age().is_some() {
            for band in tally.bounds.into_iter().flat_map(Rect::bands) {
                ages.update(self.engine.read(band)?.bytes(band.top..band.bottom()));
            }
        }
        Ok(u64::from(tally.hashes[0]) << 32 | u64::from(tally.hashes[1] ^ ages.finalize()))
    }

    /// Whether every cell is as it was at the mark.
    pub(crate) fn matches(&mut self, Mark { snapshot, .. }: &Mark) -> Result<bool> {
        if self.engine.tally()?.bounds != snapshot.bounds {
            return Ok(false);
        }
        for band in snapshot.bounds.into_iter().flat_map(Rect::bands) {
            if self.engine.read(band)? != snapshot.read(band, self.rule().planes()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn return_to(&mut self, mark: &Mark) -> Result<()> {
        self.engine.fill_random(&Soup::uniform(self.size(), false))?;
        self.generation = mark.generation;
        mark.snapshot.bands.iter().try_for_each(|band| self.engine.write(band))
    }

    /// Goes back to the first generation.
    pub(crate) fn restart(&mut self) -> Result<()> {
        self.generation = self.start.generation;
        self.start.reload(&mut *self.engine)
    }
}
