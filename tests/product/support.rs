//! Runs the binary in a folder of its own.

use std::path::PathBuf;
use std::process::{Child, Command, Output};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

pub const TERALIFE: &str = env!("CARGO_BIN_EXE_teralife");
pub const ENGINES: [&str; 2] = ["gpu", "cpu"];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `teralife` with these arguments, which have no spaces in them, and with no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(TERALIFE);
        command.args(arguments.split_whitespace());
        command
    }

    /// Any program, whose `teralife` keeps to this folder.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", self.path("cache")).env("TMPDIR", self.0.path());
        command.env("XDG_STATE_HOME", self.path("state"));
        command.env("LOCALAPPDATA", self.path("cache")).env("APPDATA", self.path("state"));
        command.env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn run(&self, arguments: &str) -> Ended {
        Ended::of(&mut self.command(arguments))
    }

    /// The JSON report of `teralife run`.
    #[track_caller]
    pub fn report(&self, arguments: &str) -> Value {
        self.run(&format!("run --json {arguments}")).expect(0).json()
    }
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ended {
    pub fn of(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        let Output { status, stdout, stderr } = command.output().unwrap_or_else(|error| {
            panic!("this test needs {program:?}, which scripts/test installs: {error}")
        });
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: status.code(), out, err }
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// Runs a script, in which `teralife` is the binary.
#[cfg(target_os = "linux")]
pub fn shell(folder: &Folder, script: &str) -> Ended {
    Ended::of(folder.program("bash").args(["-c", &script.replace("teralife", TERALIFE)]))
}

/// Hides every graphics driver from a command.
pub fn without_adapters(command: &mut Command) -> &mut Command {
    command.env("WGPU_BACKEND", "noop")
}

/// A folder for `LD_LIBRARY_PATH`, with the Vulkan loader of `tests/fixtures/faulty_loader.rs`.
#[cfg(target_os = "linux")]
pub fn faulty_loader(folder: &Folder) -> PathBuf {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/faulty_loader.rs");
    let flags = ["--edition", "2024", "--crate-type", "cdylib", "-o", "libvulkan.so.1", source];
    Ended::of(folder.program("rustc").args(flags)).expect(0);
    folder.path("")
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        Self(command.spawn().unwrap_or_else(|error| {
            panic!("this test needs {program:?}, which scripts/test installs: {error}")
        }))
    }

    /// Sends a signal, and waits for the exit status.
    #[cfg(unix)]
    pub fn end_with(&mut self, name: &str) -> Option<i32> {
        signal(self.0.id(), name);
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
pub fn signal(process: u32, name: &str) {
    Ended::of(Command::new("sh").args(["-c", &format!("kill -{name} {process}")])).expect(0);
}

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(90) {
        if let Some(answer) = ask() {
            return answer;
        }
        sleep(Duration::from_millis(50));
    }
    panic!("never saw {what}");
}

/// Stops a process, again and again, until it is caught with a part of a file written in a folder.
/// Such a file has no name yet.
#[cfg(target_os = "linux")]
pub fn stop_in_the_middle_of_a_save(process: u32, folder: &std::path::Path) {
    let is_saving = || {
        let files = std::fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
        files.map(|file| file.path()).any(|file| {
            let is_nameless =
                |name: PathBuf| name.starts_with(folder) && name.to_string_lossy().contains("/#");
            file.read_link().is_ok_and(is_nameless)
                && file.metadata().is_ok_and(|file| file.len() > 0)
        })
    };
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(90) {
        if is_saving() {
            signal(process, "STOP");
            sleep(Duration::from_millis(50));
            if is_saving() {
                return;
            }
            signal(process, "CONT");
        }
    }
    panic!("never saw a save under way");
}
