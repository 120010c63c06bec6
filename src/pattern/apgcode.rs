//! Apgcodes: Catagolue's one-word names for still lifes, oscillators and spaceships.

use std::collections::BTreeMap;

use super::text::Text;
use super::{Canvas, Header};
use crate::Result;
use crate::grid::Point;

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

pub(super) fn read(text: &mut Text, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let code = text.next_line()?.unwrap_or_default();
    let start = code.find('_').map_or(0, |at| at + 1);
    let mut digits = code.char_indices().skip(start).map(|(at, c)| match c.to_digit(36) {
        Some(digit) if !c.is_ascii_uppercase() => Ok(i64::from(digit)),
        _ if c == '_' => {
            Err(text.error(at, "apgcodes with more than two states are not supported"))
        }
        _ => Err(text.unexpected(at, "an apgcode has only digits and small letters")),
    });
    let (mut at, mut population) = (Point::default(), 0);
    while let Some(digit) = digits.next().transpose()? {
        match digit {
            0..32 => {
                for row in (0..STRIP).filter(|row| digit >> row & 1 == 1) {
                    canvas.put(Point { y: at.y + row, ..at }, 1, 1)?;
                    population += 1;
                }
                at.x += 1;
            }
            32 | 33 => at.x += digit - 30,
            34 => {
                at.x += 4 + digits
                    .next()
                    .ok_or_else(|| text.error(code.len(), "a digit or letter must follow y"))??
            }
            _ => at = Point { x: 0, y: at.y + STRIP },
        }
    }
    if code.starts_with("xs") && code[2..start - 1].parse() != Ok(population) {
        return Err(text.error(
            2,
            format!(
                "the code has {population} cells, not {}; it may be cut short",
                &code[2..start - 1]
            ),
        ));
    }
    header.metadata.name.get_or_insert(code);
    text.skip_line()?;
    text.take_comments(header)
}

/// The part after the `_` for these cells, in their given orientation.
pub fn encode(cells: &[Point]) -> String {
    let left = cells.iter().map(|cell| cell.x).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.y).min().unwrap_or(0);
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
            (strip, x) = (strip + 1, 0);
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
