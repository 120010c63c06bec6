//! Catagolue's soups: 256 cells from the SHA-256 of an id, and their images under a symmetry.
//!
//! On the square grid a soup is laid out as apgsearch 1 does. apgluxe lays out the mirror image, which
//! leaves the same ash there. On hexagons it does not, so those follow apgluxe.
//!
//! A square of another size is laid out in the same way, from as many bits as it needs.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::grid::{Point, Rect};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// Where a symmetry takes the cell (x, y).
type Map = fn(i64, i64) -> (i64, i64);

/// Which of the random cells are used.
#[derive(Clone, Copy, Debug)]
enum SoupPart {
    /// The whole square.
    Square,
    /// As many as the square has, in rows of this length.
    Rows(i64),
    /// The cells of the square that have x >= y.
    Triangle,
    /// The cells with x >= y, and the images under this map of the cells with x <= y.
    TwoTriangles(Map),
}

/// One of Catagolue's kinds of soup, such as `C1` or `D4_+2`.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    name: &'static str,
    part: SoupPart,
    /// The maps that generate its group on the square grid.
    maps: &'static [Map],
    /// Where each cell then goes, under a hexagonal rule.
    on_hexagons: Map,
    /// Whether the cells are then moved right and down, by half of the square's side.
    is_off_centre: bool,
    /// The maps whose images are added after that. A symmetry that has any needs a hexagonal rule.
    hexagonal_turns: &'static [Map],
}

const fn symmetry(name: &'static str, part: SoupPart, maps: &'static [Map]) -> Symmetry {
    Symmetry { name, part, maps, on_hexagons: MIRROR, is_off_centre: false, hexagonal_turns: &[] }
}

impl Symmetry {
    const fn hexagonal(self, on_hexagons: Map, hexagonal_turns: &'static [Map]) -> Self {
        Self { on_hexagons, hexagonal_turns, ..self }
    }

    /// apgluxe turns some soups about a point that is outside them. `D6_1` and `D12` lose their mirror
    /// lines by that, but an id must name the soup that apgluxe runs.
    const fn off_centre(self) -> Self {
        Self { is_off_centre: true, ..self }
    }
}

const SQUARE: SoupPart = SoupPart::Square;
const TRANSPOSE: Map = |x, y| (y, x);
const TURN_ON_A_CELL: Map = |x, y| (y, -x);
const TURN_ON_A_CORNER: Map = |x, y| (y, -x - 1);
const MIRROR: Map = |x, y| (-x, y);
const HALF_TURN: Map = |x, y| (-x, -y);
const THIRD_OF_A_TURN: Map = |x, y| (-y, x - y);
/// For ids that begin with `l_`, apgluxe turns `C2_2` about the middle of the other side of a cell.
const C2_2_OF_L: Map = |x, y| (-x - 1, -y);

