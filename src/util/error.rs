//! What can go wrong, in words meant for the user.

use std::io;
use std::path::Path;

/// The result of anything in teralife that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Its text names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a file is wrong, or asks for something that is not supported.
    #[error("{0}")]
    Input(String),
    /// The job is larger than a stated limit, the device or the memory.
    #[error("{0}")]
    Limit(String),
    /// The graphics adapter or the display is missing, or has failed.
    #[error("{0}")]
    Device(String),
    /// A signal asked a run to stop before its end.
    #[error("{0}")]
    Interrupted(String),
    /// Reading or writing failed part of the way.
    #[error("{doing}: {source}")]
    #[non_exhaustive]
    Io {
        /// What was being attempted.
        doing: String,
        /// What the system said.
        source: io::Error,
    },
}

impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        Self::Io { doing: "reading or writing".into(), source }
    }
}

impl Error {
    /// Names the file that was being written, if this is an I/O error.
    pub(crate) fn writing(path: &Path, error: impl Into<Self>) -> Self {
        error.into().while_doing(format!("writing {}", crate::util::format::path(path)))
    }

    /// Says what was being attempted, if this is an I/O error.
    pub(crate) fn while_doing(self, doing: String) -> Self {
        match self {
            Self::Io { source, .. } => Self::Io { doing, source },
            other => other,
        }
    }
}

/// Does something, and turns a panic in it into an error, so that the user's world can be kept.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::Device("teralife has met a fault of its own, shown above".into()))
    })
}

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;
