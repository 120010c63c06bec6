//! The clocks.

/// Only for the times that files were changed at. `SystemTime::now` panics in a browser.
pub use std::time::SystemTime as FileTime;

/// The standard library's `Instant`, except in a browser, where it reads the page's clock.
pub use web_time::Instant;
