//! A copy of a world's cells in the host's memory, taken and put back a band at a time.

use crate::Result;
use crate::engine::Engine;
use crate::grid::{Cells, Rect};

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

    pub fn bytes(&self) -> u64 {
        self.bands.iter().map(|band| Self::bytes_for(Some(band.rect()), band.planes())).sum()
    }

    pub fn bands(&self) -> &[Cells] {
        &self.bands
    }

    pub fn read(&self, rect: Rect, planes: usize) -> Cells {
        let mut cells = Cells::new(rect, planes);
        self.bands.iter().for_each(|band| cells.paste(band));
        cells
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
