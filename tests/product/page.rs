//! The web page, in a browser.

use serde_json::json;

use crate::browser::Browser;
use crate::serve::Server;
use crate::support::{Folder, eventually};

const ALIVE: &str = "244,241,228";
const END_KEY: &str = "\u{e010}";

#[test]
fn the_page_works_with_no_script() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, false));
    browser.go(&server.url);
    browser.send("/refresh", json!({}));
    browser.await_text("#status", "generation 1,");

    browser.type_in("[name=size]", "5x4");
    browser.type_in("#new [name=pattern]", "blinker");
    browser.click("#paste button");
    browser.await_text("#status", "generation 0, population 3");
    browser.click("footer.still button");
    browser.await_text("#status", "generation 1,");
    assert_eq!(browser.await_text("#board", "O"), "     \n  O  \n  O  \n  O  \n");

    browser.click("#share button");
    let link = browser.await_text("#link", "?shared=");
    browser.go(&link);
    browser.await_text("#status", "generation 1, population 3");

    browser.type_in("[name=rule]", "B9");
    browser.click("#new button");
    browser.await_text("[role=alert]", "'B9'");

    browser.go(&format!("{}?pattern=glider&auto=1", server.url));
    browser.await_text("#status", "generation 2, population 5");
}

#[test]
fn the_live_canvas_zooms_pans_draws_runs_uploads_and_downloads() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.go(&format!("{}?pattern=block&size=4000", server.url));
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
    browser.await_pixels("184,63,44", |_| true);
    browser.click("#run");
    browser.await_text("#run", "Run");
    assert!(browser.generation() > 100);

    let name = "<img src=x onerror=document.title=1>";
    folder.write("odd.rle", format!("#N {name}\n#C </p><script>document.title=1</script>\n3o!"));
    browser.type_in("#upload", folder.path("odd.rle").to_str().unwrap());
    assert_eq!(browser.await_text("#about h2", "img"), name);
    assert_eq!(browser.evaluate("document.title"), "teralife");
    folder.write("odd.rle", "#N Corrected\n4o!");
    browser.type_in("#upload", folder.path("odd.rle").to_str().unwrap());
    browser.await_text("#about h2", "Corrected");

    browser.type_in("textarea", "o?o!");
    browser.click("#paste button");
    browser.await_text("textarea + .error", "Line 1");
    browser.clear("textarea");
    browser.type_in("textarea", "Try this:\nx = 3, y = 3\nbo$2bo$3o!");
    browser.click("#paste button");
    browser.await_text("#status", "population 5");
    browser.click("[href='/board.rle']");
    eventually("the download", || folder.path("board.rle").exists().then_some(()));
    assert!(folder.read("board.rle").contains("bo$2bo$3o!"));
}

#[test]
fn a_shared_link_gives_another_visitor_the_board_with_its_drawn_cells_and_its_ages() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.go(&server.url);
    for (field, text) in [("size", "20x10"), ("cells", "50"), ("seed", "42"), ("max_age", "10")] {
        browser.type_in(&format!("[name={field}]"), text);
    }
    browser.click("#soup button");
    browser.await_text("#facts", "20x10 torus · B3/S23 · maximum age 10 · seed 42");
    browser.await_text("#download-note", "maximum age");
    assert_eq!(browser.evaluate("document.querySelector('[name=seed]').value"), "42");
    browser.press(" ");
    browser.await_text("#status", "generation 1,");
    browser.drag("mouse", &[[[300, 300], [560, 300]]]);
    browser.click("#share button");
    let link = browser.await_in_view("#link");
    browser.await_in_view("#code svg");

    let link = link.strip_prefix(&server.url).unwrap();
    let shared = server.get("student", link);
    assert_eq!(shared.lines().next().unwrap(), browser.await_text("#status", ""));
    assert_ne!(shared, server.get("other", "?size=20x10&cells=50&seed=42&max_age=10&generation=1"));
    let fetch =
        "fetch('/?generation=12', {headers: {accept: 'text/plain'}}).then(reply => reply.text())";
    assert_eq!(browser.evaluate(fetch), server.get("student", "?generation=12"));
    assert_eq!(server.get("late", link), shared);
}

