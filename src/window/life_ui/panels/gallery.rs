//! What a gallery holds: the objects of a world's census, or those that a search has found.

use std::collections::HashMap;

use super::gallery_search::GallerySearch;
use super::object_card::ObjectPicture;
use crate::Count;
use crate::analysis::{self, Census, Cycle};
use crate::grid::BigPoint;
use crate::lab::search::{BackgroundSearch, ObjectTally, Occurrences};
use crate::pattern::apgcode::growth_period;
use crate::rule::Rule;
use crate::util::format;
use crate::window::worker::SessionState;

/// A class of objects that the gallery can be narrowed to.
#[derive(Clone, Copy, PartialEq)]
pub struct ObjectFilter {
    pub label: &'static str,
    /// How the apgcodes of the class begin.
    prefix: &'static str,
}

/// The first lets everything through. A search lists its objects in the order of the others.
pub const FILTERS: [ObjectFilter; 4] = [
    ObjectFilter { label: "All", prefix: "x" },
    ObjectFilter { label: "Ships", prefix: "xq" },
    ObjectFilter { label: "Oscillators", prefix: "xp" },
    ObjectFilter { label: "Still", prefix: "xs" },
];

impl ObjectFilter {
    pub fn admits(self, kind: &ObjectKind) -> bool {
        kind.apgcode.starts_with(self.prefix)
    }
}

pub struct ObjectKind {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    pub location: ObjectLocation,
}

/// Where objects of a kind can be seen.
pub enum ObjectLocation {
    /// In the world that was counted. Each click goes to the next of these, and `visits` counts the clicks.
    InTheWorld { middles: Vec<BigPoint>, visits: usize },
    /// In the ash of the soup of this name, which is the first that left one.
    InASoup(String),
}

/// Where a gallery's objects come from.
pub enum GallerySource {
    /// A census of the world as it was at this generation, after so many edits.
    Census { generation: Count, edit_count: u64 },
    /// A search, of whose soups so many had been run when the objects were last listed.
    Search { search: Box<GallerySearch>, listed_soups: u64 },
}

pub struct Gallery {
    pub rule: Rule,
    pub source: GallerySource,
    /// A sentence about all that has been found.
    pub summary: String,
    pub kinds: Vec<ObjectKind>,
    pub filter: ObjectFilter,
    /// Whether a click puts the object under the pointer, and does not go to it.
    pub stamps: bool,
    /// By apgcode, made when first shown. `None` if a code cannot be drawn.
    pictures: HashMap<String, Option<ObjectPicture>>,
}

impl Gallery {
    /// The most places of each kind of object that a census keeps.
    pub const MAX_PLACES: usize = 1000;

    fn empty(rule: Rule, source: GallerySource) -> Self {
        Self {
            rule,
            source,
            summary: String::new(),
            kinds: Vec::new(),
            filter: FILTERS[0],
            stamps: false,
            pictures: HashMap::new(),
        }
    }

    pub fn of_census(census: Census, rule: Rule, generation: Count, edit_count: u64) -> Self {
        let summary = format!("Generation {} has {}.", generation.short(), census.summary());
        let kinds = census.objects.into_iter().map(|object| ObjectKind {
            apgcode: object.apgcode,
            name: object.name,
            count: object.count,
            location: ObjectLocation::InTheWorld { middles: object.places, visits: 0 },
        });
        let source = GallerySource::Census { generation, edit_count };
        Self { summary, kinds: kinds.collect(), ..Self::empty(rule, source) }
    }

    pub fn of_search(search: GallerySearch) -> Self {
        let rule = search.background.search.rule();
        Self::empty(rule, GallerySource::Search { search: search.into(), listed_soups: 0 })
    }

    pub fn search(&self) -> Option<&BackgroundSearch> {
        match &self.source {
            GallerySource::Search { search, .. } => Some(&search.background),
            GallerySource::Census { .. } => None,
        }
    }

    pub fn search_mut(&mut self) -> Option<&mut GallerySearch> {
        match &mut self.source {
            GallerySource::Search { search, .. } => Some(search),
            GallerySource::Census { .. } => None,
        }
    }

    /// Whether this is a census of a world that has been stepped or edited since.
    pub fn is_out_of_date(&self, state: &SessionState) -> bool {
        match &self.source {
            GallerySource::Census { generation, edit_count } => {
                *generation != state.generation || *edit_count != state.edit_count
            }
            GallerySource::Search { .. } => false,
        }
    }

    /// Takes in what a search has found. The list of kinds changes only if `may_reorder`.
    pub fn update(&mut self, may_reorder: bool) {
        let GallerySource::Search { search, listed_soups } = &mut self.source else { return };
        let search = &search.background;
        let findings = search.findings();

        let soups = format::counted(findings.soups, "soup");
        let set_aside = format::grouped(findings.set_aside());
        self.summary = if findings.is_explosive() {
            format!("The rule is explosive: {set_aside} of {soups} did not settle.")
        } else {
            let kinds = format::counted(drawable(&findings.objects).count() as u64, "kind");
            let mut summary = format!("{soups} left {kinds} of object");
            if findings.growing.count > 0 {
                summary += &format!("; {} grew", format::grouped(findings.growing.count));
            }
            if findings.set_aside() > 0 {
                summary += &format!("; {set_aside} did not settle");
            }
            summary + "."
        };

        if !may_reorder || *listed_soups == findings.soups {
            return;
        }
        *listed_soups = findings.soups;
        let mut with_escaped = findings.objects.clone();
        with_escaped.add(&findings.escaped);
        let kinds = drawable(&with_escaped).map(|(apgcode, found)| ObjectKind {
            apgcode: apgcode.clone(),
            name: analysis::name(self.rule, apgcode),
            count: found.count,
            location: ObjectLocation::InASoup(search.search.settings.pattern_name(found.soups[0])),
        });
        self.kinds = kinds.collect();
        // Within each class, the rarest come first.
        let class_of = |kind: &ObjectKind| FILTERS.iter().rposition(|filter| filter.admits(kind));
        self.kinds.sort_by_key(|kind| (class_of(kind), kind.count));
    }

    /// The kind at this index, with its picture. `None` if it cannot be drawn.
    pub fn kind(&mut self, index: usize) -> Option<(&mut ObjectKind, &ObjectPicture)> {
        let kind = &mut self.kinds[index];
        let picture = self.pictures.entry(kind.apgcode.clone()).or_insert_with_key(|apgcode| {
            Cycle::of_apgcode(self.rule, apgcode).ok().map(ObjectPicture::new)
        });
        Some((kind, picture.as_ref()?))
    }
}

/// The kinds that have pictures. What grows has a code with no cells, and so has none.
fn drawable(tally: &ObjectTally) -> impl Iterator<Item = (&String, &Occurrences)> {
    tally.by_apgcode().iter().filter(|(code, _)| growth_period(code).is_none())
}