#[rustfmt::skip]
const SYMMETRIES: [Symmetry; 26] = [
    symmetry("C1", SQUARE, &[]),
    symmetry("C2_1", SQUARE, &[HALF_TURN]),
    symmetry("C2_2", SQUARE, &[|x, y| (-x, -y - 1)]),
    symmetry("C2_4", SQUARE, &[|x, y| (-x - 1, -y - 1)]),
    symmetry("C4_1", SQUARE, &[TURN_ON_A_CELL]),
    symmetry("C4_4", SQUARE, &[TURN_ON_A_CORNER]),
    symmetry("D2_+1", SQUARE, &[|x, y| (x, -y)]),
    symmetry("D2_+2", SQUARE, &[|x, y| (x, -y - 1)]),
    symmetry("D2_x", SoupPart::Triangle, &[TRANSPOSE]),
    symmetry("D4_+1", SQUARE, &[|x, y| (x, -y), |x, y| (-x, y)]),
    symmetry("D4_+2", SQUARE, &[|x, y| (x, -y), |x, y| (-x - 1, y)]),
    symmetry("D4_+4", SQUARE, &[|x, y| (x, -y - 1), |x, y| (-x - 1, y)]),
    symmetry("D4_x1", SoupPart::TwoTriangles(TURN_ON_A_CELL), &[TRANSPOSE, |x, y| (-y, -x)]),
    symmetry("D4_x4", SoupPart::TwoTriangles(TURN_ON_A_CORNER), &[TRANSPOSE, |x, y| (-y - 1, -x - 1)]),
    symmetry("D8_1", SoupPart::Triangle, &[TRANSPOSE, TURN_ON_A_CELL]),
    symmetry("D8_4", SoupPart::Triangle, &[TRANSPOSE, TURN_ON_A_CORNER]),
    symmetry("8x32", SoupPart::Rows(32), &[]),
    symmetry("4x64", SoupPart::Rows(64), &[]),
    symmetry("2x128", SoupPart::Rows(128), &[]),
    symmetry("1x256", SoupPart::Rows(256), &[]),
    symmetry("D2_xo", SoupPart::Triangle, &[TRANSPOSE]).hexagonal(HALF_TURN, &[]),
    symmetry("C3_1", SQUARE, &[]).hexagonal(MIRROR, &[THIRD_OF_A_TURN]).off_centre(),
    symmetry("C6", SQUARE, &[HALF_TURN]).hexagonal(MIRROR, &[THIRD_OF_A_TURN]),
    symmetry("D6_1", SoupPart::Triangle, &[TRANSPOSE]).hexagonal(MIRROR, &[THIRD_OF_A_TURN]).off_centre(),
    symmetry("D6_1o", SoupPart::Triangle, &[TRANSPOSE]).hexagonal(HALF_TURN, &[THIRD_OF_A_TURN]),
    symmetry("D12", SoupPart::Triangle, &[TRANSPOSE]).hexagonal(MIRROR, &[THIRD_OF_A_TURN, HALF_TURN]).off_centre(),
];

impl Symmetry {
    pub const ALL: [Self; 26] = SYMMETRIES;

    pub fn names() -> String {
        SYMMETRIES.map(|symmetry| symmetry.name).join(", ")
    }

    /// Refuses a rule that has no soups of this symmetry.
    pub fn check(self, rule: Rule) -> Result<()> {
        if !self.hexagonal_turns.is_empty() && !rule.is_hexagonal() {
            refuse!(
                "the symmetry {self} needs a hexagonal rule, such as B2/S34H, and {rule} is not one"
            );
        }
        Ok(())
    }
}

/// The soups of one symmetry and size. It is written as the symmetry, followed by the size if that is
/// not the usual one: `C1`, or `C1-5x5`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoupKind {
    symmetry: Symmetry,
    /// The side of the square of random cells, before the symmetry adds their images.
    side: i64,
}

impl SoupKind {
    /// The side of Catagolue's soups, which one hash fills.
    pub const USUAL_SIDE: u64 = 16;
    pub const MAX_SIDE: u64 = 256;

    pub fn new(symmetry: Symmetry, side: u64) -> Result<Self> {
        if !(1..=Self::MAX_SIDE).contains(&side) {
            refuse!("a soup's size is from 1 to {}, and not {side}", Self::MAX_SIDE);
        }
        if matches!(symmetry.part, SoupPart::Rows(_)) && side != Self::USUAL_SIDE {
            refuse!("{symmetry} is a size already, so its soups cannot be {side}x{side}");
        }
        Ok(Self { symmetry, side: side as i64 })
    }

    pub fn symmetry(self) -> Symmetry {
        self.symmetry
    }

    pub fn side(self) -> u64 {
        self.side as u64
    }

    /// The live cells of the soup with this id, in reading order.
    pub fn soup(self, id: &str, rule: Rule) -> Vec<Point> {
        let Symmetry { name, maps, on_hexagons, is_off_centre, hexagonal_turns, .. } =
            self.symmetry;
        let is_c2_2_of_l = name == "C2_2" && id.starts_with("l_");
        let mut cells = self.first_cells(id);
        add_images(&mut cells, if is_c2_2_of_l { &[C2_2_OF_L] } else { maps });
        if rule.is_hexagonal() {
            let shift = if is_off_centre { self.side / 2 } else { 0 };
            let images = cells.into_iter().map(|(x, y)| on_hexagons(x, y));
            cells = images.map(|(x, y)| (x + shift, y + shift)).collect();
            sort(&mut cells);
            add_images(&mut cells, hexagonal_turns);
        }
        cells.into_iter().map(|(x, y)| Point { x, y }).collect()
    }

