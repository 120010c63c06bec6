//! Catagolue's spellings of range rules, which have no punctuation: `r5b34t45s34t58` for Larger than
//! Life, and `r2b0000c0s0001e0` for HROT. A prefix such as `g4` gives either kind more states.

use crate::rule::parsed::Parsed;

/// The parts of such a spelling, in upper case.
pub struct CatagolueSpelling<'a> {
    states: &'a str,
    range: u32,
    birth: &'a str,
    survival: &'a str,
}

impl<'a> CatagolueSpelling<'a> {
    /// Divides a text in upper case. `None` if it is in another notation.
    pub fn of(text: &'a str) -> Option<Self> {
        let (states, rest) = match text.strip_prefix('G') {
            Some(rest) => rest.split_once('R')?,
            None => ("2", text.strip_prefix('R')?),
        };
        let (range, lists) = rest.split_once('B')?;
        let (birth, survival) = lists.split_once('S')?;
        let is_list = |list: &str| list.chars().all(|c| c.is_ascii_hexdigit() || "TZ".contains(c));
        let range = range.parse().ok()?;
        let is_valid = states.parse::<u32>().is_ok() && is_list(birth) && is_list(survival);
        is_valid.then_some(Self { states, range, birth, survival })
    }

    pub fn as_golly_writes_it(&self) -> Parsed<String> {
        let Self { states, range, birth, survival } = self;
        if birth.contains('T') && survival.contains('T') {
            // The span of survival counts the centre.
            let [birth, survival] = [birth, survival].map(|span| span.replace('T', ".."));
            return Ok(format!("R{range},C{states},M1,S{survival},B{birth},NM"));
        }
        // A last `z` stands for survival with no neighbours.
        let zero = if survival.ends_with('Z') { "0" } else { "" };
        let survival = survival.strip_suffix('Z').unwrap_or(survival);
        let survival = self.counts(survival, "survival")?;
        let birth = self.counts(birth, "birth")?;
        Ok(format!("R{range},C{states},S{zero},{survival},B{birth}"))
    }

    /// The counts in a hexadecimal mask, with commas between. Its lowest bit stands for one neighbour.
    fn counts(&self, mask: &str, name: &str) -> Parsed<String> {
        let range = u64::from(self.range);
        // A cell has 4 × range × (range + 1) neighbours, and a digit has four bits.
        let needed = range * (range + 1);
        let digits: Option<Vec<u32>> = mask.chars().rev().map(|c| c.to_digit(16)).collect();
        let digits = digits.filter(|digits| digits.len() as u64 == needed).ok_or_else(|| {
            format!("with a range of {range}, {name} takes {needed} hexadecimal digits")
        })?;
        let bits = digits.iter().flat_map(|digit| (0..4).map(move |bit| digit >> bit & 1 == 1));
        let counts = (1u64..).zip(bits).filter(|&(_, is_set)| is_set);
        Ok(Vec::from_iter(counts.map(|(count, _)| count.to_string())).join(","))
    }
}
