//! What the gallery holds: the objects of a world's census, or those that a search has found.

use std::collections::HashMap;

use super::object_card::ObjectPicture;
use crate::Count;
use crate::analysis::{self, Census, Cycle};
use crate::grid::BigPoint;
use crate::lab::search::BackgroundSearch;
use crate::pattern::apgcode::growth_period;
use crate::rule::Rule;
use crate::util::format;

/// The most places of one kind that a census keeps.
pub const MAX_PLACES: usize = 1000;
/// What the gallery can be narrowed to, and how the apgcodes of each begin.
pub const FILTERS: [(&str, &str); 4] =
    [("All", "x"), ("Ships", "xq"), ("Oscillators", "xp"), ("Still", "xs")];

pub struct ObjectKind {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    pub location: Location,
}

pub enum Location {
    /// Their middles, and how many clicks have gone to one.
    Places { middles: Vec<BigPoint>, visits: usize },
    /// The name of the first soup that left one.
    Soup(String),
}

pub struct Gallery {
    pub rule: Rule,
    pub search: Option<BackgroundSearch>,
    /// A census's generation, and the count of edits then.
    pub counted_at: Option<(Count, u64)>,
    pub summary: String,
    pub kinds: Vec<ObjectKind>,
    /// One of [`FILTERS`].
    pub prefix: &'static str,
    /// Whether a click stamps the object.
    pub stamps: bool,
    /// The soups that `kinds` are from.
    listed_soups: u64,
    pictures: HashMap<String, Option<ObjectPicture>>,
}

impl Gallery {
    fn new(rule: Rule) -> Self {
        Self {
            rule,
            search: None,
            counted_at: None,
            summary: String::new(),
            kinds: Vec::new(),
            prefix: FILTERS[0].1,
            stamps: false,
            listed_soups: 0,
            pictures: HashMap::new(),
        }
    }

    pub fn of_census(census: Census, rule: Rule, generation: Count, edit_count: u64) -> Self {
        let summary = format!("Generation {} has {}.", generation.short(), census.summary());
        let kinds = census.objects.into_iter().map(|object| ObjectKind {
            apgcode: object.apgcode,
            name: object.name,
            count: object.count,
            location: Location::Places { middles: object.places, visits: 0 },
        });
        Self {
            summary,
            counted_at: Some((generation, edit_count)),
            kinds: kinds.collect(),
            ..Self::new(rule)
        }
    }

    pub fn of_search(search: BackgroundSearch) -> Self {
        let rule = search.search.rule();
        Self { search: Some(search), ..Self::new(rule) }
    }

    /// Takes in what the search has found. The kinds change only if `may_reorder`.
    pub fn update(&mut self, may_reorder: bool) {
        let Some(background) = &self.search else { return };
        let findings = background.findings();
        // What grows has a code with no cells, and so no picture.
        let objects = || findings.objects.iter().filter(|(code, _)| growth_period(code).is_none());
        let soups = format::counted(findings.soups, "soup");
        let set_aside = format::grouped(findings.set_aside());
        self.summary = if findings.is_explosive() {
            format!("The rule is explosive: {set_aside} of {soups} did not settle.")
        } else {
            let kinds = format::counted(objects().count() as u64, "kind");
            let mut summary = format!("{soups} left {kinds} of object");
            if findings.growing.count > 0 {
                summary += &format!("; {} grew", format::grouped(findings.growing.count));
            }
            if findings.set_aside() > 0 {
                summary += &format!("; {set_aside} did not settle");
            }
            summary + "."
        };
        if may_reorder
            && std::mem::replace(&mut self.listed_soups, findings.soups) != findings.soups
        {
            let kinds = objects().map(|(apgcode, sightings)| ObjectKind {
                apgcode: apgcode.clone(),
                name: analysis::name(self.rule, apgcode),
                count: sightings.count,
                location: Location::Soup(background.search.pattern_name(sightings.soups[0])),
            });
            self.kinds = kinds.collect();
            let place = |kind: &ObjectKind| {
                FILTERS.iter().rposition(|(_, prefix)| kind.apgcode.starts_with(prefix))
            };
            self.kinds.sort_by_key(|kind| (place(kind), kind.count));
        }
    }

    /// One of its kinds, with its picture.
    pub fn kind(&mut self, index: usize) -> Option<(&mut ObjectKind, &ObjectPicture)> {
        let kind = &mut self.kinds[index];
        let picture = self.pictures.entry(kind.apgcode.clone()).or_insert_with_key(|apgcode| {
            Cycle::of_apgcode(self.rule, apgcode).ok().map(ObjectPicture::new)
        });
        Some((kind, picture.as_ref()?))
    }
}
