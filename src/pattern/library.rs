//! The built-in patterns. A test checks each one's [`PatternKind`].

use std::fmt;

use crate::util::format;

/// What a pattern is known to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternKind {
    StillLife,
    Oscillator {
        period: u64,
    },
    /// It moves `travel` cells along its faster and its slower axis in a period.
    Spaceship {
        period: u64,
        travel: [i64; 2],
    },
    Gun {
        period: u64,
    },
    /// Its front repeats, further on, and leaves a trail.
    Puffer {
        period: u64,
    },
    /// It settles, but for any gliders, or dies out, at this generation.
    Methuselah {
        lifespan: u64,
    },
    /// After a time it builds a trail that repeats with this period.
    Highway {
        period: u64,
    },
    /// It makes two copies of itself in a period.
    Replicator {
        period: u64,
    },
}

impl fmt::Display for PatternKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StillLife => write!(f, "still life"),
            Self::Oscillator { period } => write!(f, "oscillator, period {period}"),
            Self::Spaceship { period, .. } => write!(f, "spaceship, period {period}"),
            Self::Gun { period } => write!(f, "gun, period {period}"),
            Self::Puffer { period } => write!(f, "puffer, period {period}"),
            Self::Methuselah { lifespan } => write!(f, "methuselah, lasts {lifespan}"),
            Self::Highway { period } => write!(f, "highway, period {period}"),
            Self::Replicator { period } => write!(f, "replicator, period {period}"),
        }
    }
}

/// One built-in pattern.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub kind: PatternKind,
    pub rule: &'static str,
    /// Who found it and when, where that is known.
    pub discoverer: Option<&'static str>,
    pub description: &'static str,
    /// The body of an RLE file, without its `!`.
    cells: &'static str,
}

impl Entry {
    /// The pattern as an RLE file.
    pub fn text(&self) -> String {
        let Self { name, rule, description, cells, .. } = self;
        let author = self.discoverer.map(|who| format!("#O {who}\n")).unwrap_or_default();
        format!("#N {name}\n{author}#C {description}\nx = 0, y = 0, rule = {rule}\n{cells}!\n")
    }

    const fn by(self, discoverer: &'static str) -> Self {
        Self { discoverer: Some(discoverer), ..self }
    }

    const fn under(self, rule: &'static str) -> Self {
        Self { rule, ..self }
    }
}

/// The pattern of this name, whatever its case and punctuation.
pub fn find(name: &str) -> Option<&'static Entry> {
    let is_a_path = name.contains(std::path::is_separator) || name.contains('.');
    if is_a_path {
        return None;
    }
    let key = format::key(name);
    ENTRIES.iter().find(|entry| format::key(entry.name) == key)
}

/// The name that this one may be a typo of.
pub fn nearest(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or(name);
    format::nearest(stem, ENTRIES.iter().map(|entry| entry.name))
}

const fn entry(
    name: &'static str,
    kind: PatternKind,
    description: &'static str,
    cells: &'static str,
) -> Entry {
    Entry { name, kind, rule: "B3/S23", discoverer: None, description, cells }
}

const fn oscillator(period: u64) -> PatternKind {
    PatternKind::Oscillator { period }
}

const fn ship(period: u64, travel: [i64; 2]) -> PatternKind {
    PatternKind::Spaceship { period, travel }
}

