//! What the script gets of a board: a line of JSON and then a shade for each pixel, gzipped.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::board::Board;
use super::description::{Description, rect_for_script};
use super::visit::Visit;
use crate::Result;
use crate::grid::quadtree::Squares;
use crate::grid::{Blocks, Point, Rect, Size};
use crate::session::neighbour_counts;
use crate::util::error::refuse;
use crate::view::palette::Shade;
use crate::view::picture::Shading;

const MAX_PIXELS: usize = 1 << 22;
/// The script's numbers are exact up to here.
const MAX_COORDINATE: u64 = 1 << 53;
/// The most cells in a view that gets neighbour counts.
const MAX_COUNTED: usize = 1 << 15;
const MAX_GRAPH_POINTS: usize = 400;

/// What a frame is to show.
#[derive(Deserialize)]
pub struct FrameOptions {
    /// The view: its first cell, the cells along a pixel, and its pixels across and down.
    x: i64,
    y: i64,
    side: u32,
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
    graph: bool,
}

impl FrameOptions {
    fn blocks(&self) -> Blocks {
        let corner = Point { x: self.x, y: self.y };
        Blocks { corner, side: self.side, across: self.across.into(), down: self.down.into() }
    }

    pub fn check(&self) -> Result<()> {
        let is_near = self.x.unsigned_abs().max(self.y.unsigned_abs()) < MAX_COORDINATE;
        let is_side_valid = self.side.is_power_of_two() && self.side <= Size::MAX_SIDE;
        if !(is_near && is_side_valid && (1..=MAX_PIXELS).contains(&self.blocks().count())) {
            refuse!("that view is too large or too far away for this page");
        }
        Ok(())
    }

    /// The cells that are coloured by age, which is only where single cells show.
    pub fn ages_in(&self) -> Option<Rect> {
        (self.ages && self.side == 1).then(|| self.blocks().rect())
    }
}

/// `limit` says what has stopped the stepping, if anything.
pub fn of(board: &mut Board, options: &FrameOptions, limit: Option<String>) -> Result<Vec<u8>> {
    let blocks = options.blocks();
    let generation = board.session().generation();
    let (place, shades) = sample(board, options)?;
    let counts = match options.counts && blocks.side == 1 && blocks.count() <= MAX_COUNTED {
        true => neighbour_counts(board.cells(), &generation, blocks.rect())?,
        false => Vec::new(),
    };
    let counts = counts
        .iter()
        .map(|cell| (cell.at.x, cell.at.y, cell.neighbours, cell.alive, cell.will_live));
    let (population, bounds) = board.population_and_bounds()?;
    let session = board.session();
    let samples = &session.population_series.samples;
    let graph = samples.iter().rev().step_by(samples.len().div_ceil(MAX_GRAPH_POINTS).max(1)).rev();
    let frame = json!({
        "version": board.version,
        "generation": generation.to_string(),
        "population": population.to_string(),
        "bounds": bounds.as_ref().map(rect_for_script),
        "place": place,
        "limit": limit,
        "canUndo": session.can_undo(),
        "canRedo": session.can_redo(),
        "canStepBack": board.has_history() && generation > *session.generations().start(),
        "counts": Vec::from_iter(counts),
        "graph": Vec::from_iter(graph.filter(|_| options.graph)),
    });
    pack(&frame, &shades)
}

/// For a page that shows some other board: a description, and no pixels. `is_done` says whether
/// the page's action has been done, and so may be what replaced the board.
pub fn of_another_board(visit: &mut Visit, is_done: bool) -> Result<Vec<u8>> {
    let is_inherited = visit.board.version.is_inherited;
    pack(
        &json!({"board": Description::of(visit)?, "isDone": is_done, "isInherited": is_inherited}),
        &[],
    )
}

/// The cells that the pixels cover, and their shades. On the plane, pixels lie where the tree's nodes do.
fn sample(board: &mut Board, options: &FrameOptions) -> Result<([f64; 4], Vec<Shade>)> {
    let blocks = options.blocks();
    let (cells, ages) = board.cells_and_ages();
    let shading = Shading { ages: options.ages_in().map(|_| ages), wraps: false };
    if !cells.world().is_unbounded() {
        return Ok((rect_for_script(&blocks.rect().into()), shading.sample(cells, blocks)?));
    }
    let squares = Squares::from_cell(
        &blocks.corner.into(),
        blocks.side.ilog2(),
        [blocks.across, blocks.down],
    );
    Ok((rect_for_script(&squares.rect()), shading.sample_plane(cells, &squares)?))
}

fn pack(json: &Value, shades: &[Shade]) -> Result<Vec<u8>> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(format!("{json}\n").as_bytes())?;
    packed.write_all(bytemuck::cast_slice(shades))?;
    Ok(packed.finish()?)
}
