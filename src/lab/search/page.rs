//! The findings of one rule or of several, as one HTML page, which has no script and loads nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use askama::Template;

use super::report::{Find, FindCategory, SearchReport};
use super::scan_report::{SHOWN_SHIPS, ScanReport};
use crate::Result;
use crate::analysis::{Cycle, Frames};
use crate::grid::{Point, Rect};
use crate::util::threads::prelude::*;
use crate::util::{files, format};

/// The most objects that are drawn in a section.
const MAX_CARDS: usize = 500;
/// The most rules that an entry of the index links to.
const MAX_LINKS: usize = 8;
/// A picture is at least so many cells across.
const LEAST_SIDE: i64 = 12;

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    report: &'a SearchReport,
    sections: Vec<FindSection>,
}

#[derive(Template)]
#[template(path = "scan.html")]
struct ScanPage<'a> {
    report: &'a ScanReport,
    /// Each rule that has ships, with a section of them.
    rules: Vec<(&'a SearchReport, FindSection)>,
    /// The index, with the speed that the fewest rules have first.
    speeds: Vec<SpeedEntry>,
}

/// The rules that have a ship of one speed and period.
struct SpeedEntry {
    speed: String,
    period: u64,
    /// Indices into [`ScanPage::rules`].
    rules: BTreeSet<usize>,
}

impl SpeedEntry {
    fn all(reports: &[&SearchReport]) -> Vec<Self> {
        let mut rules_by_speed = BTreeMap::<_, BTreeSet<usize>>::new();
        for (index, report) in reports.iter().enumerate() {
            for Find { speed, period, .. } in report.ships() {
                rules_by_speed
                    .entry((period, speed.unwrap_or_default()))
                    .or_default()
                    .insert(index);
            }
        }
        let entry = |((period, speed), rules)| Self { speed, period, rules };
        let mut entries = Vec::from_iter(rules_by_speed.into_iter().map(entry));
        entries.sort_by_key(|entry| entry.rules.len());
        entries
    }
}

/// Some finds under one heading. Its template draws the cards, and the page writes the heading.
#[derive(Template)]
#[template(path = "cards.html")]
struct FindSection {
    heading: String,
    /// How many kinds were found. The first of them have cards.
    kinds: usize,
    cards: Vec<FindCard>,
}

struct FindCard {
    find: Find,
    /// `None` for what grows, whose code has no cells.
    animation: Option<SvgAnimation>,
}

/// An object's phases, as SVG paths that the browser shows in turn.
struct SvgAnimation {
    /// The square of cells that is shown.
    view: Rect,
    /// How long a period takes.
    seconds: f32,
    /// The dying cells, if there are any, and then the live ones.
    paths: Vec<AnimatedPath>,
}

struct AnimatedPath {
    /// The CSS class that colours it.
    class: &'static str,
    /// Its data in each phase.
    phases: Vec<String>,
}

impl FindSection {
    fn new<'a>(heading: &str, finds: impl Iterator<Item = &'a Find>, most_cards: usize) -> Self {
        let card = |&find: &&Find| FindCard {
            find: find.clone(),
            animation: find.cycle.as_ref().map(SvgAnimation::new),
        };
        let finds = Vec::from_iter(finds);
        let cards = finds.iter().take(most_cards).map(card).collect();
        Self { heading: heading.into(), kinds: finds.len(), cards }
    }
}

impl SvgAnimation {
    fn new(cycle: &Cycle) -> Self {
        let frames = cycle.frames();
        let mut paths = Vec::new();
        if frames.phases.iter().flatten().any(|&(_, state)| state > 1) {
            paths.push(AnimatedPath::new("dying", &frames, |state| state != 1));
        }
        paths.push(AnimatedPath::new("alive", &frames, |state| state == 1));
        Self { view: square_around(frames.bounds), seconds: frames.seconds(), paths }
    }
}

impl AnimatedPath {
    /// The path of the cells whose states it `draws`.
    fn new(class: &'static str, frames: &Frames, draws: impl Fn(u8) -> bool) -> Self {
        let data = |cells: &Vec<(Point, u8)>| {
            // The first move draws nothing, and keeps a phase with no cells from having empty data.
            let mut data = String::from("M0 0");
            for (at, _) in cells.iter().filter(|&&(_, state)| draws(state)) {
                // A line of no length is drawn as its square cap.
                data += &format!("M{} {}h0", at.x, at.y);
            }
            data
        };
        Self { class, phases: frames.phases.iter().map(data).collect() }
    }
}

/// A square that has some bounds in its middle, with at least a cell to spare on each side.
fn square_around(bounds: Rect) -> Rect {
    let side = (bounds.width.max(bounds.height) + 2).max(LEAST_SIDE);
    let corner = Point {
        x: bounds.left - (side - bounds.width) / 2,
        y: bounds.top - (side - bounds.height) / 2,
    };
    Rect::new(corner, side, side)
}

impl SearchReport {
    pub fn save_page(&self, path: &Path) -> Result<()> {
        let section = |category: FindCategory| {
            FindSection::new(category.heading, self.rarest(category), MAX_CARDS)
        };
        let escaped = self.escaped.iter().rev();
        let mut sections = vec![
            section(FindCategory::SPACESHIPS),
            FindSection::new("Escaped from soups that were set aside", escaped, MAX_CARDS),
            section(FindCategory::OSCILLATORS),
            section(FindCategory::GROWING),
            section(FindCategory::STILL_LIFES),
        ];
        sections.retain(|section| section.kinds > 0);
        let page = SearchPage { report: self, sections };
        files::replace(path, |out| Ok(page.write_into(out)?))
    }
}

impl ScanReport {
    pub fn save_page(&self, path: &Path) -> Result<()> {
        let reports = self.rules_with_ships();
        let speeds = SpeedEntry::all(&reports);
        let rules = reports.into_par_iter().map(|report| {
            let section = || FindSection::new(&report.rule, report.ships().iter(), SHOWN_SHIPS);
            (report, self.settings.effort.stepping(section))
        });
        let page = ScanPage { report: self, rules: rules.collect(), speeds };
        files::replace(path, |out| Ok(page.write_into(out)?))
    }
}
