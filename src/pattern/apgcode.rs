//! Apgcodes: Catagolue's one-word names for still lifes, oscillators and spaceships.
//!
//! A code such as `xq4_153` has a kind, a number, and the cells. The number is a still life's
//! population, or any other object's period. The cells are cut into *strips* of five rows, and each
//! column of a strip is one digit in base 32, with the top cell in its lowest bit. `w`, `x` and `y`
//! skip empty columns, and `z` starts the next strip. Under a Generations rule the cells have several
//! layers, with `_` between them.

use std::collections::BTreeMap;

use super::text::TextReader;
use super::{Canvas, Header};
use crate::Result;
use crate::grid::Point;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;

/// Rows in a strip: a column of it is one base-32 digit.
const STRIP: i64 = 5;

/// `y` skips this many columns, and as many more as the base-36 digit after it says.
const LEAST_LONG_GAP: i64 = 4;
const MOST_LONG_GAP: i64 = LEAST_LONG_GAP + 35;

const DIGITS: &str = "an apgcode has only digits and small letters";

/// Whether a word has the form `xs`, `xp` or `xq`, a number, `_` and something more.
pub fn is_apgcode(word: &str) -> bool {
    let rest = ["xs", "xp", "xq"].into_iter().find_map(|kind| word.strip_prefix(kind));
    let parts = rest.and_then(|rest| rest.split_once('_'));
    parts.is_some_and(|(number, cells)| {
        number.parse::<u64>().is_ok() && !cells.contains([' ', '.', '/'])
    })
}

/// What may stand between the codes of a list, or between a code and its count.
const SEPARATORS: [char; 5] = [' ', '\t', ',', ';', '"'];

/// The apgcode that a line of a list begins with, and its offset.
pub fn first_in_list(line: &str) -> Option<(usize, &str)> {
    let unquoted = line.strip_prefix('"').unwrap_or(line);
    let word = unquoted.split(SEPARATORS).next().filter(|word| is_apgcode(word))?;
    Some((line.len() - unquoted.len(), word))
}

/// The period in the code of something that grows, such as `yl144_1_16_` and a hash. `None` for any
/// other text.
pub fn growth_period(code: &str) -> Option<u64> {
    let (period, rest) = code.strip_prefix("yl")?.split_once('_')?;
    period.parse().ok().filter(|_| !rest.contains('.'))
}

pub fn is_of_a_ship(code: &str) -> bool {
    code.starts_with("xq")
}

/// What a code says that its object is, in words.
pub fn kind(code: &str) -> String {
    match period(code) {
        period if is_of_a_ship(code) => format!("spaceship, period {period}"),
        1 => "still life".into(),
        period => format!("period {period}"),
    }
}

/// The period that a code states, which is 1 for a still life.
pub fn period(code: &str) -> u64 {
    let number =
        code.strip_prefix("xp").or(code.strip_prefix("xq")).and_then(|rest| rest.split_once('_'));
    number.and_then(|(number, _)| number.parse().ok()).unwrap_or(1)
}

/// A cell's bit in each layer of a code. The first layer has the live cells and the second the dying
/// ones; the rest count how many dying states are still to come.
fn layers_of(state: u8, states: u16) -> u16 {
    if state < 2 {
        return state.into();
    }
    let still_to_come = states - 1 - u16::from(state);
    still_to_come << 2 | 0b10
}

/// What is wrong with a code.
struct DecodeError {
    /// The offset of the wrong byte.
    at: usize,
    /// `None` if the byte is just not a digit.
    why: Option<String>,
}

impl DecodeError {
    fn new(at: usize, why: impl Into<String>) -> Self {
        Self { at, why: Some(why.into()) }
    }
}

type Decoded<T> = std::result::Result<T, DecodeError>;

/// A code's cells and their states, in reading order. A code of several layers needs the number of
/// its rule's states.
fn decode(code: &str, states: u16) -> Decoded<Vec<(Point, u8)>> {
    let start = code.find('_').map_or(0, |at| at + 1);
    let cells = decode_layers(code, start, states)?;
    if code.starts_with("xs") {
        let population = &code["xs".len()..start - 1];
        if population.parse() != Ok(cells.len()) {
            let found = cells.len();
            let why = format!("the code has {found} cells, not {population}; it may be cut short");
            return Err(DecodeError::new("xs".len(), why));
        }
    }
    let with_state = |((y, x), layers)| {
        let state = (1..=(states - 1) as u8).find(|&state| layers_of(state, states) == layers);
        let why = || format!("the code has a cell that no rule of {states} states has");
        Ok((Point { x, y }, state.ok_or_else(|| DecodeError::new(start, why()))?))
    };
    cells.into_iter().map(with_state).collect()
}

