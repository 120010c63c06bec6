//! Parses a `@TABLE` section.

use std::collections::HashMap;

use super::{LineError, Section};
use crate::rule::Parsed;
use crate::rule::parse::parse_states;
use crate::util::format::{self, grouped};

/// The most transitions and variables in a table, together.
const MAX_LINES: usize = 1 << 18;

const HEXAGONAL: &[usize] = &[4, 1, 5, 8, 7, 3, 0];

/// Each neighbourhood's name, its inputs, and its symmetries besides `none` and `permute`.
const NEIGHBOURHOODS: [(&str, &[usize], &[&str]); 4] = [
    ("vonNeumann", &[4, 1, 5, 7, 3], &["rotate4", "rotate4reflect", "reflect_horizontal"]),
    (
        "Moore",
        &[4, 1, 2, 5, 8, 7, 6, 3, 0],
        &["rotate4", "rotate4reflect", "reflect_horizontal", "rotate8", "rotate8reflect"],
    ),
    ("hexagonal", HEXAGONAL, &["rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", &[4, 3, 5], &["reflect"]),
];

/// The other orders of the neighbours in which a transition also applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// This many even turns of the list, and perhaps of its mirror image.
    Turns { turns: usize, mirrored: bool },
    /// Any order.
    Permute,
}

/// No other order.
impl Default for Symmetry {
    fn default() -> Self {
        Self::Turns { turns: 1, mirrored: false }
    }
}

/// One field of a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Any state of this set, which is an index into [`TransitionTable::sets`].
    OneOf(u32),
    /// The value of this variable, which is an index into [`Transition::bound`].
    Bound(u8),
}

impl Field {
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
    pub line: usize,
    pub inputs: Vec<Field>,
    /// A bound variable, or a set of one state.
    pub output: Field,
    /// The set of each variable that occurs more than once. Values are tried in the set's order,
    /// and the first variable varies fastest.
    pub bound: Vec<u32>,
}

/// A rule as a list of transitions. The first that matches gives a cell's new state. If none does,
/// the cell is unchanged.
#[derive(Clone, Debug, Default)]
pub struct TransitionTable {
    pub states: usize,
    /// The centre and then the neighbours, as indices into the 3x3 block in reading order.
    pub inputs: &'static [usize],
    /// As in Golly, a table that gives several has the last for all its transitions.
    pub symmetry: Symmetry,
    /// Sets of states: each state alone, and then the variables'.
    pub sets: Vec<Vec<u8>>,
    pub transitions: Vec<Transition>,
}

impl TransitionTable {
    pub(super) fn parse(section: Section) -> Result<Self, LineError> {
        let mut parser = Parser::default();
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
struct Parser<'a> {
    table: TransitionTable,
    /// The symmetries that the neighbourhood allows.
    allowed: &'static [&'static str],
    symmetry: Option<Symmetry>,
    variables: HashMap<&'a str, u32>,
}

impl<'a> Parser<'a> {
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
        // With up to ten states, a transition may be a string of digits with no commas.
        if let Some(&digits) = words.first()
            && (self.table.states <= 10 && digits.len() > 3)
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            words = (0..digits.len().min(fields)).map(|at| &digits[at..=at]).collect();
        }
        if words.len() < fields {
            return Err(format!("a transition needs {fields} fields, not {}", words.len()));
        }
        self.read_transition(line, &words)
    }

    /// Checks that the three headers have been read, and returns the last symmetry.
    fn headers(&self) -> Parsed<Symmetry> {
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
                let known =
                    NEIGHBOURHOODS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(value));
                let names = NEIGHBOURHOODS.map(|(name, ..)| name).join(", ");
                let shown = format::quoted(value);
                let (_, inputs, allowed) =
                    *known.ok_or(format!("the neighborhood is one of {names}, not {shown}"))?;
                table.inputs = inputs;
                self.allowed = allowed;
                self.symmetry = None;
            }
            _ => return Err(format!("{} is not a header of a table", format::quoted(key))),
        }
        Ok(())
    }

    fn parse_symmetry(&self, value: &str) -> Parsed<Symmetry> {
        let turns = |turns, mirrored| Ok(Symmetry::Turns { turns, mirrored });
        match value.to_ascii_lowercase().as_str() {
            _ if self.allowed.is_empty() => {
                Err("neighborhood: must come before symmetries:".into())
            }
            "none" => Ok(Symmetry::default()),
            "permute" => Ok(Symmetry::Permute),
            name if !self.allowed.contains(&name) => Err(format!(
                "this neighborhood's symmetries are none, permute, {}; not {}",
                self.allowed.join(", "),
                format::quoted(value)
            )),
            "reflect" => turns(2, false),
            name => {
                let digit = name.chars().find_map(|c| c.to_digit(10));
                turns(digit.unwrap_or(1) as usize, name.contains("reflect"))
            }
        }
    }

    fn read_variable(&mut self, name: &'a str, words: impl Iterator<Item = &'a str>) -> Parsed<()> {
        let (mut states, mut is_member) = (Vec::new(), [false; 256]);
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
        let recurs = |name: &&str| words.iter().filter(|&word| word == name).count() > 1;
        let variables = words.iter().copied().filter(|word| self.variables.contains_key(word));
        let mut names: Vec<&str> = variables.filter(recurs).collect();
        names.sort_unstable();
        names.dedup();

        let field = |word: &&str| match names.binary_search(word) {
            Ok(index) => Ok(Field::Bound(index as u8)),
            Err(_) => self.set(word).map(Field::OneOf),
        };
        let (last, inputs) = words.split_last().expect("a transition has fields");
        let inputs = inputs.iter().map(field).collect::<Parsed<_>>()?;
        let output = field(last)?;
        if matches!(output, Field::OneOf(set) if self.table.sets[set as usize].len() > 1) {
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
