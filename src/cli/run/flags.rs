//! The flags of `teralife run`.

use std::path::PathBuf;

use clap::Args;

use crate::Count;
use crate::cli::flags::WorldFlags;
use crate::cli::pictures::PictureFlags;
use crate::cli::watch::WatchFlags;

const EXAMPLES: &str = "\
Examples:
  teralife run acorn --generations 5206 --census
  teralife run gosper-gun --generations 2^70
  teralife run --size 16384 --density 50% --seed 1 --generations 1024 --json
  teralife run in.mc --generations 0 --output out.rle
  teralife run --generations 100000 --stats decay.csv --every log --plot decay.svg
  teralife run --size 256 --until-stable
  teralife run --size 65536 --generations 1000000 --checkpoint long.tlife
  teralife run glider --follow --grid --record glider.gif
  mpirun -n 4 teralife run --mpi --size 200000 --generations 1024";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct RunFlags {
    /// The generations to step, on from the pattern's own, as 1000, 2^70 or 3e30 [default: the rest of a checkpoint's run, or at most 1000000 with --until-stable]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub generations: Option<Count>,
    /// Step beside other engines and compare; exit with 3 on a difference
    #[arg(long)]
    pub verify: bool,
    /// Save the result: .tlife, .png, or .rle, .cells, .lif, .l106, .mc or .apg, also with .gz; - for standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the board and nothing else: O for alive
    #[arg(long, conflicts_with = "json")]
    pub print: bool,
    /// Write the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Share the world among the ranks that mpirun or srun has started
    #[arg(long)]
    pub mpi: bool,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub watch: WatchFlags,
    #[command(flatten)]
    pub pictures: PictureFlags,
}

impl RunFlags {
    /// Whether any flag asks for a result that only the run's end gives.
    pub fn wants_the_last_generation(&self) -> bool {
        self.output.is_some() || self.print || self.json || self.watch.census
    }
}
