//! The patterns that are timed on the plane. Most come with Golly.

use std::path::{Path, PathBuf};

use super::process::{output_of, teralife_run};
use crate::util::error::refuse;
use crate::util::format;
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
/// The group `giants`, in the folder that the user gives. Each goes to where Golly takes some seconds.
const GIANT_FILES: [(&str, u32); 5] = [
    ("waterbear.mc.gz", 10),
    ("pi.mc.gz", 30),
    ("caterpillar.mc.gz", 7),
    ("centipede.mc.gz", 9),
    ("gemini.mc.gz", 16),
];
/// The group `streams`: self-constructors from that folder. Golly would take minutes over them.
const STREAM_FILES: [(&str, u32); 2] = [("0hd-demonoid-p438852.mc.gz", 19), ("gemini.mc.gz", 20)];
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
    /// The other programs that are timed on it.
    pub peers: &'static [PlanePeer],
}

/// Another program, with one of its algorithms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlanePeer {
    /// bgolly, with the algorithm of this name.
    Golly(&'static str),
    Lifelib,
    /// lifelib's StreamLife.
    StreamLife,
}

const HASHLIFE_PEERS: &[PlanePeer] = &[PlanePeer::Golly("HashLife"), PlanePeer::Lifelib];

/// Where the patterns are, if they have been found.
pub struct PatternFolders {
    /// Golly's `Patterns` folder.
    pub golly: Option<PathBuf>,
    pub giants: Option<PathBuf>,
}

impl PlaneCase {
    /// The cases of a group. Those whose folder is not known are left out. The soup's file is written
    /// in the `scratch` folder.
    pub fn all_in(
        group: &'static str,
        folders: &PatternFolders,
        scratch: &Path,
    ) -> Result<Vec<Self>> {
        let (folder, files, peers): (_, &[_], &[_]) = match group {
            "plane" => (folders.golly.clone(), &PLANE_FILES, HASHLIFE_PEERS),
            "loops" => (folders.golly.clone(), &LOOPS_FILES, &[PlanePeer::Golly("RuleLoader")]),
            "giants" => (folders.giants.clone(), &GIANT_FILES, HASHLIFE_PEERS),
            "streams" => (folders.giants.clone(), &STREAM_FILES, &[PlanePeer::StreamLife]),
            _ => (
                folders.golly.as_ref().map(|all| all.join("HashLife")),
                &HASHLIFE_FILES,
                HASHLIFE_PEERS,
            ),
        };
        let mut cases = Vec::new();
        if let Some(folder) = folder {
            let names = files.iter().map(|&(file, _)| file);
            let missing = Vec::from_iter(names.filter(|file| !folder.join(file).is_file()));
            if !missing.is_empty() {
                refuse!(
                    "the group {group} needs a folder that has {}, and {} is not one",
                    missing.join(", "),
                    format::path(&folder)
                );
            }
            for &(file, exponent) in files {
                cases.push(Self::new(group, folder.join(file), exponent, peers));
            }
        }
        if group == "plane" {
            let soup = scratch.join(SOUP_NAME).with_extension("rle");
            output_of(
                teralife_run(&Count::ZERO)?.args(SOUP_FLAGS.split(' ')).arg("--output").arg(&soup),
            )?;
            cases.push(Self::new(
                group,
                soup,
                SOUP_EXPONENT,
                &[PlanePeer::Golly("QuickLife"), PlanePeer::Lifelib],
            ));
        }
        Ok(cases)
    }

    fn new(group: &'static str, path: PathBuf, exponent: u32, peers: &'static [PlanePeer]) -> Self {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.split('.').next().unwrap_or_default().into();
        Self { group, name, path, generations: Count::power_of_two(exponent), peers }
    }
}
