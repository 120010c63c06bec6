//! A board as a file, a picture or text, and pictures of the built-in patterns.

use num_traits::ToPrimitive;

use super::board::Board;
use super::error::PageResult;
use crate::Result;
use crate::engine::{CellReaderExt, EngineSelector};
use crate::grid::BigRect;
use crate::pattern::FileFormat;
use crate::pattern::library::Entry;
use crate::rule::RuleAccess;
use crate::simulation::{Setup, Simulation};
use crate::view::palette::Palette;
use crate::view::picture::{PictureSpec, Style, write_letters};

/// The longest side of a thumbnail, in pixels.
const THUMBNAIL_SIDE: u32 = 144;
/// The empty cells around a picture of an unbounded world.
const PICTURE_MARGIN: i64 = 2;
/// An RLE of the plane is written from each occupied square of this level, which is 128x128 cells.
const RLE_SQUARE_LEVEL: u32 = 7;
/// Each such square takes work however few cells it has, so it counts as at least this many cells
/// towards the limit on replies.
const LEAST_CELLS_A_SQUARE: u64 = 64;

/// The board as a file, if that is within the limit on replies.
pub fn file(board: &mut Board, format: FileFormat) -> PageResult<Vec<u8>> {
    let cells = cells_in_file(board, format)?;
    board.limits().check_reply(cells)?;
    let mut bytes = Vec::new();
    board.with_save_data(|data| data.write(format, &mut bytes))?;
    Ok(bytes)
}

/// The cells that a file of the board counts as, towards the limit on replies.
fn cells_in_file(board: &mut Board, format: FileFormat) -> Result<u64> {
    if !board.world().is_unbounded() {
        return Ok(board.bounds()?.as_ref().map_or(0, area_of));
    }
    let population = board.population()?.saturating_u64();
    if matches!(format, FileFormat::Tlife) {
        // This format holds the tree, which is no larger than the board's memory, however many cells
        // it has.
        return Ok(0);
    }
    let squares = board.cells().tree()?.map_or(0, |tree| tree.count_occupied(RLE_SQUARE_LEVEL));
    Ok(population.max(squares.saturating_mul(LEAST_CELLS_A_SQUARE)))
}

/// The whole board as a PNG.
pub fn png(board: &mut Board) -> Result<Vec<u8>> {
    let space = board.world().space;
    let margin = if space.is_unbounded() { PICTURE_MARGIN } else { 0 };
    let style =
        Style { scale: None, palette: Palette::DARK, grid: true, exposure: board.exposure()? };
    let spec = PictureSpec::still(space, board.extent()?.grown(margin), style)?;
    let mut bytes = Vec::new();
    spec.write_png(board.cells(), &mut bytes)?;
    Ok(bytes)
}

/// A small PNG of a built-in pattern.
pub fn thumbnail(pattern: &Entry, rule_access: RuleAccess) -> Result<Vec<u8>> {
    let start = Setup { rule_access, ..Setup::new() }.built_in(pattern.name).start()?;
    let mut life = Simulation::selected(start, &EngineSelector::cpu())?;
    let spec = PictureSpec::thumbnail(&mut life, Palette::DARK, THUMBNAIL_SIDE)?;
    let mut bytes = Vec::new();
    spec.write_png(life.reader(), &mut bytes)?;
    Ok(bytes)
}

/// A link as a QR code: an `<svg>` element, without the XML declaration that a file would begin with.
/// `None` if the link is too long for one.
#[cfg(any(feature = "web", feature = "site"))]
pub fn qr_code(link: &str) -> Option<String> {
    let file = qrcode::QrCode::new(link).ok()?.render::<qrcode::render::svg::Color>().build();
    Some(file[file.find("<svg")?..].into())
}

/// A line with the generation and the population, and then the board's [`letters`]. If those are
/// past the limit on replies, a sentence that says so takes their place.
pub fn text(board: &mut Board) -> Result<String> {
    let generation = board.session().generation();
    let population = board.population()?;
    let heading = format!("generation {generation}, population {population}\n");
    let area = area_of(&board.extent()?);
    match board.limits().check_reply(area) {
        Ok(()) => append_letters(heading, board),
        Err(refusal) => {
            Ok(format!("{heading}No cells follow: {}. /board.rle has them.\n", refusal.error))
        }
    }
}

/// The board's extent, as lines of `O` for alive and spaces for dead.
pub fn letters(board: &mut Board) -> Result<String> {
    append_letters(String::new(), board)
}

fn append_letters(text: String, board: &mut Board) -> Result<String> {
    let extent = board.extent()?;
    let [_, height] = extent.sides();
    let line_ends = height.to_u64().unwrap_or(0);
    let mut bytes = text.into_bytes();
    bytes.reserve_exact((area_of(&extent) + line_ends) as usize);
    write_letters(board.cells(), &mut bytes)?;
    Ok(String::from_utf8(bytes).map_err(std::io::Error::other)?)
}

/// The cells in a rectangle, or `u64::MAX` if there are more.
fn area_of(rect: &BigRect) -> u64 {
    let [width, height] = rect.sides();
    (width * height).try_into().unwrap_or(u64::MAX)
}
