//! What the page offers whatever the board: patterns, rules and speeds.

use serde::Serialize;

use super::limits::BoardLimits;
use crate::pattern::library::ENTRIES;
use crate::rule::NAMED;
use crate::session::SPEEDS;

/// The patterns that are seen without scrolling.
const FIRST_PATTERNS: [&str; 8] =
    ["glider", "gosper-gun", "pulsar", "lwss", "r-pentomino", "acorn", "blinker", "block"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Catalogue {
    pub patterns: Vec<ListedPattern>,
    /// The names of the built-in rules.
    pub rules: Vec<&'static str>,
    /// The generations a second at each setting of the slider but the last, which is flat out.
    speeds: &'static [u32],
    /// The most generations in one request.
    most_generations: u64,
}

#[derive(Serialize)]
pub struct ListedPattern {
    pub name: &'static str,
    /// Such as "gun, period 30".
    pub kind: String,
}

impl Catalogue {
    pub fn new(limits: &BoardLimits) -> Self {
        let listed = ENTRIES.iter();
        let listed =
            listed.map(|entry| ListedPattern { name: entry.name, kind: entry.kind.to_string() });
        let mut patterns = Vec::from_iter(listed);
        patterns.sort_by_key(|pattern| {
            FIRST_PATTERNS.iter().position(|&name| name == pattern.name).unwrap_or(usize::MAX)
        });
        Self {
            patterns,
            rules: NAMED.iter().map(|&(name, _)| name).collect(),
            speeds: &SPEEDS,
            most_generations: limits.generations,
        }
    }
}
