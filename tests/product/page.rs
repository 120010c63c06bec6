//! The web page, in a browser. Each test runs against both the server and the static site.

use serde_json::json;

use crate::browser::Browser;
use crate::serve::Server;
use crate::static_site::StaticSite;
use crate::support::{Folder, Running, eventually, shell};

/// Some of the canvas's colours.
pub const ALIVE: &str = "244,241,228";
const OLDEST: &str = "184,63,44";
const DEATH: &str = "255,140,26";
const DEATH_FROM_AGE: &str = "217,184,255";

pub const END_KEY: &str = "\u{e010}";

#[derive(Clone, Copy)]
enum Host {
    Server,
    Site,
}

impl Host {
    /// The page's address, and the process that serves it.
    fn start(self, folder: &Folder) -> (String, Running) {
        match self {
            Self::Server => {
                let Server { url, process, .. } = Server::start(folder, "");
                (url, process)
            }
            Self::Site => {
                let StaticSite { url, process, .. } = StaticSite::start(folder);
                (url, process)
            }
        }
    }
}

macro_rules! on_both_hosts {
    ($($test:ident,)*) => {
        mod on_the_server {
            $(#[test] fn $test() { super::$test(super::Host::Server) })*
        }
        mod on_the_site {
            $(#[test] fn $test() { super::$test(super::Host::Site) })*
        }
    };
}

on_both_hosts! {
    the_live_canvas_zooms_pans_draws_runs_uploads_and_downloads,
    no_reload_or_paste_wipes_a_drawing_and_undo_brings_back_a_replaced_board,
    a_phone_has_every_control_in_view_and_draws_only_when_that_is_meant,
    a_links_pace_outlasts_a_reload_and_ends_with_its_board,
    a_bad_link_gives_the_form_with_every_error_and_leaves_the_board,
    text_is_dropped_an_archives_member_is_chosen_and_a_rule_comes_with_its_pattern,
    the_keyboard_alone_draws_a_blinker_and_identifies_it,
    neighbours_zooms_to_the_cells_and_the_graph_has_their_peak,
}

fn the_live_canvas_zooms_pans_draws_runs_uploads_and_downloads(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    browser.visit(&format!("{url}?pattern=block&size=4000"));
    let [left, top, _] = browser.await_pixels(ALIVE, |[_, _, width]| (53..57).contains(&width));

    browser.click("#move");
    browser.drag("mouse", &[[[100, 200], [150, 230]]]);
    browser.await_pixels(ALIVE, |[x, y, _]| [x, y] == [left + 50, top + 30]);
    let wheel =
        json!({"type": "scroll", "x": left + 50, "y": top + 30, "deltaX": 0, "deltaY": 300});
    browser.send(
        "/actions",
        json!({"actions": [{"type": "wheel", "id": "wheel", "actions": [wheel]}]}),
    );
    browser.await_pixels(ALIVE, |[x, _, width]| (x - left - 50).abs() < 3 && width < 30);
    browser
        .drag("touch", &[[[left, top], [left - 50, top]], [[left + 100, top], [left + 150, top]]]);
    browser.await_pixels(ALIVE, |[_, _, width]| width > 50);

    browser.drag("mouse", &[[[100, 200]; 2]]);
    browser.await_text("#status", "generation 0, population 5");
    browser.click("#step");
    browser.await_text("#status", "generation 1, population 4");
    browser.click("#ages");
    browser.type_in("#speed", END_KEY);
    browser.await_text("#pace", "flat out");
    browser.click("#run");
    browser.await_pixels(OLDEST, |_| true);
    browser.click("#run");
    browser.await_text("#run", "Run");
    assert!(browser.generation() > 100);

    let name = "<img src=x onerror=document.title=1>";
    folder.write("odd.rle", format!("#N {name}\n#C </p><script>document.title=1</script>\n3o!"));
    browser.upload(&folder, &["odd.rle"]);
    assert_eq!(browser.await_text("#about h2", "img"), name);
    assert_eq!(browser.evaluate("document.title"), "teralife");
    folder.write("odd.rle", "#N Corrected\n4o!");
    browser.upload(&folder, &["odd.rle"]);
    browser.await_text("#about h2", "Corrected");

    browser.type_in("textarea", "o?o!");
    browser.click("#paste button");
    browser.await_text("textarea + .error", "Line 1");
    browser.clear("textarea");
    browser.type_in("textarea", "Try this:\nx = 3, y = 3\nbo$2bo$3o!");
    browser.click("#paste button");
    browser.await_text("#status", "population 5");
    browser.click("[href='board.rle']");
    eventually("the download", || folder.path("board.rle").exists().then_some(()));
    assert!(folder.read("board.rle").contains("bo$2bo$3o!"));
}

fn no_reload_or_paste_wipes_a_drawing_and_undo_brings_back_a_replaced_board(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    browser.visit(&format!("{url}?size=20x10&cells=0"));
    browser.tap(&[300, 400, 500]);
    let drawn = || {
        browser.await_board();
        browser.await_text("#status", "generation 0, population 3")
    };
    drawn();
    browser.reload();
    drawn();
    browser.go(&format!("{url}icon.svg"));
    browser.send("/back", json!({}));
    drawn();
    browser.go(&url);
    drawn();

    for (text, why) in [
        ("Dear class,\n...\nSee you on Monday.", "pattern"),
        ("...\n...\n", "live cells"),
        ("x = 3, y = 3\nbo$2bo", "cut short"),
    ] {
        browser.paste(text);
        browser.await_text("#message", why);
        drawn();
    }
    browser.paste("x = 3, y = 3, rule = LifeHistory\n.A$2.A$3A!");
    browser.await_text("#facts", "LifeHistory");
    browser.await_text("#facts", "unbounded plane");
    browser.click("#step");
    browser.press(" ");
    // The glider's five cells, and three that it has left.
    browser.await_text("#status", "generation 2, population 8");
    browser.click("#back");
    browser.await_text("#status", "generation 1,");
    for _ in 0..4 {
        browser.click("#undo");
    }
    drawn();
    browser.await_text("#facts", "20x10");
    browser.tap(&[600]);
    browser.await_text("#status", "population 4");
    browser.click("#undo");
    drawn();
    browser.click("#redo");
    browser.await_text("#status", "population 4");
    browser.click("#undo");
    drawn();
    browser.press("\u{e007}");
    eventually("a run", || (browser.generation() > 3).then_some(()));
    browser.click("#undo");
    drawn();
}

fn a_phone_has_every_control_in_view_and_draws_only_when_that_is_meant(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    for screen in [[320, 568], [844, 390]] {
        let browser = Browser::phone(&folder, screen);
        browser.visit(&format!("{url}?size=64x40&start_with=nothing"));
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), screen[0]);
        assert_eq!(browser.evaluate("document.documentElement.scrollHeight"), screen[1]);
        for control in ["#run", "#pace", "#clear", "#identify", "#open-panel", "#share", "#fit"] {
            browser.await_in_view(control);
        }

        browser.drag("touch", &[[[100, 260], [100, 140]]]);
        browser.drag("touch", &[[[100, 200], [106, 205]]]);
        browser.await_text("#status", "population 1");
        browser.await_pixels(ALIVE, |[_, _, width]| width >= 9);
        assert_eq!(browser.await_text("#status", ""), "generation 0, population 1");
        // A tap takes effect a moment after it is sent.
        browser.click("#draw");
        browser.await_true("draw.checked");
        browser.flick(&[[100, 160], [140, 160], [180, 160], [220, 160]]);
        browser.await_text("#status", "population 12");

        // The tap that follows a flick must not be lost.
        browser.click("#open-panel");
        browser.await_in_view("#close-panel");
        browser.type_in("[name=size]", "8");
        browser.type_in("textarea", "gosper-gun");
        browser.click("#paste button");
        assert!(browser.await_in_view("label:has([name=size]) + .error").contains("36x9"));
        browser.evaluate("document.querySelector('aside').scrollTo(0, 0)");
        browser.click("[data-name=gosper-gun]");
        browser.await_text("#facts", "unbounded plane");
        browser.await_true("!document.querySelector('aside').checkVisibility()");
    }
}

