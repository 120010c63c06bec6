//! Finds whether a small pattern repeats, how, and under what apgcode.

use crate::Result;
use crate::engine::reference::Reference;
use crate::error::refuse;
use crate::grid::{Cell, Cells, Point, Rect};
use crate::pattern::apgcode;
use crate::rule::Rule;

/// A pattern that comes back to its own shape.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// How far it has moved by then.
    pub travel: Point,
    /// Its live cells in each generation of one period.
    phases: Vec<Vec<Point>>,
    is_isotropic: bool,
}

impl Cycle {
    /// The widest and tallest that a pattern may be or grow, and the longest period that is sought.
    pub const MAX_SIDE: i64 = 256;
    pub const MAX_PERIOD: usize = 2048;

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    /// The canonical apgcode: the shortest over phases and orientations, then the first in order.
    /// Under a rule that tells directions apart, the pattern is left as it lies.
    pub fn apgcode(&self) -> String {
        let turned = |phase: &Vec<Point>, way: u8| -> Vec<Point> {
            let turn = |&Point { x, y }: &Point| {
                let (x, y) = if way & 4 == 0 { (x, y) } else { (y, x) };
                Point { x: if way & 1 == 0 { x } else { -x }, y: if way & 2 == 0 { y } else { -y } }
            };
            phase.iter().map(turn).collect()
        };
        let ways = if self.is_isotropic { 8 } else { 1 };
        let codes = self
            .phases
            .iter()
            .flat_map(|phase| (0..ways).map(|way| apgcode::encode(&turned(phase, way))));
        let code = codes.min_by_key(|code| (code.len(), code.clone())).unwrap_or_default();
        match self.period() {
            period if self.travel != Point::default() => format!("xq{period}_{code}"),
            1 => format!("xs{}_{code}", self.phases[0].len()),
            period => format!("xp{period}_{code}"),
        }
    }
}

/// How these cells repeat on the open plane, if they do within the limits of [`Cycle`].
pub fn cycle(cells: &Cells, rule: Rule) -> Result<Option<Cycle>> {
    if rule.births_on_zero() || rule.planes() > 1 {
        refuse!(
            "a pattern is identified only under a two-state rule without birth on zero or ages"
        );
    }
    let first: Vec<Point> = cells.alive().collect();
    let mut phases = vec![first.clone()];
    while phases.len() <= Cycle::MAX_PERIOD {
        let Some(next) = step(&phases[phases.len() - 1], rule)? else { break };
        let moved = |(a, b): (&Point, &Point)| Point { x: b.x - a.x, y: b.y - a.y };
        let travel = first.iter().zip(&next).next().map(moved).unwrap_or_default();
        if first.len() == next.len() && first.iter().zip(&next).all(|pair| moved(pair) == travel) {
            return Ok(Some(Cycle { travel, phases, is_isotropic: rule.is_isotropic() }));
        }
        phases.push(next);
    }
    Ok(None)
}

/// The next generation's live cells in reading order, unless the pattern is too large.
fn step(alive: &[Point], rule: Rule) -> Result<Option<Vec<Point>>> {
    let bounds = alive.iter().fold(None, |bounds, &at| Some(Rect::new(at, 1, 1).including(bounds)));
    let Some(bounds) = bounds else { return Ok(Some(Vec::new())) };
    if bounds.width.max(bounds.height) > Cycle::MAX_SIDE {
        return Ok(None);
    }
    let room = bounds.grown(1);
    let mut cells = Cells::new(room, 1);
    alive.iter().for_each(|&at| cells.set(at, Cell::ALIVE));
    Ok(Some(Reference::future(&cells, rule, 1)?.alive().collect()))
}
