//! A number that cannot be guessed: a visitor's ID, or the server's token.

use std::{fmt, io};

use crate::Result;

/// 128 random bits, written as 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Secret(u128);

impl Secret {
    const DIGITS: usize = 32;

    pub fn new() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self(u128::from_le_bytes(bytes)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        if text.len() != Self::DIGITS {
            return None;
        }
        u128::from_str_radix(text, 16).ok().map(Self)
    }

    /// Compares in constant time, so that timing does not reveal the token.
    pub fn matches(self, text: &str) -> bool {
        constant_time_eq::constant_time_eq(self.to_string().as_bytes(), text.as_bytes())
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0digits$x}", self.0, digits = Self::DIGITS)
    }
}
