//! How many objects there are of each kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::object::Object;
use crate::grid::BigPoint;

/// One kind of object, in any phase and orientation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObjectCount {
    /// Its canonical code, which [`Setup::pattern`](crate::Setup::pattern) opens.
    pub apgcode: String,
    /// The name of a common object of Conway's rule.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// The middles of the first few.
    #[serde(skip)]
    pub(crate) places: Vec<BigPoint>,
}

#[derive(Default)]
pub struct ObjectCounts {
    /// No count is 0.
    by_apgcode: BTreeMap<String, ObjectCount>,
}

impl ObjectCounts {
    pub fn of(objects: &[Object]) -> Self {
        let mut counts = Self::default();
        for object in objects {
            counts.add_one(object, None);
        }
        counts
    }

    /// Counts one more object, and keeps its place if that is given.
    pub fn add_one(&mut self, object: &Object, place: Option<BigPoint>) {
        self.add(ObjectCount {
            apgcode: object.shape.apgcode.clone(),
            name: object.shape.name,
            count: 1,
            places: Vec::from_iter(place),
        });
    }

    pub fn add(&mut self, more: ObjectCount) {
        if let Some(own) = self.by_apgcode.get_mut(&more.apgcode) {
            own.count += more.count;
            own.places.extend(more.places);
        } else {
            self.by_apgcode.insert(more.apgcode.clone(), more);
        }
    }

    /// These counts less `other`'s. `None` if `other` has more of any kind.
    pub fn without(mut self, other: &Self) -> Option<Self> {
        for (apgcode, taken) in &other.by_apgcode {
            let own = self.by_apgcode.get_mut(apgcode)?;
            own.count = own.count.checked_sub(taken.count)?;
        }
        self.by_apgcode.retain(|_, object| object.count > 0);
        Some(self)
    }

    pub fn total(&self) -> u64 {
        self.by_apgcode.values().map(|object| object.count).sum()
    }

    /// The commonest first. Kinds that are as common are in the order of their apgcodes.
    pub fn into_list(self) -> Vec<ObjectCount> {
        let mut objects = Vec::from_iter(self.by_apgcode.into_values());
        objects.sort_by_key(|object| Reverse(object.count));
        objects
    }
}
