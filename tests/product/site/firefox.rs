//! The site in Firefox with no WebGPU, through Firefox's own protocol, Marionette.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::static_site::StaticSite;
use crate::support::{Folder, Running, eventually};

const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("dom.webgpu.enabled", false);
user_pref("network.proxy.type", 0);
"#;

struct Firefox {
    connection: BufReader<TcpStream>,
    _process: Running,
}

impl Firefox {
    fn open(folder: &Folder) -> Self {
        fs::create_dir(folder.path("profile")).unwrap();
        folder.write("profile/user.js", PREFERENCES);
        let mut command = folder.program("firefox-esr");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]);
        command.arg(folder.path("profile")).env("HOME", folder.path(""));
        let process = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        let port: u16 = eventually("Marionette's port", || {
            fs::read_to_string(folder.path("profile/MarionetteActivePort"))
                .ok()?
                .trim()
                .parse()
                .ok()
        });
        let connection = BufReader::new(TcpStream::connect(("127.0.0.1", port)).unwrap());
        let mut firefox = Self { connection, _process: process };
        let _greeting = firefox.receive();
        firefox.send("NewSession", json!({}));
        firefox
    }

    /// A message is its length, a colon, and then JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        let length = String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap();
        let mut message = vec![0; length];
        self.connection.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }

    fn send(&mut self, command: &str, parameters: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{command}"), parameters]).to_string();
        write!(self.connection.get_mut(), "{}:{message}", message.len()).unwrap();
        let (_, _, error, mut result): (u8, u32, Value, Value) =
            serde_json::from_value(self.receive()).unwrap();
        assert_eq!(error, Value::Null, "{command}");
        result["value"].take()
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        self.send("ExecuteScript", json!({"script": format!("return {expression}"), "args": []}))
    }

    fn click(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector('{selector}').click()"));
    }

    #[track_caller]
    fn await_text(&mut self, selector: &str, part: &str) {
        let text = format!("document.querySelector('{selector}')?.textContent ?? ''");
        eventually(part, || self.evaluate(&text).as_str()?.contains(part).then_some(()));
    }
}

#[test]
fn the_site_runs_on_the_cpu_in_firefox() {
    let folder = Folder::new();
    let (site, mut firefox) = (StaticSite::start(&folder), Firefox::open(&folder));
    firefox.send("Navigate", json!({"url": site.url}));
    firefox.await_text("#rate", "cell updates a second on the CPU");

    let native = folder.report("--size 1024 --seed 1 --generations 100 --engine cpu");
    firefox
        .send("Navigate", json!({"url": format!("{}?size=1024&seed=1&generation=100", site.url)}));
    firefox.await_text("#status", &format!("generation 100, population {}", native["population"]));
    firefox.await_text("#notes", "no WebGPU, so the cpu engine is used");

    firefox.click("[data-name=acorn]");
    firefox.await_text("#status", "generation 0, population 7");
    firefox.click("#identify");
    firefox.await_text("#notes", "633");
    firefox.send("Refresh", json!({}));
    firefox.await_text("#status", "generation 0, population 7");

    let link = format!("{}?pattern=acorn&generation=2^40", site.url);
    firefox.send("Navigate", json!({"url": link}));
    firefox.await_text("#status", "generation 1099511627776, population 633");
}
