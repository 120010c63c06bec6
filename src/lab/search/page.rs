//! A search's findings as one HTML page, which has no script and loads nothing.

use std::path::Path;

use askama::Template;

use super::SearchReport;
use super::report::{Find, GROWING};
use crate::Result;
use crate::analysis::{Cycle, Frames};
use crate::grid::{Point, Rect};
use crate::util::{files, format};

/// The most objects that are drawn in a section.
const MAX_CARDS: usize = 500;
/// A picture is at least so many cells across.
const LEAST_SIDE: i64 = 12;

#[derive(Template)]
#[template(path = "search.html")]
struct Page<'a> {
    report: &'a SearchReport,
    /// A heading, how many kinds there are, and their cards.
    sections: Vec<(&'static str, usize, Vec<Card<'a>>)>,
}

struct Card<'a> {
    find: &'a Find,
    /// What grows has none.
    animation: Option<Animation>,
}

impl<'a> Card<'a> {
    fn new(find: &'a Find) -> Self {
        Self { find, animation: find.cycle.as_ref().map(Animation::new) }
    }
}

struct Animation {
    view: Rect,
    seconds: f32,
    /// For the dying cells and for the live ones, a class and a path for each phase.
    layers: Vec<(&'static str, Vec<String>)>,
}

impl Animation {
    fn new(cycle: &Cycle) -> Self {
        let frames = cycle.frames();
        let (seconds, Frames { bounds, phases }) = (frames.seconds(), frames);
        let side = (bounds.width.max(bounds.height) + 2).max(LEAST_SIDE);
        let corner = Point {
            x: bounds.left - (side - bounds.width) / 2,
            y: bounds.top - (side - bounds.height) / 2,
        };
        let paths = |is_alive: bool| {
            let path = |cells: &Vec<(Point, u8)>| {
                let cells = cells.iter().filter(|(_, state)| (*state == 1) == is_alive);
                String::from_iter(
                    ["M0 0".into()]
                        .into_iter()
                        .chain(cells.map(|(at, _)| format!("M{} {}h0", at.x, at.y))),
                )
            };
            phases.iter().map(path).collect()
        };
        let has_dying = phases.iter().flatten().any(|&(_, state)| state > 1);
        let layers =
            has_dying.then(|| ("dying", paths(false))).into_iter().chain([("alive", paths(true))]);
        Self { view: Rect::new(corner, side, side), seconds, layers: layers.collect() }
    }
}

impl SearchReport {
    pub fn save_page(&self, path: &Path) -> Result<()> {
        let sorts =
            [("Spaceships", "xq"), ("Oscillators", "xp"), (GROWING, "yl"), ("Still lifes", "xs")];
        let sections = sorts.map(|(heading, prefix)| {
            let cards = self.rarest(prefix).take(MAX_CARDS).map(Card::new);
            (heading, self.rarest(prefix).count(), cards.collect())
        });
        let page = Page {
            report: self,
            sections: sections.into_iter().filter(|section| section.1 > 0).collect(),
        };
        files::replace(path, |out| Ok(page.write_into(out)?))
    }
}
