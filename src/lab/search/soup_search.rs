//! Which soups a search runs, and under what rule.

use crate::analysis::{Census, SparsePattern};
use crate::pattern::Symmetry;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Count, Result};

const MAX_ROOT_LENGTH: usize = 64;
/// A random root is this prefix and so many letters and digits.
const RANDOM_ROOT_PREFIX: &str = "k_";
const RANDOM_ROOT_CHARACTERS: usize = 12;

/// An endless list of soups, which are numbered from 0.
#[derive(Clone)]
pub struct SoupSearch {
    pub symmetry: Symmetry,
    /// A soup's id is this, and then its number. Users know it as the search's seed.
    pub root: String,
    /// A pattern with no cells, which has the rule.
    empty: SparsePattern,
}

impl SoupSearch {
    /// If no root is given, the search gets a random one.
    pub fn new(rule: Rule, symmetry: Symmetry, root: Option<String>) -> Result<Self> {
        if Census::check(rule).is_err() {
            refuse!("a search needs {}, which {rule} is not", Census::RULES);
        }
        symmetry.check(rule)?;
        let root = root.unwrap_or_else(random_root);
        if !is_a_root(&root) {
            refuse!("a search's seed is 1 to {MAX_ROOT_LENGTH} letters, digits, '_', '-' or '.'");
        }
        Ok(Self { symmetry, root, empty: SparsePattern::empty(rule, &Count::ZERO)? })
    }

    pub fn rule(&self) -> Rule {
        self.empty.rule
    }

    /// The name by which any command opens a soup as its PATTERN.
    pub fn pattern_name(&self, soup: u64) -> String {
        self.symmetry.pattern_name(&self.id(soup))
    }

    fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.root)
    }

    /// The cells of the soup with this number.
    pub(super) fn soup(&self, soup: u64) -> SparsePattern {
        self.empty.with_live(self.symmetry.soup(&self.id(soup), self.rule()))
    }
}

fn is_a_root(text: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    (1..=MAX_ROOT_LENGTH).contains(&text.len()) && text.chars().all(is_allowed)
}

fn random_root() -> String {
    let characters = std::iter::repeat_with(fastrand::alphanumeric).take(RANDOM_ROOT_CHARACTERS);
    RANDOM_ROOT_PREFIX.chars().chain(characters).collect()
}
