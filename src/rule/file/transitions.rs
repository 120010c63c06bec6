//! Parses a `@TABLE` section.

use std::collections::HashMap;

use super::section::{FileSection, LineError};
use crate::rule::compass::index::*;
use crate::rule::parsed::{MAX_STATES, Parsed, parse_states};
use crate::util::format::{self, grouped};

/// The most transitions and variables in a table, together.
const MAX_LINES: usize = 1 << 18;

/// A value of a table's `neighborhood:`.
struct TableNeighbourhood {
    name: &'static str,
    /// The centre, and then the neighbours in the order of a transition's fields.
    inputs: &'static [usize],
    /// The symmetries that it allows, besides `none` and `permute`.
    symmetries: &'static [&'static str],
}

const HEXAGONAL: &[usize] = &[CENTRE, N, E, SE, S, W, NW];

const NEIGHBOURHOODS: [TableNeighbourhood; 4] = [
    TableNeighbourhood {
        name: "vonNeumann",
        inputs: &[CENTRE, N, E, S, W],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    TableNeighbourhood {
        name: "Moore",
        inputs: &[CENTRE, N, NE, E, SE, S, SW, W, NW],
        symmetries: &[
            "rotate4",
            "rotate4reflect",
            "reflect_horizontal",
            "rotate8",
            "rotate8reflect",
        ],
    },
    TableNeighbourhood {
        name: "hexagonal",
        inputs: HEXAGONAL,
        symmetries: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    TableNeighbourhood {
        name: "oneDimensional",
        inputs: &[CENTRE, W, E],
        symmetries: &["reflect"],
    },
];

/// The other orders of the neighbours in which a transition also applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableSymmetry {
    /// This many even turns of the list, and perhaps of its mirror image.
    Turns { turns: usize, mirrored: bool },
    /// Any order.
    Permute,
}

/// No other order.
impl Default for TableSymmetry {
    fn default() -> Self {
        Self::Turns { turns: 1, mirrored: false }
    }
}

impl TableSymmetry {
    /// The orders that [`TableSymmetry::Turns`] gives to a ring of `count` neighbours. Each is a list
    /// of places in the ring.
    pub(in crate::rule) fn turned_orders(
        count: usize,
        turns: usize,
        mirrored: bool,
    ) -> impl Iterator<Item = impl DoubleEndedIterator<Item = usize>> {
        // Around a ring, a step of `count - 1` is a step backwards.
        let steps = [1, count - 1].into_iter().take(if mirrored { 2 } else { 1 });
        steps.flat_map(move |step| {
            let starts = (0..count).step_by(count / turns);
            starts.map(move |start| (0..count).map(move |at| (start + step * at) % count))
        })
    }
}

/// One field of a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransitionField {
    /// Any state of this set, which is an index into [`TransitionTable::sets`].
    OneOf(u32),
    /// The value of this variable, which is an index into [`Transition::bound`].
    Bound(u8),
}

impl TransitionField {
    /// Its index into [`TransitionTable::sets`], given the bound variables' `values`.
    pub(in crate::rule) fn set(self, values: &[u8]) -> u32 {
        match self {
            Self::OneOf(set) => set,
            // The first sets are the single states.
            Self::Bound(variable) => values[usize::from(variable)].into(),
        }
    }
}

/// One line of a table.
#[derive(Clone, Debug)]
pub struct Transition {
    /// Its number in the file.
    pub line: usize,
    /// A field for each of [`TransitionTable::inputs`].
    pub inputs: Vec<TransitionField>,
    /// A bound variable, or a set of one state.
    pub output: TransitionField,
    /// The set of each variable that occurs more than once. Values are tried in the set's order,
    /// and the first variable varies fastest.
    pub bound: Vec<u32>,
}

/// A rule as a list of transitions. The first that matches gives a cell's new state. If none does,
/// the cell is unchanged.
#[derive(Clone, Debug, Default)]
pub struct TransitionTable {
    pub states: usize,
    /// The [indices](crate::rule::compass::index) of the centre and then of the neighbours.
    pub inputs: &'static [usize],
    /// As in Golly, a table that gives several has the last for all its transitions.
    pub symmetry: TableSymmetry,
    /// Sets of states: each state alone, and then the variables'.
    pub sets: Vec<Vec<u8>>,
    pub transitions: Vec<Transition>,
}

