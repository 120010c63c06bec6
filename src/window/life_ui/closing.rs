//! The choices that come up as a tab or the window is closed.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CloseTarget {
    Window,
    /// The tab that is shown.
    Tab,
}

/// What the user has said is to become of a tab's unsaved work, other than saving it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsavedChoice {
    /// It is autosaved, and offered at the next start.
    Keep,
    Discard,
}
