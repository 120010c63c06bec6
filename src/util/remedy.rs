//! What a user can do about an error. The core says which remedy applies, and a front end supplies
//! the text.

use std::fmt;

/// Its `Display` names no flag, parameter or menu, so it serves wherever a front end has no text of
/// its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Remedy {
    /// The side of the largest square world that fits.
    LargestSquare(u32),
    LargerWorld,
    SmallerWorldOrCpu,
    OtherAdapter,
    OtherAdapterOrCpu,
    NewDriverOrCpu,
    NoAdapterOrNoCpu,
    ListAdapters,
    ListKernels,
    ListPatterns,
    PatternsOwnRule,
    NoFillOrNoPattern,
    NoCensus,
    WithoutWalls,
    RunUntilStable,
    SmallerPicture,
    FewerFrames,
    OtherFrameStep,
    FewerRows,
    Macrocell,
    Hashlife,
    Plane,
    EngineForGrids,
    OtherEngine,
    MoreMemory,
    NoDenseFlags,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LargestSquare(side) => {
                return write!(f, "the largest square that fits is {side}x{side}");
            }
            Self::LargerWorld => "use a larger size",
            Self::SmallerWorldOrCpu => "use a smaller size, or the cpu engine",
            Self::OtherAdapter => "try another adapter",
            Self::OtherAdapterOrCpu => "try another adapter, or the cpu engine",
            Self::NewDriverOrCpu => "update the driver, or use the cpu engine",
            Self::NoAdapterOrNoCpu => "leave out the adapter, or choose another engine",
            Self::ListAdapters => "give a part of an adapter's name",
            Self::ListKernels => "the manual explains their names",
            Self::ListPatterns => "check its spelling",
            Self::PatternsOwnRule => "give the pattern's own rule",
            Self::NoFillOrNoPattern => "leave them out, or leave out the pattern",
            Self::NoCensus => "leave out the census",
            Self::WithoutWalls => "open it under its two-state rule to leave the walls out",
            Self::RunUntilStable => "choose a smaller part of it",
            Self::SmallerPicture => "use a smaller scale or region",
            Self::FewerFrames => "record fewer generations",
            Self::OtherFrameStep => "choose one that does",
            Self::FewerRows => "log fewer generations",
            Self::Macrocell => "a .mc or .tlife file holds it as a tree",
            Self::Hashlife => "use the hashlife engine",
            Self::Plane => "the unbounded plane has no such limit",
            Self::EngineForGrids => "choose another engine, or no edges",
            Self::OtherEngine => "let the engine be chosen automatically",
            Self::MoreMemory => "give the engine more memory",
            Self::NoDenseFlags => "leave those out, or choose another engine",
        })
    }
}
