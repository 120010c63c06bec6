//! Checks a board on the GPU against the CPU, by stepping both.

use crate::engine::comparison::first_difference;
use crate::engine::{Engine, EngineExt, GridSpec, patches};
use crate::grid::Point;
use crate::page::{Board, StepRequest};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The generations that are checked. They take the longest pass of any kernel.
const GENERATIONS: u64 = 60;
/// Every cell is compared in a grid of up to this many. A larger one is compared in patches, since its
/// copy would take too much time and memory.
const MAX_COPIED_AREA: u64 = 1 << 26;

/// A check that found no difference.
#[derive(serde::Serialize)]
pub struct Verified {
    /// The generations that the board has gone on by.
    stepped: u64,
    /// What was compared, as a sentence.
    text: String,
}

/// Steps the board, and fails with an [`Error::Mismatch`] if the CPU gets other cells.
pub fn verify(board: &mut Board) -> Result<Verified> {
    let is_on_a_gpu = board.simulation().backend().gpu().is_some();
    let Some(grid) = board.world().grid().filter(|_| is_on_a_gpu) else {
        refuse!("only a grid on the GPU can be verified")
    };
    let is_copied = grid.size.area() <= MAX_COPIED_AREA;
    if is_copied { compare_every_cell(board) } else { compare_patches(board, grid) }
}

fn compare_every_cell(board: &mut Board) -> Result<Verified> {
    let mut checker: Box<dyn Engine> =
        board.simulation().backend().on_cpu().engine(board.world())?;
    board.change(|session| session.copy_world())?.into_start().load(&mut *checker)?;
    step(board, GENERATIONS)?;
    checker.step(GENERATIONS)?;
    if let Some(at) = first_difference(board.cells(), &mut *checker)? {
        return Err(wrong_cell(board, at));
    }
    let text = format!("Verified: after {GENERATIONS} generations, every cell matches the CPU's.");
    Ok(Verified { stepped: GENERATIONS, text })
}

fn compare_patches(board: &mut Board, grid: GridSpec) -> Result<Verified> {
    let generations = patches::depth(board.world(), GENERATIONS);
    let seams = board.cells().partition();
    let predictions =
        patches::predict(grid, &seams, board.cells(), generations, fastrand::u64(..))?;
    step(board, generations)?;
    if let Some((at, _)) = patches::first_wrong(&predictions, board.cells())? {
        return Err(wrong_cell(board, at));
    }
    let text = format!(
        "Verified: after {}, {} patches match the CPU's. They lie on the GPU's seams and at random, \
         since this board is too large to compare whole.",
        format::counted(generations, "generation"),
        predictions.len(),
    );
    Ok(Verified { stepped: generations, text })
}

fn step(board: &mut Board, generations: u64) -> Result<()> {
    match board.step(StepRequest { generations, ..StepRequest::default() }, &|| false)? {
        Some(limit_message) => Err(Error::Limit(limit_message)),
        None => Ok(()),
    }
}

fn wrong_cell(board: &Board, at: Point) -> Error {
    let generation = board.session().generation();
    Error::Mismatch(format!("the GPU got cell {at} wrong at generation {generation}"))
}
