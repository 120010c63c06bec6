//! What the web page does only when the server is its host.

use crate::browser::Browser;
use crate::page::END_KEY;
use crate::serve::Server;
use crate::support::{Folder, eventually};

#[test]
fn the_page_works_with_no_script() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, false));
    browser.go(&server.url);
    browser.reload();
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
    browser.await_text("#new [role=alert]", "'B9'");
    assert_eq!(browser.evaluate("document.querySelector('[name=rule]').value"), "B9");
    browser.await_text("#status", "generation 1, population 3");

    browser.go(&format!("{}?pattern=glider&auto=1", server.url));
    browser.await_text("#status", "generation 2, population 5");
}

#[test]
fn a_shared_link_gives_another_visitor_the_board_with_its_drawn_cells_and_its_ages() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.visit(&server.url);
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
    browser.visit(&server.url);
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

    browser.reload();
    browser.await_text("#pace", "flat out");
}

#[test]
fn the_page_notices_a_lost_server() {
    let folder = Folder::new();
    let (mut server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.visit(&server.url);
    server.process.end_with("KILL");
    assert!(browser.await_in_view("#silence").contains("not answering"));
}
