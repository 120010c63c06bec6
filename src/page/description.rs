//! The facts about a board that the page shows, and that do not change as it runs.

use num_traits::ToPrimitive;
use serde::Serialize;

use super::board::Board;
use crate::Result;
use crate::engine::WorldSpec;
use crate::grid::{BigRect, Edges, Space};
use crate::rule::Rule;
use crate::simulation::Simulation;
use crate::util::format;
use crate::view::palette::{Colour, Palette};
use crate::view::picture::Ages;

/// The most lines of a pattern's comments that the page shows.
const MAX_COMMENTS: usize = 20;

const RLE_HAS_NO_AGES: &str =
    "RLE leaves out the maximum age and the cells' ages; .tlife keeps them.";

/// Left, top, width and height, as JavaScript numbers.
pub type ScriptRect = [f64; 4];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    /// The ID in the board's version.
    id: u32,
    /// `None` in an unbounded world.
    grid: Option<ScriptRect>,
    /// The bounding box of the cells when the description was made, for the first view.
    bounds: Option<ScriptRect>,
    /// One line with the size, the edges, the rule, and any maximum age and seed.
    pub facts: String,
    pub name: Option<String>,
    pub comments: Vec<String>,
    /// What had to be assumed in making the board.
    pub notes: Vec<String>,
    /// What an RLE of the board leaves out.
    pub download_note: Option<&'static str>,
    /// The size of the world that the host offers, if this board differs from that world.
    #[serde(rename = "given")]
    pub offered_size: Option<String>,
    /// The colour of each shade in a frame.
    colours: Vec<Colour>,
    /// The names of the states that can be drawn, from state 1 up.
    states: Vec<String>,
    /// `None` under a rule that has colours of its own.
    ages: Option<AgeLegend>,
    #[serde(rename = "hasHistory")]
    allows_undo: bool,
    /// The name of the engine that steps it.
    engine: &'static str,
    /// Whether it is a grid whose cells are on a GPU.
    is_on_gpu: bool,
}

impl Description {
    pub fn of(board: &mut Board, offered_world: Option<WorldSpec>) -> Result<Self> {
        let bounds = board.bounds()?;
        let life = board.simulation();
        let world = life.world();
        let rule = life.rule();
        let other_world = offered_world.filter(|&offered| offered != world);
        Ok(Self {
            id: board.version.id,
            grid: world.grid().map(|grid| rect_for_script(&grid.size.rect().into())),
            bounds: bounds.as_ref().map(rect_for_script),
            facts: facts(life),
            name: life.start().header.metadata.name.as_deref().map(format::printable),
            comments: comments(life),
            notes: life.notes().iter().map(|line| format::printable(line)).collect(),
            download_note: rule.max_age().map(|_| RLE_HAS_NO_AGES),
            offered_size: other_world.map(|offered| offered.space.size_label()),
            colours: Palette::DARK.for_rule(rule).table(),
            states: (1..rule.states()).map(|state| rule.state_label(state as u8)).collect(),
            ages: AgeLegend::of(rule),
            allows_undo: board.allows_undo(),
            engine: life.backend().name(),
            is_on_gpu: !world.is_unbounded() && life.backend().gpu().is_some(),
        })
    }
}

fn facts(life: &Simulation) -> String {
    let space = life.world().space;
    let size_and_edges = match space {
        Space::Grid(grid) if grid.edges == Edges::Dead => format!("{}, dead edges", grid.size),
        Space::Grid(_) => space.to_string(),
        Space::Strip(_) | Space::Plane => format!("unbounded {space}"),
    };
    let mut facts = vec![size_and_edges, life.rule().to_string()];
    facts.extend(life.rule().max_age().map(|age| format!("maximum age {age}")));
    facts.extend(life.seed().map(|seed| format!("seed {seed}")));
    facts.join(" · ")
}

/// A pattern's author and comments. None are shown for a soup.
fn comments(life: &Simulation) -> Vec<String> {
    if life.seed().is_some() {
        return Vec::new();
    }
    let metadata = &life.start().header.metadata;
    let lines = metadata.author.iter().chain(&metadata.comments);
    lines.take(MAX_COMMENTS).map(|line| format::printable(line)).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AgeLegend {
    /// The ages at the start, the middle and the end of the ramp of colours.
    labels: [String; 3],
    /// Whether the rule counts ages, so that they always show.
    is_fixed: bool,
}

impl AgeLegend {
    fn of(rule: Rule) -> Option<Self> {
        if rule.legend().is_some() {
            return None;
        }
        let labels = match rule.max_age() {
            Some(oldest) => [1, oldest.get().div_ceil(2), oldest.get()].map(|age| age.to_string()),
            // The ramp of recorded ages is logarithmic, so its middle is at the square root.
            None => ["1".into(), Ages::OLDEST.isqrt().to_string(), format!("{}+", Ages::OLDEST)],
        };
        Some(Self { labels, is_fixed: rule.max_age().is_some() })
    }
}

pub fn rect_for_script(rect: &BigRect) -> ScriptRect {
    let [width, height] = rect.sides();
    let numbers = [&rect.corner.x, &rect.corner.y, &width, &height];
    numbers.map(|number| number.to_f64().unwrap_or(f64::MAX))
}
