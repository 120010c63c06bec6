//! Rules that people call by name.

use crate::util::format::{self, key};

/// Names and spellings. A rule's other names follow its usual one.
pub const NAMED: [(&str, &str); 27] = [
    ("Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Amoeba", "B357/S1358"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("Day & Night", "B3678/S34678"),
    ("Day and Night", "B3678/S34678"),
    ("Diamoeba", "B35678/S5678"),
    ("DryLife", "B37/S23"),
    ("Gnarl", "B1/S1"),
    ("HighLife", "B36/S23"),
    ("Life without Death", "B3/S012345678"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Morley", "B368/S245"),
    ("Move", "B368/S245"),
    ("Pedestrian Life", "B38/S23"),
    ("Replicator", "B1357/S1357"),
    ("Seeds", "B2/S"),
    ("Serviettes", "B234/S"),
    ("Just Friends", "B2-a/S12"),
    ("tlife", "B3/S2-i34q"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
];

/// The spelling of the rule of this name.
pub fn spelling(name: &str) -> Option<&'static str> {
    let name = key(name);
    NAMED.iter().find(|(known, _)| key(known) == name).map(|&(_, spelling)| spelling)
}

/// The known name that this one may be a typo of.
pub fn nearest(name: &str) -> Option<&'static str> {
    format::nearest(name, NAMED.iter().map(|&(known, _)| known))
}
