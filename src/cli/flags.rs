//! The flags and values that several commands share.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::engine::{EngineChoice, EngineKind};
use crate::grid::{Edges, Fill, Size};
use crate::rule::{GivenRule, RuleAccess};
use crate::simulation::fields::{age, bytes, density, whole_number};
use crate::simulation::{Setup, Stability};
use crate::util::error::refuse;

#[derive(Args, Default, PartialEq)]
pub struct WorldFlags {
    /// A file, - for standard input, a built-in pattern, an apgcode or soup:SYMMETRY:ID [default: a random soup]
    pattern: Option<PathBuf>,
    /// Width and height, as 4096 or 300x200; on the plane, a soup's [default: the file's; a pattern gets the plane, and a soup 4096]
    #[arg(long, help_heading = "World", allow_negative_numbers = true)]
    size: Option<Size>,
    /// Each cell's chance to start alive, as 0.3 or 30% [default: 0.3]
    #[arg(long, help_heading = "World", allow_negative_numbers = true, value_parser = density)]
    density: Option<f64>,
    /// Start with exactly N live cells, placed at random
    #[arg(long, help_heading = "World", value_name = "N", conflicts_with = "density", allow_negative_numbers = true, value_parser = whole_number)]
    cells: Option<u64>,
    /// The same seed gives the same soup everywhere [default: random, and printed]
    #[arg(long, help_heading = "World", value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    seed: Option<u64>,
    /// Such as B36/S23, 345/2/4, B2-a/S12, Seeds, WireWorld, R5,C0,M1,S34..58,B34..45,NM or a rule file [default: the file's, or B3/S23]
    #[arg(long, help_heading = "World")]
    rule: Option<GivenRule>,
    #[command(flatten)]
    rule_folders: RuleFolders,
    /// What lies past the last cell; none is the unbounded plane. Also klein, cross-surface or sphere [default: the file's, or none for a pattern with no --size, or torus]
    #[arg(long, help_heading = "World", value_name = "torus|dead|none")]
    edges: Option<Edges>,
    /// A cell lives at most N generations, from 1 to 255
    #[arg(long, help_heading = "World", value_name = "N", allow_negative_numbers = true, value_parser = age)]
    max_age: Option<NonZeroU8>,
    /// auto takes a hardware GPU, or the CPU if there is none or the world is small; gpu takes a software adapter too. On the plane, auto moves among all the others. sparse suits scattered chaos, hashlife what repeats, and stream self-constructors
    #[arg(long, help_heading = "World", default_value = "auto", value_parser = engine())]
    engine: EngineKind,
    /// Part of a name from `teralife adapters`; several, or all, share the world
    #[arg(long, help_heading = "World", value_name = "NAME")]
    adapter: Vec<String>,
    /// Cut the world into N bands of rows [default: as few as fit]
    #[arg(long, help_heading = "World", value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u32).range(1..))]
    slabs: Option<u32>,
    /// On the plane, the memory that the engine keeps to, as 2GiB [default: half of what is free]
    #[arg(long, help_heading = "World", value_name = "BYTES", value_parser = bytes)]
    memory: Option<u64>,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct RuleFolders {
    /// A folder of .rule, .table or .tree files, looked in before those of TERALIFE_RULES and Golly's
    #[arg(long, help_heading = "World", value_name = "FOLDER", value_parser = folder)]
    rules: Vec<PathBuf>,
}

impl RuleFolders {
    pub fn access(self) -> RuleAccess {
        RuleAccess::with_folders(self.rules)
    }
}

fn folder(text: &str) -> crate::Result<PathBuf> {
    if !Path::new(text).is_dir() {
        refuse!("it is not a folder; to choose a rule, use --rule");
    }
    Ok(text.into())
}

impl WorldFlags {
    /// Whether any flag says what the world is, and not only what it runs on.
    pub fn describes_a_world(&self) -> bool {
        let without_a_world = Self {
            engine: self.engine,
            adapter: self.adapter.clone(),
            slabs: self.slabs,
            memory: self.memory,
            rule_folders: self.rule_folders.clone(),
            ..Self::default()
        };
        *self != without_a_world
    }
}

impl From<WorldFlags> for Setup {
    fn from(flags: WorldFlags) -> Self {
        let WorldFlags {
            pattern,
            size,
            density,
            cells,
            seed,
            rule,
            rule_folders,
            edges,
            max_age,
            engine,
            adapter,
            slabs,
            memory,
        } = flags;
        let fill = density.map(Fill::Density).or(cells.map(Fill::Cells));
        let setup = Self {
            size,
            edges,
            rule,
            rule_access: rule_folders.access(),
            max_age,
            fill,
            seed,
            engine: EngineChoice { kind: engine, adapters: adapter, slabs, memory },
            ..Self::default()
        };
        match pattern {
            Some(name) => setup.pattern(name),
            None => setup,
        }
    }
}

/// Reads one of some values, each given with its name and its help.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    values: [(T, &'static str, Option<&'static str>); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.map(|(_, name, help)| PossibleValue::new(name).help(help)))
        .map(move |given| {
            values.iter().find(|&&(_, name, _)| name == given).expect("clap has checked it").0
        })
}

fn engine() -> impl TypedValueParser<Value = EngineKind> {
    one_of(EngineKind::ALL.map(|kind| (kind, kind.name(), None)))
}

pub fn grid_engine() -> impl TypedValueParser<Value = EngineKind> {
    let kinds = [EngineKind::Auto, EngineKind::Gpu, EngineKind::Cpu];
    one_of(kinds.map(|kind| (kind, kind.name(), None)))
}

pub fn stability() -> impl TypedValueParser<Value = Stability> {
    let helps = [
        (Stability::World, "Every cell; on the plane, each object, once no two can ever meet"),
        (
            Stability::Population,
            "The number of cells, which gliders that go round a torus do not change",
        ),
    ];
    one_of(helps.map(|(stability, help)| (stability, stability.name(), Some(help))))
}
