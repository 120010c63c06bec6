//! The neighbourhoods of range rules.

use std::fmt;

use crate::rule::parsed::Parsed;
use crate::util::format;

/// The letters that name a neighbourhood by themselves.
const LETTERS: &str = "MNC2BD+X*#HA3G";

/// The largest range of the Gaussian neighbourhood, as in Golly.
const GAUSSIAN_RANGE: i32 = 50;

/// Which cells are neighbours, and how much each counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RangeShape {
    /// One of [`LETTERS`].
    Letter(char),
    /// A mask after `@`, or weights after `W`.
    Listed {
        /// What follows the `N`, as it is written again. A last `H` means hexagons.
        text: String,
        /// In reading order, with the centre.
        weights: Vec<i8>,
        /// What each state counts. It is empty if only state 1 does.
        multipliers: Vec<u8>,
    },
}

impl RangeShape {
    pub const MOORE: Self = Self::Letter('M');

    /// Reads the text after `N`, which is in upper case.
    pub fn parse(text: &str, range: i32, states: u16) -> Parsed<Self> {
        if text.ends_with('L') {
            return Err("the triangular neighbourhood (L) is not supported".into());
        }
        let cells = (2 * range as usize + 1).pow(2);
        let listed =
            |weights, multipliers| Self::Listed { text: spelled(text), weights, multipliers };
        let body = text.strip_suffix('H').unwrap_or(text);
        if let Some(mask) = body.strip_prefix('@') {
            return Ok(listed(mask_weights(&hex_digits(mask)?, cells)?, Vec::new()));
        }
        if let Some(lists) = body.strip_prefix('W') {
            let (weights, multipliers) = lists.split_once(',').unwrap_or((lists, ""));
            let multipliers = hex_digits(multipliers)?;
            if !multipliers.is_empty() && multipliers.len() != usize::from(states) {
                let found = multipliers.len();
                return Err(format!("{states} states need {states} multipliers, not {found}"));
            }
            return Ok(listed(signed_weights(&hex_digits(weights)?, cells)?, multipliers));
        }
        match text.parse::<char>() {
            Ok('G') if range > GAUSSIAN_RANGE => {
                Err(format!("the Gaussian neighbourhood's range is at most {GAUSSIAN_RANGE}"))
            }
            Ok(letter) if LETTERS.contains(letter) => Ok(Self::Letter(letter)),
            _ => Err(format!(
                "{} is not a neighbourhood; N takes one of {LETTERS}, @ and a mask, or W and weights",
                format::quoted(text)
            )),
        }
    }

    /// The weight at an offset. At the centre it is the weight that continues the shape, which the
    /// rule replaces with [`Self::centre_weight`].
    pub fn weight(&self, range: i32, x: i32, y: i32) -> i32 {
        let (across, down) = (x.abs(), y.abs());
        if across.max(down) > range {
            return 0;
        }
        let letter = match self {
            Self::Letter(letter) => letter,
            Self::Listed { weights, .. } => {
                let (column, row) = (x + range, y + range);
                return weights[(row * (2 * range + 1) + column) as usize].into();
            }
        };
        if *letter == 'G' {
            // Golly's Gaussian: the weight falls by steps along each axis.
            return (range + 1 - across) * (range + 1 - down);
        }
        i32::from(match letter {
            // Von Neumann's diamond.
            'N' => across + down <= range,
            // Circles of radius `range` + 1/2, and of radius `range`.
            'C' => x * x + y * y <= range * range + range,
            '2' => x * x + y * y <= range * range,
            // The two colours of a chessboard.
            'B' => (across + down) % 2 == 1,
            'D' => (across + down) % 2 == 0,
            // Lines, in the shape of the character.
            '+' => x == 0 || y == 0,
            'X' => across == down,
            '*' => x == 0 || y == 0 || across == down,
            '#' => across == 1 || down == 1,
            // On hexagons: a whole hexagon, an asterisk of six arms, and a tripod of three.
            'H' => (x - y).abs() <= range,
            'A' => x == 0 || y == 0 || x == y,
            '3' => (x == 0 && y <= 0) || (y == 0 && x <= 0) || (x == y && x >= 0),
            // Moore's square.
            _ => true,
        })
    }

    /// The weight of the centre. `counts_centre` is true in a rule with `M1`.
    pub fn centre_weight(&self, range: i32, counts_centre: bool) -> i32 {
        let own = self.weight(range, 0, 0);
        match self {
            // As in Golly, the centre always has its weight, and `M1` adds one more.
            Self::Letter('G') => own + i32::from(counts_centre),
            Self::Listed { text, .. } if text.starts_with('W') => own,
            _ => counts_centre.into(),
        }
    }

    /// What each state counts. It is empty if only state 1 does.
    pub fn multipliers(&self) -> &[u8] {
        match self {
            Self::Letter(_) => &[],
            Self::Listed { multipliers, .. } => multipliers,
        }
    }

    pub fn is_hexagonal(&self) -> bool {
        match self {
            Self::Letter(letter) => "HA3".contains(*letter),
            Self::Listed { text, .. } => text.ends_with('H'),
        }
    }
}

impl fmt::Display for RangeShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Letter(letter) => letter.fmt(f),
            Self::Listed { text, .. } => text.fmt(f),
        }
    }
}

/// The text with its hexadecimal digits in lower case, as Golly writes it.
fn spelled(text: &str) -> String {
    text.chars().map(|c| if c.is_ascii_hexdigit() { c.to_ascii_lowercase() } else { c }).collect()
}

fn hex_digits(text: &str) -> Parsed<Vec<u8>> {
    let digit = |c: char| {
        let fault = || format!("{} is not a hexadecimal digit", format::quoted(&c.to_string()));
        c.to_digit(16).map(|digit| digit as u8).ok_or_else(fault)
    };
    text.chars().map(digit).collect()
}

/// A mask has a bit for every cell but the centre, the highest first.
fn mask_weights(digits: &[u8], cells: usize) -> Parsed<Vec<i8>> {
    if digits.len() != cells / 4 {
        return Err(format!("the mask needs {} digits, not {}", cells / 4, digits.len()));
    }
    let bits = digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8));
    let mut weights: Vec<i8> = bits.collect();
    weights.insert(cells / 2, 0);
    Ok(weights)
}

/// Each weight has one digit, or each has two. Its highest bit is its sign.
fn signed_weights(digits: &[u8], cells: usize) -> Parsed<Vec<i8>> {
    if digits.len() != cells && digits.len() != 2 * cells {
        let found = digits.len();
        return Err(format!("the weights need {cells} or {} digits, not {found}", 2 * cells));
    }
    let weight = |digits: &[u8]| {
        let bits = digits.iter().fold(0, |bits, digit| bits << 4 | digit);
        let sign = 1 << (4 * digits.len() - 1);
        let magnitude = (bits & !sign) as i8;
        if bits & sign == 0 { magnitude } else { -magnitude }
    };
    Ok(digits.chunks(digits.len() / cells).map(weight).collect())
}
