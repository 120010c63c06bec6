//! The real window, on a display of its own, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Ended, Folder, Running, eventually, faulty_loader, signal};

struct Desktop {
    teralife: Running,
    server: Running,
    display: String,
    window: String,
    folder: Folder,
}

impl Desktop {
    const WIDTH: usize = 1280;

    fn open(arguments: &str) -> Self {
        Self::open_in(Folder::new(), arguments)
    }

    fn open_in(folder: Folder, arguments: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-screen",
                "0",
                "1280x800x24",
                "-noreset",
                "-nolisten",
                "tcp",
                "-fbdir",
            ])
            .arg(folder.path(""));
        let mut server = Running(
            server
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("this test needs Xvfb"),
        );
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut command = folder.command(arguments);
        // With no way to the system's file dialog, the window uses its own.
        command.env("PATH", "").env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.env("LD_LIBRARY_PATH", folder.path(""));
        command.stderr(std::fs::File::create(folder.path("log")).unwrap());
        let teralife = Running(
            command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap(),
        );
        let mut desktop = Self { teralife, server, display, window: String::new(), folder };
        desktop.window = eventually("the window", || {
            Some(desktop.xdotool("search --name teralife.\\|")).filter(|id| !id.is_empty())
        });
        desktop.xdotool("windowfocus --sync WINDOW");
        desktop
    }

    fn xdotool(&self, arguments: &str) -> String {
        let arguments = arguments.replace("WINDOW", &self.window);
        Ended::of(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display))
            .out
            .trim()
            .into()
    }

    #[track_caller]
    fn await_title(&self, part: &str) -> String {
        eventually(part, || {
            Some(self.xdotool("getwindowname WINDOW")).filter(|title| title.contains(part))
        })
    }

    fn generation(&self) -> u64 {
        self.await_title("generation ")
            .split(' ')
            .skip_while(|&word| word != "generation")
            .nth(1)
            .unwrap()
            .parse()
            .unwrap()
    }

    /// Left, top, width and height of the pixels in the live cells' colour.
    fn live_pixels(&self) -> Option<[i32; 4]> {
        let screen = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let (pixels, _) = screen[screen.len() - Self::WIDTH * 800 * 4..].as_chunks::<4>();
        // Only solid runs count: text and the minimap have the same colour.
        let is_live = |run: &[[u8; 4]]| run.iter().all(|pixel| pixel[..3] == [0xe4, 0xf1, 0xf4]);
        let runs = pixels.windows(12).enumerate().filter(|(_, run)| is_live(run));
        let live = runs.flat_map(|(start, _)| [start, start + 11]);
        let (xs, ys): (Vec<_>, Vec<_>) =
            live.map(|at| ((at % Self::WIDTH) as i32, (at / Self::WIDTH) as i32)).unzip();
        let (left, top) = (*xs.iter().min()?, *ys.iter().min()?);
        Some([left, top, xs.iter().max()? + 1 - left, ys.iter().max()? + 1 - top])
    }

    #[track_caller]
    fn await_pixels(&self, what: &str, wanted: impl Fn([i32; 4]) -> bool) -> [i32; 4] {
        // The first frames come before the layout has settled.
        let still = |&found: &[i32; 4]| {
            sleep(Duration::from_secs(1));
            self.live_pixels() == Some(found)
        };
        eventually(what, || self.live_pixels().filter(|&found| wanted(found)).filter(still))
    }

    /// The processor time that teralife has had, in ticks.
    fn ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.teralife.0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }
}

#[test]
fn keys_step_run_and_pause_on_each_engine_and_adapter() {
    for engine in ["--adapter vulkan", "--adapter opengl", "--engine cpu"] {
        let desktop = Desktop::open(&format!("r-pentomino --size 256 --paused {engine}"));
        desktop.await_title("generation 0 | population 5 ");
        desktop.await_pixels("the pattern", |[_, _, width, height]| width == 191 && height == 191);
        desktop.xdotool("key space space");
        desktop.await_title("generation 2 | population 7 ");

        desktop.xdotool("key --repeat 12 plus");
        desktop.await_title("flat out");
        desktop.xdotool("key Return");
        eventually("a run", || (desktop.generation() > 2000).then_some(()));
        desktop.await_title("gen/s, ");
        desktop.xdotool("key Return");
        desktop.await_title("paused");
        let generation = desktop.generation();
        eventually("an idle second", || {
            let before = desktop.ticks();
            sleep(Duration::from_secs(1));
            (desktop.ticks() == before).then_some(())
        });
        assert_eq!(desktop.generation(), generation);
    }
}

