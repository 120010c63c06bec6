//! The clocks. The standard library's panic in a browser, where these read the page's clocks.

pub use web_time::Instant;
