//! Remedies in terms of flags and commands.

use crate::Error;
use crate::util::remedy::Remedy;

/// The error of a command that has no `--engine`, with a remedy that does not offer the cpu engine.
/// `smaller` says how to ask for less memory.
pub fn without_engine_flag(error: Error, smaller: &str) -> Error {
    let text = match error {
        Error::WithRemedy(_, Remedy::SmallerWorldOrCpu) => smaller,
        Error::WithRemedy(_, Remedy::OtherAdapterOrCpu) => "try another --adapter",
        Error::WithRemedy(_, Remedy::NewDriverOrCpu) => "update the driver",
        other => return other,
    };
    error.with_remedy_text(|_| text.into())
}

/// The error with its remedy, if it has one, worded for the command line.
pub fn with_flags(error: Error) -> Error {
    error.with_remedy_text(|remedy| {
        String::from(match remedy {
            Remedy::LargestSquare(side) => {
                return format!("the largest square that fits is --size {side}");
            }
            Remedy::LargerWorld => "use a larger --size",
            Remedy::SmallerWorldOrCpu => "use a smaller --size, or --engine cpu",
            Remedy::OtherAdapter => "try another --adapter",
            Remedy::OtherAdapterOrCpu => "try another --adapter, or --engine cpu",
            Remedy::NewDriverOrCpu => "update the driver, or use --engine cpu",
            Remedy::NoAdapterOrNoCpu => "leave out --adapter or --engine cpu",
            Remedy::ListAdapters => "`teralife adapters` lists them",
            Remedy::ListKernels => "`teralife adapters --check` lists them",
            Remedy::ListPatterns => "`teralife patterns` lists them",
            Remedy::PatternsOwnRule => "give the pattern's own rule with --rule",
            Remedy::NoFillOrNoPattern => "leave out --density and --cells, or the pattern",
            Remedy::NoCensus => "leave out --census",
            Remedy::WithoutWalls => "its two-state --rule, such as Life, leaves the walls out",
            Remedy::RunUntilStable => "`teralife run --until-stable` takes larger ones",
            Remedy::SmallerPicture => "use a smaller --scale or --region",
            Remedy::FewerFrames => "use a larger --frame-step",
            Remedy::OtherFrameStep => "choose a --frame-step that does",
            Remedy::FewerRows => "use --every log, or a larger --every",
            Remedy::Macrocell => "--output FILE.mc saves it as a tree",
            Remedy::Hashlife => "use --engine hashlife, or a larger --memory",
            Remedy::Plane => "use --edges none",
            Remedy::EngineForGrids => "leave out --engine, or use --edges none",
            Remedy::OtherEngine => "leave out --engine, --adapter and --slabs",
            Remedy::MoreMemory => "use a larger --memory",
            Remedy::NoDenseFlags => "leave out --adapter and --slabs, or --engine",
        })
    })
}
