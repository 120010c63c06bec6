//! The menu's questions, and their wording.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// Whether to continue the autosave of this index.
    Continue(usize),
    Size,
    Occupancy,
    Mode,
    Steps,
    More,
    Pattern,
    Rule,
    Edges,
    MaxAge,
    Seed,
}

pub struct QuestionText {
    pub asked: &'static str,
    /// The answer that Enter alone gives.
    pub default: &'static str,
    pub help: &'static str,
}

impl Question {
    pub fn text(self) -> QuestionText {
        match self {
            Self::Continue(0) => {
                QuestionText { asked: "Continue the last world?", default: "yes", help: "" }
            }
            Self::Continue(_) => {
                QuestionText { asked: "Continue this one?", default: "yes", help: "" }
            }
            Self::Size => QuestionText {
                asked: "Size N",
                default: "20",
                help: "N for a board of N by N cells, or a width and height such as 80x40.",
            },
            Self::Occupancy => QuestionText {
                asked: "Initial occupancy rate",
                default: "30%",
                help: "Each cell's chance to start alive, as 30, 30% or 0.3. Or a count: 50 cells.",
            },
            Self::Mode => QuestionText {
                asked: "How shall it run?",
                default: "3",
                help: "1  step by step     2  a given number of steps     3  freely",
            },
            Self::Steps => QuestionText {
                asked: "How many steps?",
                default: "100",
                help: "It pauses after these, and can go on from there.",
            },
            Self::More => QuestionText {
                asked: "More options?",
                default: "no",
                help: "A pattern, the rule, the edges, a maximum age and the seed.",
            },
            Self::Pattern => QuestionText {
                asked: "Pattern",
                default: "none",
                help: "A file, an apgcode or a name such as gosper-gun, in place of random cells.",
            },
            Self::Rule => QuestionText {
                asked: "Rule",
                default: "usual",
                help: "Such as B36/S23 or Seeds. The usual one is the pattern's, or Conway's.",
            },
            Self::Edges => QuestionText {
                asked: "Edges",
                default: "usual",
                help: "torus, dead, or none for the unbounded plane. Usually a pattern has none, and a soup a torus.",
            },
            Self::MaxAge => QuestionText {
                asked: "Maximum age",
                default: "none",
                help: "A cell lives at most this many generations, from 1 to 255.",
            },
            Self::Seed => QuestionText {
                asked: "Seed",
                default: "random",
                help: "The same seed gives the same cells again.",
            },
        }
    }
}
