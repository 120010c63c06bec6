//! The facts about a board that the page shows, and that do not change as it runs.

use num_traits::ToPrimitive;
use serde::Serialize;

use super::visit::Visit;
use crate::Result;
use crate::grid::{BigRect, Edges, Space};
use crate::util::format;
use crate::view::palette::{Colour, Palette};
use crate::view::picture::Ages;

/// The most comments that the page shows.
const MAX_COMMENTS: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    id: u32,
    /// `None` in an unbounded world.
    grid: Option<[f64; 4]>,
    bounds: Option<[f64; 4]>,
    /// The size, the edges, the rule, and any maximum age and seed.
    pub facts: String,
    pub name: Option<String>,
    pub comments: Vec<String>,
    /// What had to be assumed in making it.
    pub notes: Vec<String>,
    /// What an RLE of it leaves out.
    pub download_note: Option<&'static str>,
    /// The size of the server's own world, if this board differs from it.
    pub given: Option<String>,
    /// One for each shade.
    colours: Vec<Colour>,
    /// The names of the states that can be drawn.
    states: Vec<String>,
    /// `None` under a rule that has colours of its own.
    ages: Option<AgeLegend>,
    has_history: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AgeLegend {
    /// At the start, the middle and the end of the ramp of colours.
    labels: [String; 3],
    /// Whether the rule counts ages, so that they always show.
    is_fixed: bool,
}

impl Description {
    pub fn of(visit: &mut Visit) -> Result<Self> {
        let bounds = visit.board.population_and_bounds()?.1;
        let life = visit.board.simulation();
        let world = life.world();
        let rule = life.rule();
        let metadata = &life.start().header.metadata;
        let mut facts = vec![match world.space {
            Space::Grid(grid) if grid.edges == Edges::Dead => format!("{}, dead edges", grid.size),
            Space::Grid(_) => world.space.to_string(),
            Space::Strip(_) | Space::Plane => format!("unbounded {}", world.space),
        }];
        facts.push(rule.to_string());
        facts.extend(rule.max_age().map(|age| format!("maximum age {age}")));
        facts.extend(life.seed().map(|seed| format!("seed {seed}")));
        let comments =
            metadata.author.iter().chain(&metadata.comments).filter(|_| life.seed().is_none());
        let given =
            visit.site.given.as_ref().map(|given| given.world()).filter(|&given| given != world);
        let labels = match rule.max_age().map(|age| u32::from(age.get())) {
            Some(oldest) => [1, oldest.div_ceil(2), oldest].map(|age| age.to_string()),
            None => ["1".into(), Ages::OLDEST.isqrt().to_string(), format!("{}+", Ages::OLDEST)],
        };
        Ok(Self {
            id: visit.board.version.board,
            grid: world.grid().map(|grid| rect_for_script(&grid.size.rect().into())),
            bounds: bounds.as_ref().map(rect_for_script),
            facts: facts.join(" · "),
            name: metadata.name.as_deref().map(format::printable),
            comments: comments.take(MAX_COMMENTS).map(|line| format::printable(line)).collect(),
            notes: life.notes().iter().map(|line| format::printable(line)).collect(),
            download_note: rule
                .max_age()
                .map(|_| "RLE leaves out the maximum age and the cells' ages; .tlife keeps them."),
            given: given.map(|given| given.space.size_label()),
            colours: Palette::DARK.for_rule(rule).table(),
            states: (1..rule.states()).map(|state| rule.state_label(state as u8)).collect(),
            ages: rule
                .legend()
                .is_none()
                .then(|| AgeLegend { labels, is_fixed: rule.max_age().is_some() }),
            has_history: visit.board.has_history(),
        })
    }
}

/// Left, top, width and height, as JavaScript numbers.
pub fn rect_for_script(rect: &BigRect) -> [f64; 4] {
    let [width, height] = rect.sides();
    [&rect.corner.x, &rect.corner.y, &width, &height].map(|side| side.to_f64().unwrap_or(f64::MAX))
}