const fn lasts(lifespan: u64) -> PatternKind {
    PatternKind::Methuselah { lifespan }
}

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    entry("block", PatternKind::StillLife, "The commonest thing that stays put.", "2o$2o"),
    entry("beehive", PatternKind::StillLife, "Six cells that soups often leave in fours.", "b2o$o2bo$b2o"),
    entry("loaf", PatternKind::StillLife, "The third commonest still life.", "b2o$o2bo$bobo$2bo"),
    entry("boat", PatternKind::StillLife, "The only still life of five cells.", "2o$obo$bo"),
    entry("tub", PatternKind::StillLife, "Four cells around an empty one.", "bo$obo$bo"),
    entry("pond", PatternKind::StillLife, "A ring that two gliders can make.", "b2o$o2bo$o2bo$b2o"),
    entry("eater", PatternKind::StillLife, "Swallows a glider and mends itself.", "2o$obo$2bo$2b2o"),

    entry("blinker", oscillator(2), "The smallest oscillator.", "3o").by("John Conway, 1969"),
    entry("toad", oscillator(2), "Two rows that swell and shrink.", "b3o$3o").by("Simon Norton, 1970"),
    entry("beacon", oscillator(2), "Two blocks whose inner corners flash.", "2o$o$3bo$2b2o").by("John Conway, 1970"),
    entry("clock", oscillator(2), "Six cells that seem to turn.", "2bo$obo$bobo$bo").by("Simon Norton, 1970"),
    entry("pulsar", oscillator(3), "Large, symmetric, and yet common in soups.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o")
        .by("John Conway, 1970"),
    entry("octagon", oscillator(5), "The first oscillator of period 5 to be found.",
        "3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o").by("Sol Goodman and Arthur Taber, 1971"),
    entry("figure-eight", oscillator(8), "Two squares that melt and form again.", "3o$3o$3o$3b3o$3b3o$3b3o")
        .by("Simon Norton, 1970"),
    entry("galaxy", oscillator(8), "Four bars that spin into a spiral.",
        "6ob2o$6ob2o$7b2o$2o5b2o$2o5b2o$2o5b2o$2o$2ob6o$2ob6o").by("Jan Kok, 1971"),
    entry("tumbler", oscillator(14), "Turns upside down every seven generations.",
        "bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o").by("George Collins, 1970"),
    entry("pentadecathlon", oscillator(15), "What a row of ten cells becomes.", "2bo4bo$2ob4ob2o$2bo4bo")
        .by("John Conway, 1970"),
    entry("queen-bee-shuttle", oscillator(30), "Goes to and fro, while two blocks clear up after it.",
        "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo").by("Bill Gosper, 1970"),
    entry("twin-bees-shuttle", oscillator(46), "Two B-heptominoes that fly side by side between blocks.",
        "17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o").by("Bill Gosper, 1971"),

    entry("glider", ship(4, [1, 1]), "The smallest spaceship, and Life's way to send a signal.", "bo$2bo$3o")
        .by("Richard Guy, 1969"),
    entry("lwss", ship(4, [2, 0]), "The lightweight spaceship.", "bo2bo$o$o3bo$4o").by("John Conway, 1970"),
    entry("mwss", ship(4, [2, 0]), "The middleweight spaceship.", "3bo$bo3bo$o$o4bo$5o").by("John Conway, 1970"),
    entry("hwss", ship(4, [2, 0]), "The heavyweight spaceship: any longer needs an escort.", "3b2o$bo4bo$o$o5bo$6o")
        .by("John Conway, 1970"),
    entry("loafer", ship(7, [1, 0]), "Pushes a loaf along at a cell every seven generations.",
        "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o").by("Josh Ball, 2013"),
    entry("weekender", ship(7, [2, 0]), "The first ship to move two cells in seven generations.",
        "bo12bo$bo12bo$obo10bobo$bo12bo$bo12bo$2bo3b4o3bo$6b4o$2b4o4b4o2$4bo6bo$5b2o2b2o").by("David Eppstein, 2000"),
    entry("copperhead", ship(10, [1, 0]), "Small and slow, and missed for 45 years.",
        "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o").by("zdr, 2016"),
    entry("schick-engine", ship(12, [6, 0]), "A flickering tail, towed by two lightweight ships.",
        "bo2bo$o$o3bo$4o9b2o$6b3o5b2o$6b2ob2o6b3o$6b3o5b2o$4o9b2o$o3bo$o$bo2bo").by("Paul Schick, 1972"),

    entry("gosper-gun", PatternKind::Gun { period: 30 }, "A glider gun, and the first pattern shown to grow for ever.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o")
        .by("Bill Gosper, 1970"),
    entry("simkin-gun", PatternKind::Gun { period: 120 }, "Fires gliders from a loop of little more than blocks.",
        "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo")
        .by("Michael Simkin, 2015"),

    entry("puffer-train", PatternKind::Puffer { period: 140 }, "Two ships escort an engine that leaves a wide, smoky wake.",
        "3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o").by("Bill Gosper, 1971"),
    entry("blinker-puffer", PatternKind::Puffer { period: 8 }, "Lays a neat row of blinkers.",
        "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o").by("Robert Wainwright, 1984"),
    entry("space-rake", PatternKind::Puffer { period: 20 }, "A glider gun that flies.",
        "11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$8b4o3b2ob2o$11bo4b2o4$\
         18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o"),

    entry("diehard", lasts(130), "Seven cells that struggle, then vanish.", "6bo$2o$bo3b3o"),
    entry("b-heptomino", lasts(148), "The engine inside many guns and puffers.", "ob2o$3o$bo"),
    entry("pi-heptomino", lasts(173), "A symmetric burst that appears in most soups.", "3o$obo$obo"),
    entry("thunderbird", lasts(243), "Two blinkers' worth of cells, too close together.", "3o2$bo$bo$bo"),
    entry("r-pentomino", lasts(1103), "Five cells, from which the first glider was seen to escape.", "b2o$2o$bo")
        .by("John Conway, 1969"),
    entry("acorn", lasts(5206), "Seven cells that grow to 633.", "bo$3bo$2o2b3o").by("Charles Corderman, 1971"),
    entry("rabbits", lasts(17331), "Nine cells that multiply to 1744.", "o3b3o$3o2bo$bo").by("Andrew Trevorrow, 1986"),

    entry("replicator", PatternKind::Replicator { period: 12 }, "Copies itself along a diagonal, in HighLife.",
        "2b3o$bo2bo$o3bo$o2bo$3o").by("Nathan Thompson, 1994").under("B36/S23"),
    entry("bomber", ship(48, [8, 8]), "A HighLife replicator, tamed by a blinker.",
        "3bo$2b2o$bobo$3o2$6b3o$5bobo$5b2o4b3o$5bo")
        .by("Nathan Thompson, 1994").under("B36/S23"),
    entry("moon", ship(1, [1, 0]), "Moves at the speed of light in Seeds, where no cell survives.", "o$bo$bo$o")
        .under("B2/S"),
    entry("brain-ship", ship(1, [1, 0]), "The commonest ship in Brian's Brain, pushed on by its dying tail.", "BA$BA")
        .under("/2/3"),
    entry("wireworld-clock", oscillator(6), "An electron goes round a loop, and sends one down the wire each time.",
        ".AC$B2.3CBA4CBA2C$.2C").under("WireWorld"),
    entry("langtons-ant", PatternKind::Highway { period: 104 }, "Wanders for about 10,000 steps, and then leaves in a straight line.", "B")
        .by("Christopher Langton, 1986").under("LangtonsAnt"),
    entry("sandpile", lasts(238), "A heap of sand, seven grains deep, that slides into a pattern.",
        "16G$16G$16G$16G$16G$16G$16G$16G$16G$16G$16G$16G$16G$16G$16G$16G").under("Sandpile"),
];