#[test]
fn a_new_board_gets_nothing_that_was_meant_for_the_old_one() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.go(&server.url);
    browser.type_in("#speed", END_KEY);
    browser.click("#run");
    eventually("a run", || (browser.generation() > 1000).then_some(()));
    browser.type_in("[name=seed]", "7");
    browser.click("#soup button");
    browser.await_text("#facts", "seed 7");
    browser.await_text("#status", "generation 0,");
    browser.await_text("#run", "Run");

    // Another tab makes a board of the same size, before this one has looked for changes.
    let status = server.get("other", "?seed=8&rule=B36/S23").lines().next().unwrap().to_owned();
    browser.evaluate("fetch('/?seed=8&rule=B36/S23').then(() => step.click())");
    browser.await_text("#facts", "B36/S23 · seed 8");
    browser.await_text("#status", &status);
    browser.evaluate("fetch('/?seed=9').then(() => null)");
    browser.await_text("#facts", "B3/S23 · seed 9");

    browser.send("/refresh", json!({}));
    browser.await_text("#pace", "flat out");
}

#[test]
fn no_reload_or_paste_wipes_a_drawing_and_undo_brings_back_a_replaced_board() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.go(&format!("{}?size=20x10&cells=0", server.url));
    for x in [300, 400, 500] {
        browser.drag("mouse", &[[[x, 350]; 2]]);
    }
    let drawn = || browser.await_text("#status", "generation 0, population 3");
    drawn();
    browser.send("/refresh", json!({}));
    drawn();
    browser.go(&format!("{}icon.svg", server.url));
    browser.send("/back", json!({}));
    drawn();
    browser.go(&server.url);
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
    browser.click("#undo");
    browser.await_text("#status", "population 2");
    browser.click("#redo");
    drawn();
    browser.press("\u{e007}");
    eventually("a run", || (browser.generation() > 3).then_some(()));
    browser.click("#undo");
    drawn();
}

#[test]
fn a_phone_draws_by_touch_and_shows_an_error_by_its_field() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::phone(&folder));
    browser.go(&server.url);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 390);
    browser.await_in_view("#clear");
    browser.click("#clear");
    browser.await_text("#status", "population 0");
    browser.drag("touch", &[[[100, 300], [106, 305]]]);
    browser.await_text("#status", "population 1");
    browser.await_pixels(ALIVE, |[_, _, width]| width >= 9);
    browser.drag("touch", &[[[100, 200], [220, 200]]]);
    browser.await_text("#status", "population 12");
    browser.click("#undo");
    browser.await_text("#status", "population 1");

    browser.type_in("[name=size]", "9999");
    browser.click("#soup button");
    let why = browser.await_in_view("label:has([name=size]) + .error");
    assert!(why.contains("4096") && !why.contains("--"), "{why}");
    browser.clear("[name=size]");
    browser.type_in("[name=size]", "8");
    browser.type_in("textarea", "gosper-gun");
    browser.click("#paste button");
    browser.await_text("label:has([name=size]) + .error", "36x9");
    browser.await_true("document.querySelectorAll('#new .error').length == 1");

    browser.click("[data-name=gosper-gun]");
    browser.await_text("#facts", "unbounded plane");
    browser.await_in_view("#status");
}

#[test]
fn the_page_shows_ages_while_paused_keeps_typing_under_auto_and_notices_a_lost_server() {
    let folder = Folder::new();
    let (mut server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.go(&format!("{}?pattern=block&generation=500", server.url));
    browser.click("#ages");
    browser.await_pixels("184,63,44", |_| true);
    browser.await_in_view("#age-legend");
    assert_eq!(browser.generation(), 500);

    browser.go(&format!("{}?auto=0.2", server.url));
    browser.type_in("[name=rule]", "B36");
    eventually("a run", || (browser.generation() > 505).then_some(()));
    assert_eq!(browser.evaluate("document.querySelector('[name=rule]').value"), "B36");
    server.process.end_with("KILL");
    assert!(browser.await_in_view("#silence").contains("not answering"));
}