/// Decodes a code from the offset `start` on. Each cell is keyed by its row and its column, and has
/// a bit for each layer that it is in.
fn decode_layers(code: &str, start: usize, states: u16) -> Decoded<BTreeMap<(i64, i64), u16>> {
    let mut cells = BTreeMap::new();
    // The top of the next column.
    let mut at = Point::default();
    let mut layer_bit = 1u16;
    let mut characters = code.char_indices().skip(start);
    while let Some((offset, character)) = characters.next() {
        match character {
            '_' if states == 2 => {
                let why =
                    "an apgcode with more than two states needs its Generations rule to be given";
                return Err(DecodeError::new(offset, why));
            }
            '_' => {
                at = Point::default();
                layer_bit = layer_bit.saturating_mul(2);
            }
            'w' => at.x += 2,
            'x' => at.x += 3,
            'y' => {
                let Some((offset, more)) = characters.next() else {
                    return Err(DecodeError::new(code.len(), "a digit or letter must follow y"));
                };
                at.x += LEAST_LONG_GAP + digit_value(offset, more)?;
            }
            'z' => at = Point { x: 0, y: at.y + STRIP },
            _ => {
                let column = digit_value(offset, character)?;
                for row in (0..STRIP).filter(|row| column >> row & 1 == 1) {
                    *cells.entry((at.y + row, at.x)).or_default() |= layer_bit;
                }
                at.x += 1;
            }
        }
    }
    Ok(cells)
}

/// The value of a digit or a small letter, which is at this offset in its code.
fn digit_value(at: usize, character: char) -> Decoded<i64> {
    let value = character.to_digit(36).filter(|_| !character.is_ascii_uppercase());
    value.map(i64::from).ok_or(DecodeError { at, why: None })
}

/// Reads the first code of the text. `states` is the number that its rule has.
pub(super) fn read(
    text: &mut TextReader,
    header: &mut Header,
    canvas: &mut dyn Canvas,
    states: u16,
) -> Result<()> {
    let line = text.next_line()?.unwrap_or_default();
    let (start, code) = first_in_list(&line).unwrap_or((0, &line));
    let cells = decode(code, states).map_err(|DecodeError { at, why }| match why {
        Some(why) => text.error(start + at, why),
        None => text.unexpected(start + at, DIGITS),
    })?;
    cells.into_iter().try_for_each(|(at, state)| canvas.put(at, 1, state))?;
    header.metadata.name.get_or_insert(code.into());
    text.skip_line()?;
    let has_a_code = |line: &str| line.split(SEPARATORS).any(is_apgcode);
    let later_lines = text.take_comments(header)?;
    if has_a_code(&line[start + code.len()..]) || later_lines.iter().any(|line| has_a_code(line)) {
        header.notes.push("it has several apgcodes, and only the first was read".into());
    }
    Ok(())
}

/// A code's cells and their states, in reading order.
pub fn cells(code: &str, rule: Rule) -> Result<Vec<(Point, u8)>> {
    if !is_apgcode(code) {
        refuse!("{} is no apgcode", format::quoted(code));
    }
    decode(code, rule.states()).or_else(|DecodeError { why, .. }| {
        refuse!("{}: {}", format::quoted(code), why.as_deref().unwrap_or(DIGITS))
    })
}

/// The part after the first `_` for these cells, in their given orientation.
pub fn encode(cells: &[(Point, u8)], states: u16) -> String {
    let left = cells.iter().map(|(at, _)| at.x).min().unwrap_or(0);
    let top = cells.iter().map(|(at, _)| at.y).min().unwrap_or(0);
    let highest = cells.iter().map(|&(_, state)| layers_of(state, states)).max().unwrap_or(1);
    let layers = (0..=highest.ilog2()).map(|layer| {
        let own = cells.iter().filter(|&&(_, state)| layers_of(state, states) >> layer & 1 == 1);
        encode_layer(own.map(|&(at, _)| at), left, top)
    });
    Vec::from_iter(layers).join("_")
}

/// Encodes the cells of one layer. `left` and `top` are those of all the layers together.
fn encode_layer(cells: impl Iterator<Item = Point>, left: i64, top: i64) -> String {
    // The digit of each column that has cells, by its strip and its x.
    let mut columns = BTreeMap::<(i64, i64), u32>::new();
    for cell in cells {
        let (x, y) = (cell.x - left, cell.y - top);
        *columns.entry((y / STRIP, x)).or_default() |= 1 << (y % STRIP);
    }
    let digit = |value: u32| char::from_digit(value, 36).expect("a base-36 digit");
    let mut code = String::new();
    let mut strip = 0;
    let mut x = 0;
    for ((next_strip, next_x), column) in columns {
        while strip < next_strip {
            code.push('z');
            strip += 1;
            x = 0;
        }
        while x < next_x {
            let gap = (next_x - x).min(MOST_LONG_GAP);
            match gap {
                1 => code.push('0'),
                2 => code.push('w'),
                3 => code.push('x'),
                _ => code.extend(['y', digit((gap - LEAST_LONG_GAP) as u32)]),
            }
            x += gap;
        }
        code.push(digit(column));
        x += 1;
    }
    if code.is_empty() { "0".into() } else { code }
}
