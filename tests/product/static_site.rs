//! The built site, on a static host.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use crate::support::{Ended, Folder, Running};

/// The site's folder. The first test that needs it builds it, if it is out of date.
pub static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    Ended::of(&mut Command::new(repository.join("scripts/build-site"))).expect(0);
    env::var_os("CARGO_TARGET_DIR").map_or(repository.join("target"), PathBuf::from).join("site")
});

/// Serves a folder's files, to pages of any origin, as GitHub Pages does.
const HOST: &str = "
import http.server
class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header('Access-Control-Allow-Origin', '*')
        super().end_headers()
server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
";

pub struct StaticSite {
    pub process: Running,
    /// The host's own address. It serves the test's whole folder, and logs to `requests.log`.
    pub root: String,
    /// The site's address. It is in a folder of the host, as a project's pages are.
    pub url: String,
}

impl StaticSite {
    pub fn start(folder: &Folder) -> Self {
        fs::create_dir(folder.path("life")).unwrap();
        for file in fs::read_dir(&*BUILT).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path("life").join(file.file_name())).unwrap();
        }
        let log = fs::File::create(folder.path("requests.log")).unwrap();
        let mut command = folder.program("python3");
        let mut process =
            Running::start(command.args(["-c", HOST]).stdout(Stdio::piped()).stderr(log));
        let port =
            BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let root = format!("http://127.0.0.1:{port}/");
        Self { process, url: format!("{root}life/"), root }
    }

    /// A site whose workers run this script before their first message.
    pub fn with_worker_script(folder: &Folder, script: &str) -> Self {
        let site = Self::start(folder);
        folder.write("life/worker.js", folder.read("life/worker.js") + script);
        site
    }
}
