//! Runs a program as a process of its own, and measures what its user would wait for.

use std::io::Read;
use std::process::{Command, Stdio};

use wait4::Wait4;

use crate::util::time::Instant;
use crate::util::{files, format};
use crate::{Count, Error, Result};

/// A command for this very program: `teralife run` for so many generations, with its report as
/// JSON.
pub fn teralife_run(generations: &Count) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["run", "--json", "--generations", &generations.to_string()]);
    Ok(command)
}

/// What a command printed, and the time and memory that it took.
pub struct CommandOutput {
    pub text: String,
    pub seconds: f64,
    pub peak_bytes: u64,
}

/// Runs a command to its end. If it fails, the error has the last line of its own complaints.
pub fn output_of(command: &mut Command) -> Result<CommandOutput> {
    let folder = files::temporary_folder("teralife-bench-")?;
    let complaints = folder.path().join("errors");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(files::File::create(&complaints)?);
    let start = Instant::now();
    let mut text = String::new();
    let mut child = command.spawn()?;
    if let Some(mut out) = child.stdout.take() {
        out.read_to_string(&mut text)?;
    }
    let used = child.wait4()?;
    if !used.status.success() {
        let complaints = files::read(&complaints)?;
        let complaints = String::from_utf8_lossy(&complaints);
        let why = complaints.lines().last().map_or(used.status.to_string(), String::from);
        return Err(Error::OtherProgram(format::printable(&format!("{command:?} failed: {why}"))));
    }
    Ok(CommandOutput {
        text,
        seconds: start.elapsed().as_secs_f64(),
        peak_bytes: used.rusage.maxrss,
    })
}