    /// The cells that are taken from an id's hash.
    fn first_cells(self, id: &str) -> Vec<(i64, i64)> {
        let part = self.symmetry.part;
        let width = if let SoupPart::Rows(width) = part { width } else { self.side };
        let mut cells = random_cells(id, width, self.side * self.side);
        match part {
            SoupPart::Square | SoupPart::Rows(_) => {}
            SoupPart::Triangle => cells.retain(|(x, y)| x >= y),
            SoupPart::TwoTriangles(turn) => {
                let lower = cells.iter().filter(|(x, y)| x <= y);
                let turned: Vec<_> = lower.map(|&(x, y)| turn(x, y)).collect();
                cells.retain(|(x, y)| x >= y);
                cells.extend(turned);
            }
        }
        cells
    }

    /// The name by which the soup with this id is opened as a pattern.
    pub fn pattern_name(self, id: &str) -> String {
        format!("soup:{self}:{id}")
    }
}

/// The live ones among `count` cells, in rows of this width.
///
/// The cells in reading order are the bits of the id's hash, from the highest bit of its first byte.
/// When a hash is used up, the hash of its bytes follows.
fn random_cells(id: &str, width: i64, count: i64) -> Vec<(i64, i64)> {
    let mut cells = Vec::with_capacity(count as usize);
    let mut hash = Sha256::digest(id);
    // The place of the next word's first bit, counted in reading order.
    let mut word_start = 0;
    // The row of the latest live cell. Following it saves a division for each cell.
    let mut y = 0;
    loop {
        for bytes in hash.as_chunks().0 {
            let bits = crate::grid::ones(u64::from_be_bytes(*bytes).reverse_bits());
            for place in bits.map(|bit| word_start + bit).take_while(|&place| place < count) {
                while place >= (y + 1) * width {
                    y += 1;
                }
                cells.push((place - y * width, y));
            }
            word_start += i64::from(u64::BITS);
        }
        if word_start >= count {
            return cells;
        }
        hash = Sha256::digest(hash);
    }
}

/// Puts cells in reading order, with none twice.
fn sort(cells: &mut Vec<(i64, i64)>) {
    cells.sort_unstable_by_key(|&(x, y)| (y, x));
    cells.dedup();
}

/// Adds the cells' images under the group that some maps generate.
fn add_images(cells: &mut Vec<(i64, i64)>, maps: &[Map]) {
    // No map has an order past 4, so three rounds of each give all its images.
    for map in maps.iter().flat_map(|map| [map; 3]) {
        cells.extend(Vec::from_iter(cells.iter().map(|&(x, y)| map(x, y))));
        sort(cells);
    }
}

impl PartialEq for Symmetry {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        SYMMETRIES[0]
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Catagolue's censuses from GPUs have G for C and H for D.
        let name = match text.split_at_checked(1) {
            Some(("G" | "g", rest)) => format!("C{rest}"),
            Some(("H" | "h", rest)) => format!("D{rest}"),
            _ => text.into(),
        };
        match SYMMETRIES.into_iter().find(|symmetry| symmetry.name.eq_ignore_ascii_case(&name)) {
            Some(symmetry) => Ok(symmetry),
            None => refuse!("{} is no symmetry; they are {}", format::quoted(text), Self::names()),
        }
    }
}

/// Soups of the usual size.
impl From<Symmetry> for SoupKind {
    fn from(symmetry: Symmetry) -> Self {
        Self { symmetry, side: Self::USUAL_SIDE as i64 }
    }
}

impl Default for SoupKind {
    fn default() -> Self {
        Symmetry::default().into()
    }
}

impl fmt::Display for SoupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.side() {
            Self::USUAL_SIDE => write!(f, "{}", self.symmetry),
            side => write!(f, "{}-{side}x{side}", self.symmetry),
        }
    }
}

