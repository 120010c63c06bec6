//! The commands, and the flags of `teralife` with none.

use clap::{Parser, Subcommand};

use super::adapters::AdaptersFlags;
use super::balls::BallsFlags;
use super::bench::BenchFlags;
use super::flags::WorldFlags;
use super::identify::IdentifyFlags;
use super::run::RunFlags;
use super::search::SearchFlags;
#[cfg(feature = "web")]
use super::serve::ServeFlags;
use super::sweep::SweepFlags;
#[cfg(feature = "terminal")]
use super::term::TermFlags;
use crate::Count;
use crate::util::format;

const EXAMPLES: &str = "\
Examples:
  teralife                          a random soup, in a window
  teralife gosper-gun               a built-in pattern, on the unbounded plane
  teralife --size 65536             four billion cells
  teralife --verify                 check the shader against the CPU

In the window, the wheel zooms and dragging pans. Enter runs and pauses, Space
steps, + and - set the speed, f fits the pattern, and ? lists every key.";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(teralife completions bash)
  teralife completions zsh > ~/.zfunc/_teralife
  teralife completions fish > ~/.config/fish/completions/teralife.fish";

/// How long `teralife --verify` runs, unless `--generations` says. The flag's help repeats it.
const VERIFIED_GENERATIONS: u64 = 256;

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
    #[arg(long, value_name = "N", requires = "verify", allow_negative_numbers = true)]
    generations: Option<Count>,
    /// With --verify: write the result as JSON
    #[arg(long, requires = "verify")]
    json: bool,
    #[command(flatten)]
    pub world: WorldFlags,
}

impl Cli {
    /// The flags of the `teralife run` that `teralife --verify` stands for.
    pub fn into_verification(self) -> RunFlags {
        let generations = self.generations.or(Some(VERIFIED_GENERATIONS.into()));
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
    #[cfg(feature = "terminal")]
    Term(Box<TermFlags>),
    /// Serve a web page on which each visitor has a board
    #[cfg(feature = "web")]
    Serve(Box<ServeFlags>),
    /// Say what a pattern is, and what it becomes
    Identify(Box<IdentifyFlags>),
    /// Find what lives in a rule: run small soups to their end, and count what they leave
    Search(Box<SearchFlags>),
    /// Run many soups, and report means and standard errors
    Sweep(Box<SweepFlags>),
    /// Bounce balls in a box, from ten to millions
    Balls(Box<BallsFlags>),
    /// Time the engines, and Golly if it is installed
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

/// Shortens clap's error to two lines: the cause, and then clap's guess at what was meant, or else
/// a pointer to `--help`.
pub fn brief(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let as_one_line = |paragraph: &str| {
        format::printable(&paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let mut paragraphs = text.split("\n\n").map(as_one_line);
    let cause = paragraphs.next().unwrap_or_default();
    let tips = paragraphs.find(|paragraph| paragraph.starts_with("tip: a similar"));
    let first_tip = tips.as_deref().and_then(|tips| tips.split(" tip:").next());
    format!("{}\n{}", cause.trim_start_matches("error: "), first_tip.unwrap_or("see --help"))
}
