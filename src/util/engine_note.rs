//! Notes on why a world is not on the engine or the adapter that a user would expect.
//!
//! They are typed because front ends choose among them. Notes about the user's input, such as what
//! was assumed of a file, are only ever shown, so each is a string that is worded where it arises.

use std::fmt;

/// Without any one of these, NVIDIA's Vulkan driver is absent and says nothing.
pub const NVIDIA_NEEDS: &str = "NVIDIA's driver needs its Vulkan part, which \"headless\" and \
    \"compute\" packages leave out, and `apt install libvulkan1 libegl1 libxext6`; a container also \
    needs --gpus all and NVIDIA_DRIVER_CAPABILITIES=graphics,utility";

/// None of these changes a cell. A string in one is the cause, as an error gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EngineNote {
    NoGpuFound,
    NoGpuWorks,
    NoRoomForDrivers,
    /// The machine has an NVIDIA GPU, but its driver gives no adapter.
    HiddenNvidiaGpu,
    /// An adapter could not be opened, or failed its self-test.
    AdapterFailed(String),
    /// An adapter that works could not make this world's engine.
    AdapterFailedForWorld(String),
    WorldTooLargeForGpu,
    /// The gpu engine does not support this world.
    WorldRefusedByGpu(String),
}

impl EngineNote {
    /// Whether it tells of an adapter that should work and does not, which a user could mend.
    #[cfg(feature = "bindings")]
    pub fn is_a_faulty_adapter(&self) -> bool {
        matches!(
            self,
            Self::HiddenNvidiaGpu | Self::AdapterFailed(_) | Self::AdapterFailedForWorld(_)
        )
    }
}

impl fmt::Display for EngineNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ON_CPU: &str = "the cpu engine is used";
        match self {
            Self::NoGpuFound => write!(f, "no hardware GPU was found, so {ON_CPU}"),
            Self::NoGpuWorks => write!(f, "no hardware GPU works, so {ON_CPU}"),
            Self::NoRoomForDrivers => {
                write!(f, "ulimit leaves too little memory for a GPU's driver, so {ON_CPU}")
            }
            Self::HiddenNvidiaGpu => {
                write!(f, "this machine's NVIDIA GPU is not among the adapters. {NVIDIA_NEEDS}")
            }
            Self::AdapterFailed(why) => write!(f, "an adapter is passed over: {why}"),
            Self::AdapterFailedForWorld(why) => {
                write!(f, "an adapter is passed over for this world: {why}")
            }
            Self::WorldTooLargeForGpu => write!(f, "the GPU cannot hold this world, so {ON_CPU}"),
            Self::WorldRefusedByGpu(why) => write!(f, "{ON_CPU}, since {why}"),
        }
    }
}