#[test]
fn the_mouse_zooms_about_the_pointer_and_pans_and_the_window_survives_being_hidden() {
    let desktop = Desktop::open("block --size 100 --paused");
    let block = desktop.await_pixels("a block of 64-pixel cells", |[_, _, width, height]| {
        width == 127 && height == 127
    });
    let [left, top, ..] = block;

    for (button, moved) in [(1, 50), (2, 100)] {
        desktop.xdotool(&format!(
            "mousemove 100 300 mousedown {button} mousemove 150 270 mouseup {button}"
        ));
        desktop
            .await_pixels("the drag", |[x, y, ..]| x == left + moved && y == top - moved * 3 / 5);
    }
    desktop.xdotool("key f");
    desktop.await_pixels("the fit", |found| found == block);
    desktop.xdotool("key Right");
    let [left, ..] =
        desktop.await_pixels("the arrow's pan", |[x, ..]| (left - 80..left - 60).contains(&x));

    desktop.xdotool(&format!("mousemove {left} {top} click --repeat 4 5"));
    desktop.await_pixels("the zoom", |[x, y, width, _]| {
        width < 70 && (x - left).abs() <= 1 && (y - top).abs() <= 1
    });

    desktop.xdotool("windowunmap --sync WINDOW windowsize WINDOW 1 1 windowmap --sync WINDOW windowsize --sync WINDOW 600 400");
    desktop.xdotool("windowfocus --sync WINDOW key f");
    desktop.await_pixels("the block in the smaller window", |[x, _, width, _]| {
        [x, width] == [237, 127]
    });
}

