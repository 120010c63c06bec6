//! The server's log.

/// Tells whoever runs the server of something that no visitor can mend.
pub fn warn(message: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "warning: {message}");
}
