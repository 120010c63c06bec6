//! What the script gets of a board: a line of JSON, and then a byte for each pixel.

use serde::Deserialize;
use serde_json::{Value, json};

use super::board::Board;
use super::description::{Description, ScriptRect, rect_for_script};
use super::version::BoardVersion;
use super::{graph, message};
use crate::Result;
use crate::grid::{Blocks, Point, Rect, Size};
use crate::session::{NeighbourCount, neighbour_counts};
use crate::util::error::refuse;
use crate::view::PixelBlocks;
use crate::view::density::Exposure;
use crate::view::palette::Shade;
use crate::view::picture::Shading;

const MAX_PIXELS: u32 = 1 << 22;
/// JavaScript's numbers are exact up to here.
const MAX_COORDINATE: u64 = 1 << 53;
/// The most cells in a view that gets neighbour counts.
const MAX_CELLS_WITH_COUNTS: usize = 1 << 15;

/// Draws a frame's pixels on a host's own canvas, if it can, and says whether it has.
pub type Painter<'a> = &'a mut dyn FnMut(&mut Board, Blocks, Exposure) -> Result<bool>;

/// What a request's stepping came to.
#[derive(Default)]
pub struct Stepped {
    pub generations: u64,
    /// Which limit has stopped the stepping, if any has.
    pub limit_message: Option<String>,
}

/// What a frame is to show. Each of its pixels is a square block of cells.
#[derive(Deserialize)]
pub struct FrameOptions {
    /// The view's top-left cell.
    x: i64,
    y: i64,
    /// The cells along one side of a pixel. It must be a power of two.
    side: u32,
    /// The view's size in pixels.
    across: u16,
    down: u16,
    /// Whether to colour cells by age.
    #[serde(default)]
    ages: bool,
    /// Whether to send each cell's count of neighbours.
    #[serde(default)]
    counts: bool,
    /// Whether to send the population graph.
    #[serde(default)]
    pub graph: bool,
}

impl FrameOptions {
    fn blocks(&self) -> Blocks {
        let corner = Point { x: self.x, y: self.y };
        Blocks { corner, side: self.side, across: self.across.into(), down: self.down.into() }
    }

    pub fn check(&self) -> Result<()> {
        let is_near = self.x.unsigned_abs().max(self.y.unsigned_abs()) < MAX_COORDINATE;
        let is_side_valid = self.side.is_power_of_two() && self.side <= Size::MAX_SIDE;
        let is_size_valid =
            (1..=MAX_PIXELS).contains(&(u32::from(self.across) * u32::from(self.down)));
        if !(is_near && is_side_valid && is_size_valid) {
            refuse!("that view is too large or too far away for this page");
        }
        Ok(())
    }

    /// The cells that are coloured by age. There are none unless each pixel is one cell.
    pub fn ages_in(&self) -> Option<Rect> {
        (self.ages && self.side == 1).then(|| self.blocks().rect())
    }

    /// The cells whose neighbours are counted. There are none unless the view is close up.
    fn counts_in(&self) -> Option<Rect> {
        let is_close_up = self.side == 1 && self.blocks().count() <= MAX_CELLS_WITH_COUNTS;
        (self.counts && is_close_up).then(|| self.blocks().rect())
    }
}

pub struct BoardFrame {
    header: Value,
    /// One for each pixel, in reading order. [`Description`] has the colour of each shade. There are
    /// none if a [`Painter`] has drawn the pixels.
    shades: Vec<Shade>,
}

impl BoardFrame {
    /// A view of a board.
    pub fn of(
        board: &mut Board,
        options: &FrameOptions,
        stepped: Stepped,
        painter: Option<Painter>,
    ) -> Result<Self> {
        let counts = match options.counts_in() {
            Some(rect) => counts_for_script(board, rect)?,
            None => Vec::new(),
        };
        // Counting adds the present generation to the graph, so it comes before the graph is read.
        let population = board.population()?;
        let bounds = board.bounds()?;
        let exposure = board.exposure()?;
        // A canvas keeps its picture only until the next wait for the GPU, so the pixels come last.
        let (place, shades) = pixels(board, options, exposure, painter)?;

        let session = board.session();
        let samples = if options.graph { &session.population_series.samples[..] } else { &[] };
        let generation = session.generation();
        let header = json!({
            "version": board.version,
            "generation": generation.to_string(),
            "population": population.to_string(),
            "bounds": bounds.as_ref().map(rect_for_script),
            "place": place,
            "isLit": exposure == Exposure::Lit,
            "stepped": stepped.generations,
            "limit": stepped.limit_message,
            "canUndo": session.can_undo(),
            "canRedo": session.can_redo(),
            "canStepBack": board.allows_undo() && generation > *session.generations().start(),
            "counts": counts,
            "graph": graph::columns(samples),
        });
        Ok(Self { header, shades })
    }

    /// The reply to a page that shows some other board: this board's description, and no pixels.
    /// `is_action_done` says whether the page's action was done, and so may be what replaced the board.
    pub fn of_another_board(
        description: &Description,
        version: BoardVersion,
        is_action_done: bool,
    ) -> Self {
        let header = json!({
            "board": description,
            "isDone": is_action_done,
            "isInherited": version.is_inherited,
        });
        Self { header, shades: Vec::new() }
    }

    pub fn to_message(&self) -> Vec<u8> {
        message::join(&self.header, bytemuck::cast_slice(&self.shades))
    }
}

/// The cells that the pixels cover, and the pixels' shades. On the plane, the pixels are moved to
/// where the tree's nodes lie, so they may not begin at the cell that was asked for.
fn pixels(
    board: &mut Board,
    options: &FrameOptions,
    exposure: Exposure,
    painter: Option<Painter>,
) -> Result<(ScriptRect, Vec<Shade>)> {
    let first_cell = Point { x: options.x, y: options.y }.into();
    let size = [options.across, options.down].map(u32::from);
    let blocks =
        PixelBlocks::from_cell(board.world().space, &first_cell, options.side.ilog2(), size);
    let place = rect_for_script(&blocks.rect());
    // Ages are in the host's memory, where no painter looks.
    let painter = painter.filter(|_| options.ages_in().is_none());
    if let Some(paint) = painter
        && paint(board, options.blocks(), exposure)?
    {
        return Ok((place, Vec::new()));
    }
    let (cells, ages) = board.cells_and_ages();
    let shading = Shading { ages: options.ages_in().map(|_| ages), wraps: false, exposure };
    Ok((place, shading.sample_in_colour(cells, &blocks)?))
}

/// An array for each cell that has a count: `[x, y, neighbours, isAlive, willLive, diesOfAge]`.
fn counts_for_script(board: &mut Board, rect: Rect) -> Result<Vec<Value>> {
    let generation = board.session().generation();
    let counts = neighbour_counts(board.cells(), &generation, rect)?;
    let array = |cell: NeighbourCount| {
        json!([cell.at.x, cell.at.y, cell.neighbours, cell.alive, cell.will_live, cell.dies_of_age])
    };
    Ok(counts.into_iter().map(array).collect())
}