impl FromStr for SoupKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((symmetry, size)) = text.split_once('-') else {
            return text.parse::<Symmetry>().map(Self::from);
        };
        let sides = size.split_once('x').filter(|(width, height)| width == height);
        let Some(side) = sides.and_then(|(side, _)| side.parse().ok()) else {
            refuse!("{} is no size of a soup; write a square, as in C1-5x5", format::quoted(size))
        };
        Self::new(symmetry.parse()?, side)
    }
}

/// What `soup:SYMMETRY:ID` names. Its cells depend on the rule that it is opened under.
#[derive(Clone, Debug)]
pub(super) struct NamedSoup {
    kind: SoupKind,
    id: String,
}

impl NamedSoup {
    /// `None` for any other kind of name.
    pub fn parse(name: &str) -> Option<Result<Self>> {
        name.strip_prefix("soup:").map(Self::parse_kind_and_id)
    }

    fn parse_kind_and_id(text: &str) -> Result<Self> {
        let Some((kind, id)) = text.split_once(':').filter(|(_, id)| !id.is_empty()) else {
            refuse!("a soup is named by its symmetry and its id, such as soup:C1:k_abc123")
        };
        Ok(Self { kind: kind.parse()?, id: id.into() })
    }

    /// Its cells, as plaintext.
    pub fn text(&self, rule: Rule) -> Result<String> {
        self.kind.symmetry.check(rule)?;
        let cells = self.kind.soup(&self.id, rule);
        let bounds = Rect::centred(1, 1).including(Rect::around(cells.iter().copied()));
        let name = format::printable(&self.kind.pattern_name(&self.id));
        let mut text = format!("!Name: {name}\n");
        // The cells and the points of the bounds are both in reading order.
        let mut cells = cells.into_iter().peekable();
        for at in bounds.points() {
            text.push(if cells.next_if_eq(&at).is_some() { 'O' } else { '.' });
            if at.x + 1 == bounds.right() {
                text.push('\n');
            }
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(name: &str) -> Vec<String> {
        let text = NamedSoup::parse(name).unwrap().unwrap().text(Rule::default()).unwrap();
        Vec::from_iter(text.lines().skip(1).map(String::from))
    }

    /// The SHA-256 of "abc" begins with ba 78 16 bf, and ends with 15 ad (FIPS 180-2).
    #[test]
    fn a_soup_is_the_bits_of_its_ids_hash() {
        let square = rows("soup:C1:abc");
        assert_eq!(
            [&square[0], &square[1], &square[15]],
            ["O.OOO.O..OOOO...", "...O.OO.O.OOOOOO", "...O.O.OO.O.OO.O"]
        );
        assert_eq!(rows("soup:8x32:abc")[0], square[..2].concat());
    }

    /// By `sha256sum`, the hash of the hash of "abc" begins with 4f 8b 42 c2.
    #[test]
    fn a_soup_of_another_size_takes_as_many_bits_as_it_needs() {
        assert_eq!(rows("soup:C1-3x3:abc"), ["O.O", "OO.", "O.."]);
        assert_eq!(rows("soup:C1-16x16:abc"), rows("soup:C1:abc"));
        let large = rows("soup:C1-32x32:abc");
        assert_eq!(large[..8], rows("soup:8x32:abc"));
        assert_eq!(large[8], ".O..OOOOO...O.OO.O....O.OO....O.");
    }

    #[test]
    fn each_soup_has_its_symmetry_and_no_more() {
        let symmetries = SYMMETRIES.into_iter().filter(|one| one.check(Rule::default()).is_ok());
        let kinds = symmetries.flat_map(|one| [7, 16, 21].map(|side| SoupKind::new(one, side)));
        for kind in kinds.flatten() {
            let cells = kind.soup("k_test1", Rule::default());
            let shape = |way| {
                let turned = Vec::from_iter(cells.iter().map(|at| (at.turned(way), 1)));
                crate::pattern::apgcode::encode(&turned, 2)
            };
            let order = match kind.symmetry.name.split_at(1) {
                ("C" | "D", rest) => rest[..1].parse().unwrap(),
                // One row is its own mirror image.
                ("1", _) => 2,
                _ => 1,
            };
            assert_eq!((0..8).filter(|&way| shape(way) == shape(0)).count(), order, "{kind}");
        }
    }
}
