//! Real Chromium, through ChromeDriver.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Running, eventually};

const NO_GPU: &str = "--disable-gpu";
const WEBGPU: &str = "--enable-unsafe-webgpu --use-webgpu-adapter=swiftshader \
    --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader";

pub struct Browser {
    session: String,
    agent: ureq::Agent,
    _driver: Running,
}

impl Browser {
    pub fn open(folder: &Folder, with_scripts: bool) -> Self {
        Self::with_options(folder, with_scripts, NO_GPU, json!({}))
    }

    /// With WebGPU on a software adapter.
    pub fn with_webgpu(folder: &Folder) -> Self {
        Self::with_options(folder, true, WEBGPU, json!({}))
    }

    /// A screen of this size, with touch.
    pub fn phone(folder: &Folder, [width, height]: [u32; 2]) -> Self {
        let screen = json!({"width": width, "height": height, "pixelRatio": 1, "touch": true});
        Self::with_options(
            folder,
            true,
            NO_GPU,
            json!({"mobileEmulation": {"deviceMetrics": screen}}),
        )
    }

    fn with_options(folder: &Folder, with_scripts: bool, gpu: &str, mut options: Value) -> Self {
        let mut driver =
            Running::start(folder.program("chromedriver").arg("--port=0").stdout(Stdio::piped()));
        let mut lines =
            BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        let mut flags = Vec::from_iter(
            "--headless --disable-quic --no-first-run --disable-background-networking \
             --disable-component-update --disable-sync --no-proxy-server --window-size=1200,800"
                .split_whitespace(),
        );
        flags.extend(gpu.split_whitespace());
        flags.extend((folder.path("").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        let prefs = json!({
            "profile.managed_default_content_settings.javascript": if with_scripts { 1 } else { 2 },
            "download.default_directory": folder.path(""),
        });
        let agent =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut browser = Self {
            session: format!("http://127.0.0.1:{}/session", port.unwrap()),
            agent,
            _driver: driver,
        };
        (options["args"], options["prefs"]) = (json!(flags), prefs);
        let options = json!({"goog:chromeOptions": options, "timeouts": {"script": 300_000}});
        let made = browser.send("", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session +=
            &format!("/{}", made["sessionId"].as_str().unwrap_or_else(|| panic!("{made}")));
        browser
    }

    pub fn send(&self, command: &str, body: Value) -> Value {
        let mut reply =
            self.agent.post(format!("{}{command}", self.session)).send_json(body).unwrap();
        reply.body_mut().read_json::<Value>().unwrap()["value"].take()
    }

    pub fn go(&self, url: &str) {
        self.send("/url", json!({"url": url}));
    }

    /// Goes to the page, and waits until its script shows a board.
    pub fn visit(&self, url: &str) {
        self.go(url);
        self.await_board();
    }

    pub fn await_board(&self) {
        self.await_true("document.querySelector('#library a[data-name]') !== null");
        self.await_text("#status", "generation");
    }

    pub fn reload(&self) {
        self.send("/refresh", json!({}));
    }

    /// ChromeDriver's scripts run even where the page's do not.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.send("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    #[track_caller]
    pub fn act(&self, selector: &str, action: &str, body: Value) {
        let found = self.send("/element", json!({"using": "css selector", "value": selector}));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        assert_eq!(self.send(&format!("/element/{id}/{action}"), body), Value::Null, "{selector}");
    }

    pub fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    pub fn type_in(&self, selector: &str, text: &str) {
        self.act(selector, "value", json!({"text": text}));
    }

    #[track_caller]
    pub fn await_text(&self, selector: &str, part: &str) -> String {
        let text = || self.evaluate(&format!("document.querySelector('{selector}')?.textContent"));
        eventually(part, || text().as_str().filter(|text| text.contains(part)).map(String::from))
    }

    pub fn clear(&self, selector: &str) {
        self.act(selector, "clear", json!({}));
    }

    /// Presses a key wherever the focus is.
    pub fn press(&self, key: &str) {
        let actions = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        self.send(
            "/actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": actions}]}),
        );
    }

    /// As Ctrl+V does, outside any field.
    pub fn paste(&self, text: &str) {
        self.send_text("new ClipboardEvent('paste', {clipboardData: data, bubbles: true})", text);
    }

    pub fn drop_text(&self, text: &str) {
        self.send_text("new DragEvent('drop', {dataTransfer: data, bubbles: true})", text);
    }

    /// Sends an event whose `data` has the text.
    fn send_text(&self, event: &str, text: &str) {
        let text = json!(text);
        self.evaluate(&format!(
            "(data => (data.setData('text', {text}), document.body.dispatchEvent({event})))(new DataTransfer())"
        ));
    }

    /// Chooses some of a folder's files in the page's form.
    pub fn upload(&self, folder: &Folder, names: &[&str]) {
        let paths =
            Vec::from_iter(names.iter().map(|name| folder.path(name).display().to_string()));
        self.type_in("#upload", &paths.join("\n"));
    }

    /// Clicks some cells in a row, and so draws them.
    pub fn tap(&self, xs: &[i64]) {
        xs.iter().for_each(|&x| self.drag("mouse", &[[[x, 350]; 2]]));
    }

    #[track_caller]
    pub fn await_true(&self, expression: &str) {
        eventually(expression, || (self.evaluate(expression) == true).then_some(()));
    }

    /// Waits for an element that is wholly on the screen, and returns its text.
    #[track_caller]
    pub fn await_in_view(&self, selector: &str) -> String {
        self.await_true(&format!(
            "(r => r?.height > 0 && r.top >= 0 && r.bottom <= innerHeight && r.left >= 0 && r.right <= innerWidth)(document.querySelector('{selector}')?.getBoundingClientRect())"
        ));
        self.await_text(selector, "")
    }

    pub fn generation(&self) -> u64 {
        self.await_text("#status", "generation").split([' ', ',']).nth(1).unwrap().parse().unwrap()
    }

    /// Left, top and width, in the window, of the canvas's pixels in this colour.
    #[track_caller]
    pub fn await_pixels(&self, colour: &str, wanted: impl Fn([i64; 3]) -> bool) -> [i64; 3] {
        let search = format!(
            "(c => {{ const d = c.getContext('2d').getImageData(0, 0, c.width, c.height).data, xs = [], ys = [];
             for (let i = 0; i < d.length; i += 4) if (d[i] > 100 && d.slice(i, i + 3).join() == '{colour}')
               xs.push(i / 4 % c.width), ys.push(Math.floor(i / 4 / c.width));
             xs.sort((a, b) => a - b);
             return [xs[0], ys[0] + Math.round(c.getBoundingClientRect().top), xs.at(-1) - xs[0]] }})(canvas)"
        );
        eventually(colour, || {
            serde_json::from_value(self.evaluate(&search)).ok().filter(|&found| wanted(found))
        })
    }

    /// A finger moves quickly through `points`, and is lifted while it still moves.
    pub fn flick(&self, points: &[[i64; 2]]) {
        let touch = |kind: &str, fingers: Value| {
            let params = json!({"type": kind, "touchPoints": fingers});
            self.send(
                "/goog/cdp/execute",
                json!({"cmd": "Input.dispatchTouchEvent", "params": params}),
            );
        };
        for (index, [x, y]) in points.iter().enumerate() {
            let kind = if index == 0 { "touchStart" } else { "touchMove" };
            touch(kind, json!([{"x": x, "y": y}]));
        }
        touch("touchEnd", json!([]));
    }

    /// Each pointer goes down at one point, and up at another.
    pub fn drag(&self, kind: &str, strokes: &[[[i64; 2]; 2]]) {
        let to = |[x, y]: [i64; 2]| json!({"type": "pointerMove", "x": x, "y": y, "duration": 50});
        let pointers = strokes.iter().enumerate().map(|(index, &[start, end])| {
            let actions = [to(start), json!({"type": "pointerDown", "button": 0}), to(end), json!({"type": "pointerUp", "button": 0})];
            json!({"type": "pointer", "id": format!("{kind}{index}"), "parameters": {"pointerType": kind}, "actions": actions})
        });
        assert_eq!(
            self.send("/actions", json!({"actions": Vec::from_iter(pointers)})),
            Value::Null
        );
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.session).call();
    }
}
