//! Parses a `@TREE` section.

use super::section::{FileSection, LineError};
use crate::rule::compass::index::*;
use crate::rule::parsed::{Parsed, parse_states};
use crate::util::format;

/// A rule as a tree. From the root, each cell that it reads chooses a node one level lower.
#[derive(Clone, Debug)]
pub struct RuleTree {
    pub states: usize,
    /// The [indices](crate::rule::compass::index) of the cells that it reads, in order.
    pub inputs: &'static [usize],
    /// Each node's level. The last node is the root.
    pub levels: Vec<u8>,
    /// Each node's entry for each state: an earlier node, or at level 1 the new state.
    pub entries: Vec<u32>,
}

impl RuleTree {
    pub(super) fn parse(section: FileSection) -> Result<Self, LineError> {
        let mut tree = Self { states: 0, inputs: &[], levels: Vec::new(), entries: Vec::new() };
        let mut declared = None;
        let mut last_line = section.line();
        for (line, text) in section.lines() {
            let read = match text.split_once('=') {
                Some((key, value)) => tree.read_header(key.trim(), value.trim(), &mut declared),
                None => tree.read_node(text),
            };
            read.map_err(|reason| LineError { line, reason })?;
            last_line = line;
        }
        tree.check_is_whole(declared).map_err(|reason| LineError { line: last_line, reason })?;
        Ok(tree)
    }

    /// `declared` is what `num_nodes` said, if it was given.
    fn check_is_whole(&self, declared: Option<usize>) -> Parsed<()> {
        let Some(&level) = self.levels.last() else { return Err("the tree has no nodes".into()) };
        let nodes = self.levels.len();
        if let Some(declared) = declared.filter(|&declared| declared != nodes) {
            return Err(format!("num_nodes is {declared}, but the tree has {nodes}"));
        }
        let root = self.inputs.len();
        if usize::from(level) != root {
            return Err(format!(
                "the last node is the root, so its level must be {root}, not {level}"
            ));
        }
        Ok(())
    }

    fn read_header(&mut self, key: &str, value: &str, nodes: &mut Option<usize>) -> Parsed<()> {
        if !self.levels.is_empty() {
            return Err("a header follows a node".into());
        }
        let shown = format::quoted(value);
        match (key, value) {
            ("num_states", _) => self.states = parse_states(value)?,
            ("num_neighbors", "4") => self.inputs = &[N, W, E, S, CENTRE],
            ("num_neighbors", "8") => self.inputs = &[NW, NE, SW, SE, N, W, E, S, CENTRE],
            ("num_neighbors", _) => return Err(format!("num_neighbors is 4 or 8, not {shown}")),
            ("num_nodes", _) => {
                *nodes =
                    Some(value.parse().map_err(|_| format!("{shown} is not a number of nodes"))?);
            }
            _ => return Err(format!("{} is not a header of a tree", format::quoted(key))),
        }
        Ok(())
    }

    /// Reads a node's level, and then its entry for each state.
    fn read_node(&mut self, text: &str) -> Parsed<()> {
        if self.states == 0 || self.inputs.is_empty() {
            return Err("num_states= and num_neighbors= must come before the nodes".into());
        }
        let number = |word: &str| {
            word.parse().map_err(|_| format!("{} is not a number", format::quoted(word)))
        };
        let numbers: Vec<u32> = text.split_whitespace().map(number).collect::<Parsed<_>>()?;
        let (level, entries) = (numbers[0] as usize, &numbers[1..]);
        if !(1..=self.inputs.len()).contains(&level) {
            return Err(format!("a node's level is from 1 to {}, not {level}", self.inputs.len()));
        }
        if entries.len() != self.states {
            return Err(format!("a node needs {} entries, not {}", self.states, entries.len()));
        }
        for &entry in entries {
            if level == 1 && entry as usize >= self.states {
                return Err(format!("the highest state is {}, not {entry}", self.states - 1));
            }
            if level > 1 && self.levels.get(entry as usize) != Some(&(level as u8 - 1)) {
                return Err(format!("{entry} is not an earlier node of level {}", level - 1));
            }
        }
        self.levels.push(level as u8);
        self.entries.extend(entries);
        Ok(())
    }
}
