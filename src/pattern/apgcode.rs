//! Apgcodes: Catagolue's one-word names for still lifes, oscillators and spaceships.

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

/// The period that a code states.
pub fn period(code: &str) -> u64 {
    let number =
        code.strip_prefix("xp").or(code.strip_prefix("xq")).and_then(|rest| rest.split_once('_'));
    number.and_then(|(number, _)| number.parse().ok()).unwrap_or(1)
}

/// A cell's bit in each layer of a code. The first layer has the live cells and the second the dying
/// ones; the rest count how many dying states are still to come.
fn layers_of(state: u8, states: u16) -> u16 {
    if state < 2 { state.into() } else { 4 * (states - u16::from(state)) - 2 }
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

/// A code's cells and their states. A code of several layers needs the
/// number of its rule's states.
fn decode(code: &str, states: u16) -> std::result::Result<Vec<(Point, u8)>, DecodeError> {
    let start = code.find('_').map_or(0, |at| at + 1);
    let mut characters = code.char_indices().skip(start);
    // The layers of each cell, by its row and column.
    let mut cells = BTreeMap::<_, u16>::new();
    let digit_of = |(at, c): (usize, char)| {
        c.to_digit(36)
            .filter(|_| !c.is_ascii_uppercase())
            .map(i64::from)
            .ok_or(DecodeError { at, why: None })
    };
    let (mut at, mut layer) = (Point::default(), 1u16);
    while let Some(character) = characters.next() {
        if character.1 == '_' {
            if states == 2 {
                let why =
                    "an apgcode with more than two states needs its Generations rule to be given";
                return Err(DecodeError::new(character.0, why));
            }
            at = Point::default();
            layer = layer.saturating_mul(2);
            continue;
        }
        match digit_of(character)? {
            digit @ 0..32 => {
                for row in (0..STRIP).filter(|row| digit >> row & 1 == 1) {
                    *cells.entry((at.y + row, at.x)).or_default() |= layer;
                }
                at.x += 1;
            }
            // `w` and `x` skip two and three columns.
            digit @ (32 | 33) => at.x += digit - 30,
            // `y` skips four columns, and as many more as the next digit says.
            34 => {
                let next = characters
                    .next()
                    .ok_or_else(|| DecodeError::new(code.len(), "a digit or letter must follow y"));
                at.x += 4 + digit_of(next?)?
            }
            // `z` starts the next strip.
            _ => at = Point { x: 0, y: at.y + STRIP },
        }
    }
    if code.starts_with("xs") && code[2..start - 1].parse() != Ok(cells.len()) {
        let why = format!(
            "the code has {} cells, not {}; it may be cut short",
            cells.len(),
            &code[2..start - 1]
        );
        return Err(DecodeError::new(2, why));
    }
    let cell = |((y, x), layers)| {
        let state = (1..=(states - 1) as u8).find(|&state| layers_of(state, states) == layers);
        let why = || format!("the code has a cell that no rule of {states} states has");
        Ok((Point { x, y }, state.ok_or_else(|| DecodeError::new(start, why()))?))
    };
    cells.into_iter().map(cell).collect()
}

const DIGITS: &str = "an apgcode has only digits and small letters";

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
    let earlier_comments = header.metadata.comments.len();
    text.take_comments(header)?;
    let later_lines = header.metadata.comments[earlier_comments..].iter().map(String::as_str);
    let mut rest = [&line[start + code.len()..]].into_iter().chain(later_lines);
    if rest.any(|line| line.split(SEPARATORS).any(is_apgcode)) {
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

fn encode_layer(cells: impl Iterator<Item = Point>, left: i64, top: i64) -> String {
    let mut columns = BTreeMap::<(i64, i64), u32>::new();
    for cell in cells {
        *columns.entry(((cell.y - top) / STRIP, cell.x - left)).or_default() |=
            1 << ((cell.y - top) % STRIP);
    }
    let digit = |value: u32| char::from_digit(value, 36).expect("a base-36 digit");
    let (mut code, mut strip, mut x) = (String::new(), 0, 0);
    for ((next_strip, next_x), column) in columns {
        while strip < next_strip {
            code.push('z');
            strip += 1;
            x = 0;
        }
        while x < next_x {
            let gap = (next_x - x).min(39);
            match gap {
                1..=3 => code.push(['0', 'w', 'x'][gap as usize - 1]),
                _ => code.extend(['y', digit(gap as u32 - 4)]),
            }
            x += gap;
        }
        code.push(digit(column));
        x += 1;
    }
    if code.is_empty() { "0".into() } else { code }
}