#[test]
fn a_whole_visit_makes_a_world_draws_pastes_runs_rewinds_and_saves() {
    let desktop = Desktop::open("block --size 64 --paused");
    let slowly = |commands: &[&str]| {
        for command in commands {
            desktop.xdotool(command);
            sleep(Duration::from_millis(1500));
        }
    };
    slowly(&["key ctrl+shift+n type Life:T40", "mousemove 535 417 click 1", "key Return"]);
    desktop.await_title("generation 0 | population 0 ");

    // The 40 cells are about 17 pixels each.
    slowly(&["key F2", "mousemove 410 200 mousedown 1 mousemove 443 200 mouseup 1"]);
    desktop.await_title("population 3 ");

    desktop.folder.write("post.txt", "Try this one:\n\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    let mut xclip = Command::new("xclip");
    xclip
        .args(["-quiet", "-selection", "clipboard"])
        .arg(desktop.folder.path("post.txt"))
        .env("DISPLAY", &desktop.display);
    let _clipboard = Running(
        xclip.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("this test needs xclip"),
    );
    slowly(&["mousemove 800 300", "key ctrl+v", "click 1"]);
    desktop.await_title("population 8 ");

    desktop.xdotool("key Return");
    eventually("a run", || (desktop.generation() > 8).then_some(()));
    desktop.xdotool("key Return");
    desktop.await_title("paused");
    sleep(Duration::from_secs(1));
    let earlier = desktop.generation() - 2;
    desktop.xdotool("key BackSpace BackSpace");
    desktop.await_title(&format!("generation {earlier} "));

    // Enter keeps the design, which is generation 0.
    slowly(&["key ctrl+s", "key Return", "sleep 1", "type kept.rle", "key Return"]);
    eventually("the file", || desktop.folder.path("kept.rle").exists().then_some(()));
    let saved = desktop.folder.report("kept.rle --generations 0");
    assert_eq!(
        ["width", "generation", "population"].map(|key| saved[key].as_u64().unwrap()),
        [40, 0, 8]
    );
}

#[test]
fn the_world_is_autosaved_on_leaving_and_offered_next_time() {
    let mut desktop = Desktop::open("r-pentomino --size 50 --paused");
    desktop.await_title("generation 0 ");
    desktop.xdotool("key space space");
    desktop.await_title("generation 2 ");
    desktop.xdotool("key ctrl+q");
    assert!(desktop.teralife.0.wait().unwrap().success());

    let desktop = Desktop::open_in(desktop.folder, "--paused");
    eventually("the autosave", || {
        desktop.xdotool("key c sleep 1");
        desktop
            .xdotool("getwindowname WINDOW")
            .contains("generation 2 | population 7 ")
            .then_some(())
    });
}

#[test]
fn an_edit_outlasts_a_kill_and_is_offered_beside_another_world() {
    let mut desktop = edited_in(Folder::new(), "");
    eventually("the autosave", || {
        desktop.folder.path("state/teralife/last-2.tlife").exists().then_some(())
    });
    desktop.teralife.end_with("KILL");

    let desktop = Desktop::open_in(desktop.folder, "glider --paused");
    eventually("the edit", || {
        desktop.xdotool("key c sleep 1");
        desktop
            .xdotool("getwindowname WINDOW")
            .contains("generation 2 | population 5 ")
            .then_some(())
    });
    desktop.xdotool("key ctrl+z");
    desktop.await_title("generation 2 | population 4 ");
}

/// A block with one more cell drawn beside it, two generations on, where the device can be lost.
fn edited_on_a_losing_device() -> Desktop {
    edited_in(Folder::new(), "--adapter vulkan")
}

fn edited_in(folder: Folder, engine: &str) -> Desktop {
    faulty_loader(&folder);
    let desktop = Desktop::open_in(folder, &format!("block --size 64 --paused {engine}"));
    desktop.await_pixels("the block", |[_, _, width, _]| width == 127);
    desktop.xdotool("key space space");
    desktop.await_title("generation 2 ");
    desktop.xdotool("key F2 sleep 1 mousemove 300 300 sleep 1 click 1");
    desktop.await_title("population 5 ");
    desktop
}

impl Desktop {
    /// Loses the device at its next wait, which a frame brings about.
    fn lose_the_device(&self) {
        self.folder.write("lose", "");
        eventually("the loss", || {
            self.xdotool("mousemove 300 310 mousemove 300 300");
            (!self.folder.path("lose").exists()).then_some(())
        });
    }

    #[track_caller]
    fn assert_autosaved(&mut self, status: i32) {
        assert_eq!(self.teralife.0.wait().unwrap().code(), Some(status));
        let kept = self.folder.report("state/teralife/last.tlife --generations 0");
        assert_eq!([&kept["generation"], &kept["population"]], [2, 5]);
    }
}

#[test]
fn the_window_recovers_from_a_lost_device_and_a_signal_autosaves_its_world() {
    // The engine has the window's own device, a second device, or none.
    for (is_hardware, engine) in [(true, ""), (false, "--engine gpu"), (false, "")] {
        let folder = Folder::new();
        is_hardware.then(|| folder.write("hardware", ""));
        let mut desktop = edited_in(folder, engine);
        desktop.lose_the_device();
        desktop.xdotool("sleep 2 key space");
        desktop.await_title("generation 3 | population 4 ");
        desktop.await_pixels("the block again", |[_, _, width, _]| width == 127);
        desktop.xdotool("key ctrl+z");
        desktop.await_title("generation 2 | population 5 ");
        signal(desktop.teralife.0.id(), "TERM");
        desktop.assert_autosaved(0);
    }
}

#[test]
fn the_window_passes_over_an_adapter_that_does_not_work() {
    // With the first fault, OpenGL draws and steps. With the second, the faulty adapter still draws.
    for (fault, engine) in [("no-kernels", "--engine gpu"), ("miscompile", "")] {
        let folder = Folder::new();
        faulty_loader(&folder);
        folder.write("hardware", "");
        folder.write(fault, "0");
        let arguments = format!("r-pentomino --size 256 --paused {engine}");
        let desktop = Desktop::open_in(folder, &arguments);
        desktop.await_pixels("the pattern", |[_, _, width, _]| width == 191);
        desktop.xdotool("key space space");
        desktop.await_title("generation 2 | population 7 ");
        let said = desktop.folder.read("log");
        assert!(said.contains("an adapter is passed over"), "{said}");
        assert_eq!(said.contains("the cpu engine is used"), engine.is_empty(), "{said}");
    }
}

#[test]
fn the_world_is_autosaved_when_a_lost_device_cannot_be_opened_again() {
    let mut desktop = edited_on_a_losing_device();
    desktop.folder.write("refuse", "");
    desktop.lose_the_device();
    desktop.assert_autosaved(1);
}

#[test]
fn the_world_is_autosaved_when_the_display_goes_away() {
    let mut desktop = edited_on_a_losing_device();
    desktop.server.end_with("TERM");
    desktop.assert_autosaved(1);
}

#[test]
fn the_balls_have_a_window_of_their_own_with_lifes_keys() {
    let mut desktop = Desktop::open("balls --paused");
    desktop.await_title("10 balls | step 0 | paused");
    assert!(desktop.xdotool("getwindowgeometry WINDOW").contains("800x436"));
    desktop.xdotool("key space space");
    desktop.await_title("step 2 | paused");
    for command in ["key g", "mousemove 700 18 click 1", "key ctrl+a type 25"] {
        desktop.xdotool(command);
        sleep(Duration::from_secs(1));
    }
    desktop.xdotool("key Return");
    desktop.await_title("25 balls | step 0 | paused");
    desktop.xdotool("key ctrl+q");
    assert!(desktop.teralife.0.wait().unwrap().success());
}

#[test]
fn life_waits_while_its_window_shows_the_balls() {
    let desktop = Desktop::open("r-pentomino --size 50 --paused");
    desktop.xdotool("key space space");
    desktop.await_title("generation 2 ");
    desktop.xdotool("key ctrl+b");
    eventually("some steps", || {
        Some(desktop.await_title("10 balls")).filter(|title| !title.ends_with("step 0"))
    });
    desktop.xdotool("key ctrl+b");
    desktop.await_title("generation 2 | population 7 ");
}