impl TransitionTable {
    pub(super) fn parse(section: FileSection) -> Result<Self, LineError> {
        let mut parser = TableParser::default();
        for (line, text) in section.lines() {
            parser.read(line, text).map_err(|reason| LineError { line, reason })?;
        }
        let symmetry =
            parser.headers().map_err(|reason| LineError { line: section.line(), reason })?;
        Ok(Self { symmetry, ..parser.table })
    }

    /// The number of ways to give values to a transition's bound variables.
    pub(in crate::rule) fn assignments(&self, transition: &Transition) -> u64 {
        transition.bound.iter().map(|&set| self.sets[set as usize].len() as u64).product()
    }

    /// The value of each bound variable in the assignment with this number.
    pub(in crate::rule) fn assignment(
        &self,
        transition: &Transition,
        mut number: usize,
    ) -> Vec<u8> {
        let mut values = Vec::new();
        for &set in &transition.bound {
            let states = &self.sets[set as usize];
            values.push(states[number % states.len()]);
            number /= states.len();
        }
        values
    }

    pub fn is_hexagonal(&self) -> bool {
        self.inputs == HEXAGONAL
    }
}

#[derive(Default)]
struct TableParser<'a> {
    table: TransitionTable,
    /// The symmetries that the neighbourhood allows.
    allowed: &'static [&'static str],
    /// The last that was given since the neighbourhood.
    symmetry: Option<TableSymmetry>,
    /// Each variable's index into [`TransitionTable::sets`].
    variables: HashMap<&'a str, u32>,
}

impl<'a> TableParser<'a> {
    /// Reads a line that is not blank: a header, a variable or a transition.
    fn read(&mut self, line: usize, text: &'a str) -> Parsed<()> {
        if let Some((key, value)) = text.split_once(':') {
            return self.read_header(key.trim(), value.trim());
        }
        self.headers()?;
        if self.table.transitions.len() + self.table.sets.len() >= MAX_LINES {
            return Err(format!("a table has at most {} lines", grouped(MAX_LINES as u64)));
        }
        let mut words = text.split([',', ' ', '\t', '=', '{', '}']).filter(|word| !word.is_empty());
        if words.clone().next().is_some_and(|word| word.eq_ignore_ascii_case("var")) {
            let name = words.nth(1).ok_or("a variable is written as var a={0,1}")?;
            return self.read_variable(name, words);
        }
        let fields = self.table.inputs.len() + 1;
        let mut words: Vec<&str> = words.take(fields).collect();
        if let Some(&digits) = words.first().filter(|word| self.is_a_whole_transition(word)) {
            words = (0..digits.len().min(fields)).map(|at| &digits[at..=at]).collect();
        }
        if words.len() < fields {
            return Err(format!("a transition needs {fields} fields, not {}", words.len()));
        }
        self.read_transition(line, &words)
    }

