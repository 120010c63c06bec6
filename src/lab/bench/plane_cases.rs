//! The patterns that are timed on the plane. All but one soup come with Golly.

use std::path::{Path, PathBuf};

use super::process::{output_of, teralife_run};
use crate::{Count, Result};

/// The group `plane`. In each list, a file in Golly's `Patterns` folder is followed by the base-2
/// logarithm of the generations that it is run for.
const PLANE_FILES: [(&str, u32); 5] = [
    ("Life/Methuselahs/lidka-predecessor.rle", 30),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 24),
    ("HashLife/metapixel-galaxy.mc.gz", 20),
    ("HashLife/linear-propagator-p237228340.mc.gz", 22),
    ("HashLife/gotts-dots.mc", 36),
];
/// The group `hashlife`: the rest of Golly's `HashLife` folder, but for its one-dimensional rule.
/// Each goes to where Golly takes a second or two.
const HASHLIFE_FILES: [(&str, u32); 22] = [
    ("broken-lines.mc", 20),
    ("catacryst.mc", 25),
    ("demonoid-c512-hashlife-friendly.mc.gz", 17),
    ("hashlife-oddity1.mc", 13),
    ("hashlife-oddity2.mc", 13),
    ("hexadecimal.mc.gz", 14),
    ("jagged.mc", 21),
    ("jagged2.mc", 18),
    ("loafer-gun-p8388608-linear.mc.gz", 18),
    ("logarithmic-width.mc", 25),
    ("metacatacryst.mc", 27),
    ("metapixel-p216-gun.mc.gz", 16),
    ("metapixel-parity64.mc.gz", 19),
    ("mosquito5.mc", 14),
    ("nick-gotts-1.mc", 18),
    ("nick-gotts-2.mc", 22),
    ("puzzle.mc", 13),
    ("ruler.mc", 37),
    ("totalperiodic.mc", 20),
    ("triple-Snark-wick-extruder.rle.gz", 12),
    ("unlimited-novelty.mc", 15),
    ("wedge-grow.mc", 26),
];
/// The group `loops`: Golly's self-replicating loops and its WireWorld computers.
const LOOPS_FILES: [(&str, u32); 8] = [
    ("Loops/Langtons-Loops.rle", 16),
    ("Loops/Byl-Loop.rle", 18),
    ("Loops/SDSR-Loop.rle", 12),
    ("Loops/Evoloop.rle", 13),
    ("Loops/Perrier-Loop.rle", 20),
    ("Loops/Tempesti-Loop.rle", 13),
    ("WireWorld/primes.mc", 19),
    ("WireWorld/NylesHeise.mcl", 12),
];
/// The group `plane` also has this soup, which suits QuickLife and not HashLife.
pub const SOUP_NAME: &str = "soup";
const SOUP_FLAGS: &str = "--edges none --size 1024 --density 0.5 --seed 1";
const SOUP_EXPONENT: u32 = 15;

/// One pattern file to time.
pub struct PlaneCase {
    pub group: &'static str,
    /// The file's name, without its extensions.
    pub name: String,
    pub path: PathBuf,
    pub generations: Count,
    /// The algorithm of Golly's that is best for it.
    pub algorithm: &'static str,
}

impl PlaneCase {
    /// The cases of the group `plane`, `hashlife` or `loops`. Without Golly's `patterns` folder
    /// there is only the soup, whose file is written in the `scratch` folder.
    pub fn all_in(
        group: &'static str,
        patterns: Option<&Path>,
        scratch: &Path,
    ) -> Result<Vec<Self>> {
        let (subfolder, files, algorithm) = match group {
            "plane" => ("", &PLANE_FILES[..], "HashLife"),
            "loops" => ("", &LOOPS_FILES[..], "RuleLoader"),
            _ => ("HashLife", &HASHLIFE_FILES[..], "HashLife"),
        };
        let mut cases = Vec::new();
        if let Some(patterns) = patterns {
            let folder = patterns.join(subfolder);
            for &(file, exponent) in files {
                cases.push(Self::new(group, folder.join(file), exponent, algorithm));
            }
        }
        if group == "plane" {
            let soup = scratch.join(SOUP_NAME).with_extension("rle");
            output_of(
                teralife_run(&Count::ZERO)?.args(SOUP_FLAGS.split(' ')).arg("--output").arg(&soup),
            )?;
            cases.push(Self::new(group, soup, SOUP_EXPONENT, "QuickLife"));
        }
        Ok(cases)
    }

    fn new(group: &'static str, path: PathBuf, exponent: u32, algorithm: &'static str) -> Self {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.split('.').next().unwrap_or_default().into();
        Self { group, name, path, generations: Count::power_of_two(exponent), algorithm }
    }
}