fn a_links_pace_outlasts_a_reload_and_ends_with_its_board(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    browser.visit(&format!("{url}?pattern=block&generation=500"));
    browser.click("#ages");
    browser.await_pixels(OLDEST, |_| true);
    browser.await_in_view("#age-legend");
    assert_eq!(browser.generation(), 500);

    browser.visit(&format!("{url}?auto=0.2"));
    browser.type_in("[name=rule]", "B36");
    eventually("a run", || (browser.generation() > 505).then_some(()));
    assert_eq!(browser.evaluate("document.querySelector('[name=rule]').value"), "B36");
    browser.reload();
    browser.await_text("#pace", "every 0.2 s");
    let reloaded_at = browser.generation();
    eventually("a run", || (browser.generation() > reloaded_at + 2).then_some(()));

    browser.click("[data-name=glider]");
    browser.await_text("#about", "glider");
    browser.await_text("#pace", "10 gen/s");
    browser.await_true("!location.search.includes('auto')");
}

fn a_bad_link_gives_the_form_with_every_error_and_leaves_the_board(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    browser.visit(&format!("{url}?pattern=glider"));
    browser.visit(&format!("{url}?size=99999&rule=NoSuchRule&density=2x&generation=soon"));
    browser.await_text("#status", "generation 0, population 5");
    browser.await_text("#message", "Generation: write a whole number");
    for (field, why) in [("size", "limit"), ("rule", "NoSuchRule"), ("density", "0 to 1")] {
        let error = browser.await_text(&format!("label:has([name={field}]) + .error"), why);
        assert!(!error.contains("--"), "{error}");
    }
    assert_eq!(browser.evaluate("document.querySelector('[name=size]').value"), "99999");

    browser.clear("[name=size]");
    browser.clear("[name=rule]");
    browser.type_in("[name=size]", "20x10");
    browser.click("[value=nothing]");
    browser.await_text("#status", "population 0");
    browser.await_true("document.querySelectorAll('#new .error').length == 0");
    // A small board is not left small on a large screen.
    browser.tap(&[400]);
    browser.await_pixels(ALIVE, |[_, _, width]| width > 34);
}

