//! MAP rules, whose spelling is their truth table in base64.
//!
//! The text has one bit for each of [`Neighbourhood::configurations`], from the highest bit of the
//! first byte on. Its length tells which neighbourhood it is for.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::compass::CENTRE;
use super::neighbourhood::Neighbourhood;
use super::parsed::{Parsed, parse_states};
use super::truth_table::TruthTable;
use super::value::Rule;

/// Padding is optional, and the last character's spare bits are ignored.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads what follows `MAP`.
pub fn parse(text: &str) -> Parsed<Rule> {
    // A slash is a base64 digit too, so only the length tells whether a number of states follows.
    let (map, states) = match text.rsplit_once('/') {
        Some(parts) if neighbourhood_of(text).is_none() => parts,
        _ => (text, "2"),
    };
    let neighbourhood = neighbourhood_of(map)
        .ok_or_else(|| format!("MAP takes 86, 22 or 6 characters, not {}", text.len()))?;
    let bytes = BASE64.decode(map).map_err(|_| "MAP takes only letters, digits, + and /")?;
    let listed: Vec<usize> = neighbourhood.configurations().collect();
    let table = TruthTable::from_fn(|configuration| {
        let relevant = configuration & (neighbourhood.mask() | CENTRE);
        let bit = listed.partition_point(|&earlier| earlier < relevant);
        bytes[bit / 8] >> (7 - bit % 8) & 1 == 1
    });
    Ok(Rule::of_table(table, neighbourhood, parse_states(states)?))
}

/// The neighbourhood whose 512, 128 or 32 bits take as many characters as this text has.
fn neighbourhood_of(map: &str) -> Option<Neighbourhood> {
    match map.trim_end_matches('=').len() {
        86 => Some(Neighbourhood::Moore),
        22 => Some(Neighbourhood::Hexagonal),
        6 => Some(Neighbourhood::VonNeumann),
        _ => None,
    }
}

/// A rule's truth table as it is written after `MAP`.
pub fn encode(rule: &Rule) -> String {
    let configurations = rule.neighbourhood.configurations();
    let bits: Vec<bool> = configurations.map(|configuration| rule.lives(configuration)).collect();
    let byte = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    BASE64.encode(bits.chunks(8).map(byte).collect::<Vec<u8>>())
}