    /// With up to ten states, a transition may be a string of digits with no commas. A word of up to
    /// three digits is one state.
    fn is_a_whole_transition(&self, word: &str) -> bool {
        self.table.states <= 10 && word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Checks that the three headers have been read, and returns the last symmetry.
    fn headers(&self) -> Parsed<TableSymmetry> {
        let missing = match self.symmetry {
            _ if self.table.states == 0 => "n_states",
            _ if self.table.inputs.is_empty() => "neighborhood",
            None => "symmetries",
            Some(symmetry) => return Ok(symmetry),
        };
        Err(format!("the table must start with a line that gives {missing}:"))
    }

    fn read_header(&mut self, key: &str, value: &str) -> Parsed<()> {
        let table = &mut self.table;
        let has_body = !(table.transitions.is_empty() && self.variables.is_empty());
        match key.to_ascii_lowercase().as_str() {
            "symmetries" => self.symmetry = Some(self.parse_symmetry(value)?),
            "n_states" | "neighborhood" if has_body => {
                return Err(format!("{key} cannot change once the table has begun"));
            }
            "n_states" => {
                table.states = parse_states(value)?;
                table.sets = (0..table.states).map(|state| vec![state as u8]).collect();
            }
            "neighborhood" => {
                let neighbourhood = parse_neighbourhood(value)?;
                table.inputs = neighbourhood.inputs;
                self.allowed = neighbourhood.symmetries;
                self.symmetry = None;
            }
            _ => return Err(format!("{} is not a header of a table", format::quoted(key))),
        }
        Ok(())
    }

    fn parse_symmetry(&self, value: &str) -> Parsed<TableSymmetry> {
        if self.allowed.is_empty() {
            return Err("neighborhood: must come before symmetries:".into());
        }
        match value.to_ascii_lowercase().as_str() {
            "none" => Ok(TableSymmetry::default()),
            "permute" => Ok(TableSymmetry::Permute),
            name if !self.allowed.contains(&name) => Err(format!(
                "this neighborhood's symmetries are none, permute, {}; not {}",
                self.allowed.join(", "),
                format::quoted(value)
            )),
            // In one dimension, a reflection is half a turn of the two neighbours.
            "reflect" => Ok(TableSymmetry::Turns { turns: 2, mirrored: false }),
            name => {
                let turns = name.chars().find_map(|c| c.to_digit(10)).unwrap_or(1) as usize;
                Ok(TableSymmetry::Turns { turns, mirrored: name.contains("reflect") })
            }
        }
    }

    /// Adds a variable whose states are those of the words, each once and in their order.
    fn read_variable(&mut self, name: &'a str, words: impl Iterator<Item = &'a str>) -> Parsed<()> {
        let mut states = Vec::new();
        let mut is_member = [false; MAX_STATES];
        for word in words {
            for &state in &self.table.sets[self.set(word)? as usize] {
                if !is_member[usize::from(state)] {
                    is_member[usize::from(state)] = true;
                    states.push(state);
                }
            }
        }
        if states.is_empty() {
            return Err(format!("the variable {} has no states", format::quoted(name)));
        }
        // Letters that are not UTF-8 are all read as one, so two such names could be confused.
        if name.contains(char::REPLACEMENT_CHARACTER) && self.variables.contains_key(name) {
            return Err("its variables' names cannot be told apart; save it as UTF-8".into());
        }
        self.variables.insert(name, self.table.sets.len() as u32);
        self.table.sets.push(states);
        Ok(())
    }

    fn read_transition(&mut self, line: usize, words: &[&str]) -> Parsed<()> {
        // A variable that occurs more than once is bound: it has the same value at each place.
        let recurs = |name: &&str| words.iter().filter(|&word| word == name).count() > 1;
        let variables = words.iter().copied().filter(|word| self.variables.contains_key(word));
        let mut names: Vec<&str> = variables.filter(recurs).collect();
        names.sort_unstable();
        names.dedup();

        let field = |word: &&str| match names.binary_search(word) {
            Ok(index) => Ok(TransitionField::Bound(index as u8)),
            Err(_) => self.set(word).map(TransitionField::OneOf),
        };
        let (last, inputs) = words.split_last().expect("a transition has fields");
        let inputs = inputs.iter().map(field).collect::<Parsed<_>>()?;
        let output = field(last)?;
        if matches!(output, TransitionField::OneOf(set) if self.table.sets[set as usize].len() > 1)
        {
            let name = format::quoted(last);
            return Err(format!(
                "the new state is the variable {name}, which is not among the inputs"
            ));
        }
        let bound = names.iter().map(|name| self.variables[name]).collect();
        self.table.transitions.push(Transition { line, inputs, output, bound });
        Ok(())
    }

    /// The set that a variable or a number stands for.
    fn set(&self, word: &str) -> Parsed<u32> {
        match (self.variables.get(word), word.parse::<u32>()) {
            (Some(&set), _) => Ok(set),
            (_, Ok(state)) if (state as usize) < self.table.states => Ok(state),
            (_, Ok(state)) => {
                Err(format!("the highest state is {}, not {state}", self.table.states - 1))
            }
            _ => Err(format!("{} is neither a state nor a variable", format::quoted(word))),
        }
    }
}

fn parse_neighbourhood(value: &str) -> Parsed<&'static TableNeighbourhood> {
    NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(value)).ok_or_else(|| {
        let names = NEIGHBOURHOODS.map(|known| known.name).join(", ");
        format!("the neighborhood is one of {names}, not {}", format::quoted(value))
    })
}
