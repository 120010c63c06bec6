//! Rules that people call by name.

use crate::util::format;

/// Names and spellings. A rule's other names follow its usual one.
pub const NAMED: [(&str, &str); 48] = [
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
    ("DotLife", "B3/S023"),
    ("EightLife", "B3/S238"),
    ("Flock", "B3/S12"),
    ("Grounded Life", "B35/S23"),
    ("HoneyLife", "B38/S238"),
    ("LowDeath", "B368/S238"),
    ("LowLife", "B3/S13"),
    ("Vote", "B5678/S45678"),
    ("LeapLife", "B2n3/S23-q"),
    ("Salad", "B2i34c/S2-i3"),
    ("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
    ("Conway++", "B3/S234c"),
    ("Conway--", "B3/S2-ei3"),
    ("Conway+-1", "B3/S23-inqy4aikqtwz"),
    ("Conway+-2", "B3/S2-ak34aikqtwz5inqy"),
    ("Brian's Brain", "/2/3"),
    ("Fireworks", "2/13/21"),
    ("Frogs", "12/34/3"),
    ("Star Wars", "345/2/4"),
    ("Bosco's Rule", "R5,C2,M1,S34..58,B34..45,NM"),
    ("Bosco", "R5,C2,M1,S34..58,B34..45,NM"),
    ("Waffle", "R7,C2,M1,S100..200,B75..170,NM"),
    ("StateInvestigator", "LifeInvestigator"),
];

/// The name and the text of each rule file that the program carries.
pub const BUILT_IN: [(&str, &str); 4] = [
    ("WireWorld", include_str!("../../rules/WireWorld.rule")),
    ("LangtonsAnt", include_str!("../../rules/LangtonsAnt.rule")),
    ("Cyclic", include_str!("../../rules/Cyclic.rule")),
    ("Sandpile", include_str!("../../rules/Sandpile.rule")),
];

/// The spelling of the rule of this name.
pub fn spelling(name: &str) -> Option<&'static str> {
    let name = key(name);
    NAMED.iter().find(|(known, _)| key(known) == name).map(|&(_, spelling)| spelling)
}

/// The rule file of this name that the program carries: its name as the program spells it, and its
/// text.
pub fn built_in_file(name: &str) -> Option<(&'static str, &'static str)> {
    BUILT_IN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

/// What tells a name from others: the signs before it, its letters and digits, and the signs after
/// it, as in `Conway++`. Case does not count, nor does the punctuation between its words or that of a
/// sentence around it.
fn key(name: &str) -> (&str, String, &str) {
    let name = name.trim_matches([' ', '"', '\'', '`', '.', ',', ';']);
    let is_a_sign = |c: char| !c.is_alphanumeric();
    let before = &name[..name.len() - name.trim_start_matches(is_a_sign).len()];
    let after = &name[name.trim_end_matches(is_a_sign).len()..];
    (before, format::key(name), after)
}

/// The known name that this one may be a typo of.
pub fn nearest(name: &str) -> Option<&'static str> {
    format::nearest(name, NAMED.iter().chain(&BUILT_IN).map(|&(known, _)| known))
}
