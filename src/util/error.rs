//! The error type, whose messages are written for the user.

use std::io;
use std::path::Path;

use super::remedy::Remedy;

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
    /// An engine's cells or counts differ from those of the engine that checked it.
    #[error("{0}")]
    Mismatch(String),
    /// teralife has panicked, in its own code or in a library that it calls.
    #[error("{0}")]
    Panic(String),
    /// Another program that the job needs, such as MPI or a benchmark's peer, has failed.
    #[error("{0}")]
    OtherProgram(String),
    /// A signal asked a run to stop before its end.
    #[error("{0}")]
    Interrupted(String),
    /// Reading or writing failed part of the way.
    #[error("{doing}: {source}")]
    #[non_exhaustive]
    Io {
        /// What was being attempted.
        doing: String,
        /// The underlying I/O error.
        source: io::Error,
    },
    /// An error whose remedy a front end has yet to turn into text. No public function returns one.
    #[doc(hidden)]
    #[error("{0}; {1}")]
    WithRemedy(Box<Error>, Remedy),
}

impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        Self::Io { doing: "reading or writing".into(), source }
    }
}

impl Error {
    /// The error of work that was asked to end early, and has no more to say of how far it came.
    pub(crate) fn stopped() -> Self {
        Self::Interrupted("stopped by a signal".into())
    }

    pub(crate) fn with_remedy(self, remedy: Remedy) -> Self {
        Self::WithRemedy(self.into(), remedy)
    }

    /// The error without its remedy, to match on.
    pub(crate) fn cause(&self) -> &Self {
        if let Self::WithRemedy(cause, _) = self { cause } else { self }
    }

    /// Whether what was asked for is wrong or too large, as opposed to something having failed.
    pub(crate) fn is_user_error(&self) -> bool {
        matches!(self.cause(), Self::Input(_) | Self::Limit(_))
    }

    /// Whether the reader of a pipe has closed it, as `head` does.
    pub(crate) fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Whether the engine or the device that gave this error can no longer be trusted. A panic
    /// counts, since wgpu panics on some faults of drivers.
    pub(crate) fn is_device_failure(&self) -> bool {
        matches!(self.cause(), Self::Device(_) | Self::Mismatch(_) | Self::Panic(_))
    }

    /// The cause, with any remedy formatted by `describe` and appended to its text.
    pub(crate) fn with_remedy_text(self, describe: impl FnOnce(Remedy) -> String) -> Self {
        match self {
            Self::WithRemedy(cause, remedy) => {
                cause.map_text(|text| format!("{text}; {}", describe(remedy)))
            }
            other => other,
        }
    }

    /// The error as the public API returns it.
    pub(crate) fn into_public(self) -> Self {
        self.with_remedy_text(|remedy| remedy.to_string())
    }

    /// Changes the error's text, and keeps its kind and its remedy. An I/O error stays as it is.
    pub(crate) fn map_text(self, change: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Input(text) => Self::Input(change(text)),
            Self::Limit(text) => Self::Limit(change(text)),
            Self::Device(text) => Self::Device(change(text)),
            Self::Mismatch(text) => Self::Mismatch(change(text)),
            Self::Panic(text) => Self::Panic(change(text)),
            Self::OtherProgram(text) => Self::OtherProgram(change(text)),
            Self::Interrupted(text) => Self::Interrupted(change(text)),
            Self::WithRemedy(cause, remedy) => cause.map_text(change).with_remedy(remedy),
            Self::Io { .. } => self,
        }
    }

    /// Names the file that was being written, if this is an I/O error.
    pub(crate) fn writing(path: &Path, error: impl Into<Self>) -> Self {
        error.into().while_doing(format!("writing {}", super::format::path(path)))
    }

    /// Says what was being attempted, if this is an I/O error.
    pub(crate) fn while_doing(self, doing: String) -> Self {
        match self {
            Self::Io { source, .. } => Self::Io { doing, source },
            other => other,
        }
    }
}

/// Runs `work`, and turns a panic in it into an error, so that the user's world can be kept.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::Panic("teralife has met a fault of its own, shown above".into()))
    })
}

/// Returns an [`Error::Input`] from the calling function. It takes the arguments of `format!`,
/// optionally after a [`Remedy`]: `refuse!(ListAdapters => "no adapter matches {name}")`.
macro_rules! refuse {
    ($remedy:ident => $($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*))
            .with_remedy($crate::util::remedy::Remedy::$remedy))
    };
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;
