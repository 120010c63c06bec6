//! The flags, and their help.

use std::num::NonZeroU8;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::adapters::AdaptersFlags;
use super::balls::BallsFlags;
use super::identify::IdentifyFlags;
use super::run::RunFlags;
use super::serve::ServeFlags;
use super::sweep::SweepFlags;
use super::term::TermFlags;
use crate::grid::{Edges, Fill, Size};
use crate::rule::RuleText;
use crate::simulation::fields::{age, density, whole_number};
use crate::simulation::{EngineKind, Setup};
use crate::util::format;

const EXAMPLES: &str = "\
Examples:
  teralife                          a random soup, in a window
  teralife gosper-gun --size 200    a built-in pattern
  teralife --size 65536             four billion cells
  teralife --verify                 check the shader against the CPU

In the window, the wheel zooms and dragging pans. Enter runs and pauses, Space
steps, + and - set the speed, f fits the pattern, and ? lists every key.";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(teralife completions bash)
  teralife completions zsh > ~/.zfunc/_teralife
  teralife completions fish > ~/.config/fish/completions/teralife.fish";

/// Conway's Game of Life on the GPU. With no command, it opens a window.
#[derive(Parser)]
#[command(name = "teralife", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Open the window paused
    #[arg(long, conflicts_with = "verify")]
    pub paused: bool,
    /// Open no window: step the shader beside the CPU, and compare them
    #[arg(long)]
    pub verify: bool,
    /// With --verify: the generations to step [default: 256]
    #[arg(long, value_name = "N", requires = "verify", allow_negative_numbers = true, value_parser = whole_number)]
    generations: Option<u64>,
    /// With --verify: write the result as JSON
    #[arg(long, requires = "verify")]
    json: bool,
    #[command(flatten)]
    pub world: WorldFlags,
}

impl Cli {
    pub fn into_verification(self) -> RunFlags {
        let generations = self.generations.or(Some(256));
        RunFlags {
            world: self.world,
            generations,
            verify: true,
            json: self.json,
            ..RunFlags::default()
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Step a world with no window, and report on it
    Run(Box<RunFlags>),
    /// Play in the terminal; with no world given, a menu asks for one
    Term(Box<TermFlags>),
    /// Serve a web page on which each visitor has a board
    Serve(Box<ServeFlags>),
    /// Say what a pattern is: its kind, period, speed and apgcode
    Identify(Box<IdentifyFlags>),
    /// Run many soups, and report means and standard errors
    Sweep(Box<SweepFlags>),
    /// Bounce balls in a box, from ten to millions
    Balls(Box<BallsFlags>),
    /// Time both engines, and Golly if it is installed
    #[command(after_help = "Examples:\n  teralife bench\n  teralife bench --only headline --json")]
    Bench(BenchFlags),
    /// List the built-in patterns
    #[command(after_help = "Examples:\n  teralife patterns\n  teralife patterns | grep spaceship")]
    Patterns,
    /// List the graphics adapters, the default first, or check one
    Adapters(AdaptersFlags),
    /// Write a script that completes commands and flags in a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct BenchFlags {
    /// Run only these groups
    #[arg(long, value_name = "GROUP", value_delimiter = ',', value_parser = crate::lab::bench::GROUPS)]
    pub only: Vec<String>,
    /// Leave out worlds that are larger than a square of this side
    #[arg(long, value_name = "SIDE", default_value_t = 65536)]
    pub max_size: u32,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Write the results as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Default, PartialEq)]
pub struct WorldFlags {
    /// A file, - for standard input, a built-in pattern or an apgcode [default: a random soup]
    pattern: Option<PathBuf>,
    /// Width and height, as 4096 or 300x200 [default: the file's, or 4096]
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
    /// Such as B36/S23, 345/2/4, B2-a/S12 or Seeds [default: the file's, or B3/S23]
    #[arg(long, help_heading = "World")]
    rule: Option<RuleText>,
    /// What lies past the last cell [default: the file's, or torus]
    #[arg(long, help_heading = "World", value_name = "torus|dead")]
    edges: Option<Edges>,
    /// A cell lives at most N generations, from 1 to 255
    #[arg(long, help_heading = "World", value_name = "N", allow_negative_numbers = true, value_parser = age)]
    max_age: Option<NonZeroU8>,
    /// auto takes a hardware GPU, or the CPU if there is none or the world is small; gpu takes a software adapter too
    #[arg(long, help_heading = "World", default_value = "auto", value_parser = engine())]
    engine: EngineKind,
    /// Part of a name from `teralife adapters`; several, or all, share the world
    #[arg(long, help_heading = "World", value_name = "NAME")]
    adapter: Vec<String>,
    /// Cut the world into N bands of rows [default: as few as fit]
    #[arg(long, help_heading = "World", value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u32).range(1..))]
    slabs: Option<u32>,
}

impl WorldFlags {
    /// Whether any flag says what the world is, and not only what it runs on.
    pub fn describes_a_world(&self) -> bool {
        *self
            != Self {
                engine: self.engine,
                adapter: self.adapter.clone(),
                slabs: self.slabs,
                ..Self::default()
            }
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
            edges,
            max_age,
            engine,
            adapter,
            slabs,
        } = flags;
        let fill = density.map(Fill::Density).or(cells.map(Fill::Cells));
        let setup = Self {
            size,
            edges,
            rule,
            max_age,
            fill,
            seed,
            engine,
            adapters: adapter,
            slabs,
            ..Self::default()
        };
        match pattern {
            Some(name) => setup.pattern(name),
            None => setup,
        }
    }
}

pub fn engine() -> impl TypedValueParser<Value = EngineKind> {
    PossibleValuesParser::new(["auto", "gpu", "cpu"]).map(|name| match name.as_str() {
        "gpu" => EngineKind::Gpu,
        "cpu" => EngineKind::Cpu,
        _ => EngineKind::Auto,
    })
}

/// clap's complaint as one line, and its tip or ours as another.
pub fn brief(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let mut paragraphs = text
        .split("\n\n")
        .map(|lines| format::printable(&lines.split_whitespace().collect::<Vec<_>>().join(" ")));
    let cause = paragraphs.next().unwrap_or_default();
    let tip = paragraphs.find(|paragraph| paragraph.starts_with("tip: a similar"));
    let remedy = tip.map(|tip| tip.split(" tip:").next().unwrap_or_default().to_owned());
    format!(
        "{}\n{}",
        cause.trim_start_matches("error: "),
        remedy.as_deref().unwrap_or("see --help")
    )
}
