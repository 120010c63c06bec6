//! Whole numbers of any size, for generations and populations on the plane.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive, Zero};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::error::refuse;
use crate::{Error, Result};

/// An exact number of generations or of cells, which may be far past 64 bits.
///
/// ```
/// let count: teralife::Count = "2^70".parse()?;
/// assert_eq!(count.to_string(), "1180591620717411303424");
/// assert_eq!("3e2".parse::<teralife::Count>()?.to_u64(), Some(300));
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

impl Count {
    pub(crate) const ZERO: Self = Self(BigUint::ZERO);
    /// No generation is past 2 to this power.
    pub(crate) const MAX_EXPONENT: u32 = 10_000;

    /// The number, if it is below 2^64.
    pub fn to_u64(&self) -> Option<u64> {
        self.0.to_u64()
    }

    /// The number, or `u64::MAX` if that is less.
    pub(crate) fn saturating_u64(&self) -> u64 {
        self.to_u64().unwrap_or(u64::MAX)
    }

    /// The number modulo 2^64.
    pub(crate) fn wrapping_u64(&self) -> u64 {
        self.0.iter_u64_digits().next().unwrap_or(0)
    }

    /// The nearest number up to 1e300, which leaves room for a plot's arithmetic.
    pub(crate) fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::MAX).min(1e300)
    }

    pub(crate) fn rounded(value: f64) -> Self {
        Self(BigUint::from_f64(value.round()).unwrap_or_default())
    }

    pub(crate) fn power_of_two(exponent: u32) -> Self {
        Self(BigUint::from(1u8) << exponent)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub(crate) fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    pub(crate) fn saturating_sub(&self, other: &Self) -> Self {
        if self > other { self - other } else { Self::ZERO }
    }

    /// Its share of a whole, from 0 to 1.
    pub(crate) fn share_of(&self, whole: &Self) -> f64 {
        // Both numbers may be too large for a float, so their lowest bits are dropped first.
        let shift = whole.0.bits().saturating_sub(63);
        let [part, whole] = [self, whole].map(|count| Self(&count.0 >> shift).to_f64());
        part / whole.max(1.0)
    }

    /// Its digits, or `1.235e30` if they are too many for a status line.
    pub(crate) fn short(&self) -> String {
        /// As many as any 64-bit number has.
        const MAX_DIGITS: usize = 20;
        let digits = self.to_string();
        match digits.len() {
            ..=MAX_DIGITS => digits,
            length => format!("{}.{}e{}", &digits[..1], &digits[1..4], length - 1),
        }
    }

    /// [`Count::short`], with commas between the thousands.
    pub(crate) fn brief(&self) -> String {
        thousands::Separable::separate_with_commas(&self.short())
    }
}

impl From<u64> for Count {
    fn from(number: u64) -> Self {
        Self(number.into())
    }
}

impl PartialEq<u64> for Count {
    fn eq(&self, other: &u64) -> bool {
        self.to_u64() == Some(*other)
    }
}

impl Add for &Count {
    type Output = Count;

    fn add(self, other: Self) -> Count {
        Count(&self.0 + &other.0)
    }
}

impl Add<u64> for &Count {
    type Output = Count;

    fn add(self, other: u64) -> Count {
        Count(&self.0 + other)
    }
}

impl AddAssign<&Self> for Count {
    fn add_assign(&mut self, other: &Self) {
        self.0 += &other.0;
    }
}

/// Panics if the result would be negative.
impl Sub for &Count {
    type Output = Count;

    fn sub(self, other: Self) -> Count {
        Count(&self.0 - &other.0)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads `1000000`, `1_000_000`, `1,000,000`, `2^70`, `3e30` or `2.5e9`, up to 2^10000.
impl FromStr for Count {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some(Power { factor, base, exponent }) = Power::read(text) else {
            refuse!("write a whole number from 0 up, such as 1000, 2^70 or 3e30")
        };
        let too_large =
            || Error::Limit(format!("the number is past the limit of 2^{}", Self::MAX_EXPONENT));
        // A power that is plainly too large is refused before it is worked out, which could take hours.
        let exponent = exponent.to_u32().ok_or_else(too_large)?;
        let least_bits = base.bits().saturating_sub(1) * u64::from(exponent);
        if least_bits > Self::MAX_EXPONENT.into() {
            return Err(too_large());
        }
        let number = Self(factor * base.pow(exponent));
        if number > Self::power_of_two(Self::MAX_EXPONENT) {
            return Err(too_large());
        }
        Ok(number)
    }
}

/// A number as it was written: `factor * base^exponent`.
struct Power {
    factor: BigUint,
    base: BigUint,
    exponent: BigUint,
}

impl Power {
    /// `None` if the text is no whole number.
    fn read(text: &str) -> Option<Self> {
        if let Some((base, exponent)) = text.split_once('^') {
            let (base, exponent) = (digits(base)?, digits(exponent)?);
            return Some(Self { factor: 1u8.into(), base, exponent });
        }
        let base = 10u8.into();
        let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
            return Some(Self { factor: digits(text)?, base, exponent: BigUint::ZERO });
        };
        // 2.5e9 is 25e8. A fraction with more digits than the exponent leaves no whole number.
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let fraction = fraction.trim_end_matches('0');
        let exponent = digits(exponent).filter(|exponent| *exponent >= fraction.len().into())?;
        let factor = digits(&[whole, fraction].concat())?;
        Some(Self { factor, base, exponent: exponent - fraction.len() })
    }
}

/// Reads digits, which may have underscores anywhere, and commas before groups of three.
fn digits(text: &str) -> Option<BigUint> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    if is_grouped { text.replace(['_', ','], "").parse().ok() } else { None }
}

/// Writes a whole number as a JSON integer with all its digits.
pub(crate) fn serialize_integer<S: Serializer>(
    number: &impl fmt::Display,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    RawValue::from_string(number.to_string()).map_err(ser::Error::custom)?.serialize(serializer)
}

/// A [`Count`] as JSON has it. It is a separate type so that serde is no part of the public API.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct JsonCount(pub Count);

impl Serialize for JsonCount {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serialize_integer(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for JsonCount {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        let number = Box::<RawValue>::deserialize(from)?.get().parse();
        number.map(|number| Self(Count(number))).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_exactly_as_people_write_them() {
        for (text, digits) in [
            ("0", "0"),
            ("1,000", "1000"),
            ("1_000", "1000"),
            ("2^64", "18446744073709551616"),
            ("10^21", "1000000000000000000000"),
            ("3e30", "3000000000000000000000000000000"),
            ("2.50E+1", "25"),
        ] {
            assert_eq!(text.parse::<Count>().unwrap().to_string(), digits);
        }
        for text in ["", "-1", "1.5", "1.0", "1,2", "1.25e1", "2^", "2^-1", "e5", "1e1e1"] {
            assert!(matches!(text.parse::<Count>(), Err(Error::Input(_))), "{text}");
        }
        for text in ["2^10001", "3^7000", "1e99999999999", "9^4000000000"] {
            assert!(matches!(text.parse::<Count>(), Err(Error::Limit(_))), "{text}");
        }
    }

    #[test]
    fn json_keeps_every_digit() {
        let count = JsonCount(&Count::power_of_two(100) + 1);
        let json = serde_json::to_string(&count).unwrap();
        assert_eq!(json, "1267650600228229401496703205377");
        assert_eq!(serde_json::from_str::<JsonCount>(&json).unwrap(), count);
    }
}