fn text_is_dropped_an_archives_member_is_chosen_and_a_rule_comes_with_its_pattern(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    browser.visit(&format!("{url}?pattern=block"));
    browser.drop_text("x = 3, y = 3\nbo$2bo$3o!");
    browser.await_text("#status", "population 5");

    folder.write("one.rle", "o!");
    folder.write("<b>seven.rle", "7o!");
    shell(&folder, "python3 -m zipfile -c both.zip one.rle '<b>seven.rle'").expect(0);
    browser.upload(&folder, &["both.zip"]);
    assert_eq!(browser.await_in_view(".choices button"), "<b>seven.rle");
    browser.click(".choices button");
    browser.await_text("#status", "population 7");

    // Under each of these rules, a cell is born to the east of a live one.
    let table = "n_states:2\nneighborhood:oneDimensional\nsymmetries:none\n0,1,0,1\n";
    for name in ["Together", "Later"] {
        folder.write(&format!("{name}.rule"), format!("@RULE {name}\n@TABLE\n{table}"));
        folder.write(&format!("{name}.rle"), format!("x = 1, y = 1, rule = {name}\no!"));
    }
    browser.upload(&folder, &["Together.rle", "Together.rule"]);
    browser.await_text("#facts", "Together");
    browser.upload(&folder, &["Later.rle"]);
    browser.await_text("#new .error", "open Later.rule too");
    browser.upload(&folder, &["Later.rule"]);
    browser.await_text("#facts", "Later");
    browser.reload();
    browser.await_board();
    browser.press(" ");
    browser.await_text("#status", "generation 1, population 2");
}

fn the_keyboard_alone_draws_a_blinker_and_identifies_it(host: Host) {
    const RIGHT_KEY: &str = "\u{e014}";
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    browser.visit(&format!("{url}?size=500&start_with=nothing"));
    for key in ["d", RIGHT_KEY, "d", RIGHT_KEY, "d", RIGHT_KEY, "d", "d", "i"] {
        browser.press(key);
    }
    browser.await_text("#cursor", "Cell 3, 0");
    browser.await_text("#notes", "the blinker");

    browser.click("[data-name=acorn]");
    browser.await_text("#status", "population 7");
    browser.press("i");
    browser.await_text("#notes", "633");
}

fn neighbours_zooms_to_the_cells_and_the_graph_has_their_peak(host: Host) {
    let folder = Folder::new();
    let (url, _host) = host.start(&folder);
    let browser = Browser::open(&folder, true);
    // Each blinker is far from the middle of the two.
    browser.visit(&format!("{url}?pattern=3o300000$300000b3o!"));
    browser.click("#counts");
    browser.await_in_view("#count-legend");
    browser.await_pixels(DEATH, |_| true);
    browser.await_true("!document.getElementById('too-old').checkVisibility()");

    browser.visit(&format!("{url}?pattern=block&max_age=3&generation=2"));
    browser.await_in_view("#too-old");
    browser.await_pixels(DEATH_FROM_AGE, |_| true);

    browser.visit(&format!("{url}?pattern=r-pentomino&generation=1103"));
    browser.await_text("#status", "generation 1103, population 116");
    browser.click("#graphs");
    // LifeWiki gives the peak as 319, at generation 821.
    browser.await_true("graph.ariaLabel?.includes('peak is 319')");
}
