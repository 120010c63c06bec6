//! A board outlasts a reload, a lost network, another tab and a crash.

use serde_json::json;

use super::digest_of_board;
use crate::browser::Browser;
use crate::static_site::StaticSite;
use crate::support::{Folder, eventually};

#[test]
fn small_and_large_boards_come_back_with_no_network() {
    let folder = Folder::new();
    let (mut site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    browser.visit(&site.url);
    browser.await_true("navigator.serviceWorker.controller !== null");
    site.process.end_with("KILL");

    for size in [30, 8200] {
        browser.visit(&format!("{}?size={size}&generation=20", site.url));
        browser.await_text("#status", "generation 20,");
        browser.press("d");
        browser.press(" ");
        browser.await_text("#status", "generation 21,");
        let digest = digest_of_board(&folder, &browser);
        browser.reload();
        browser.await_text("#status", "generation 21,");
        assert_eq!(digest_of_board(&folder, &browser), digest, "{size}");
    }

    browser.click("#earlier");
    browser.await_text("#facts", "30x30");
    browser.await_text("#status", "generation 21,");

    // Boards that nobody has edited do not take an edited one's place.
    for (pattern, population) in [("glider", 5), ("block", 4)] {
        browser.visit(&format!("{}?pattern={pattern}", site.url));
        browser.await_text("#status", &format!("population {population}"));
    }
    browser.click("#earlier");
    browser.await_text("#facts", "30x30");
}

#[test]
fn a_board_that_is_stopped_on_its_way_back_is_kept_whole() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    browser.visit(&format!("{}?size=8200&generation=2^40", site.url));
    browser.await_text("#hint", "generations to go");
    browser.reload();
    browser.await_text("#run", "Stop");
    browser.click("#run");
    browser.await_text("#notes", "on its way back");
    browser.click("#earlier");
    browser.await_text("#hint", "1,099,511,6");
}

#[test]
fn a_new_tab_has_the_last_board_and_then_keeps_its_own() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    browser.visit(&format!("{}?size=20x10&start_with=nothing", site.url));
    browser.tap(&[300]);
    browser.await_text("#status", "population 1");
    browser.evaluate("window.name = 'first'");

    let second = browser.send("/window/new", json!({}))["handle"].take();
    browser.send("/window", json!({"handle": second}));
    browser.visit(&site.url);
    browser.await_text("#status", "population 1");
    browser.tap(&[400, 500]);
    browser.await_text("#status", "population 3");

    browser.send("/window", json!({"handle": "first"}));
    browser.reload();
    browser.await_board();
    assert_eq!(browser.await_text("#status", "generation"), "generation 0, population 1");
}

#[test]
fn a_crashed_worker_is_replaced_and_its_strokes_are_kept() {
    let folder = Folder::new();
    let crash = "const crashes = new BroadcastChannel('crash');
                 crashes.onmessage = () => { throw new Error('no memory') };";
    let (site, browser) =
        (StaticSite::with_worker_script(&folder, crash), Browser::open(&folder, true));
    browser.visit(&format!("{}?size=20x10&start_with=nothing", site.url));
    browser.tap(&[300, 400]);
    browser.await_text("#status", "population 2");
    browser.evaluate("new BroadcastChannel('crash').postMessage(0)");
    eventually("the note", || {
        browser.click("#fit");
        browser.await_text("#notes", "").contains("no memory").then_some(())
    });
    browser.tap(&[500]);
    browser.await_text("#status", "population 3");
}

#[test]
fn a_record_of_version_1_opens() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    browser.go(&format!("{}icon.svg", site.url));
    // The fixture has a file's bytes as a list of numbers.
    let record = json!(include_str!("../../fixtures/site-record-v1.json"));
    browser.evaluate(&format!(
        "new Promise(done => {{
           const record = JSON.parse({record}, (key, value) => key == 'bytes' ? Uint8Array.from(value) : value);
           const opening = indexedDB.open('teralife', 1);
           opening.onupgradeneeded = () => {{
             const store = opening.result.createObjectStore('boards', {{keyPath: 'key'}});
             store.createIndex('keptAt', 'keptAt');
             store.put(record);
           }};
           opening.onsuccess = () => done(opening.result.close());
         }})"
    ));
    browser.visit(&site.url);
    // A glider, four generations, and then a line of three cells far from it.
    browser.await_text("#status", "generation 5, population 8");
    browser.click("#earlier");
    browser.await_text("#facts", "20x10 torus · B3/S23 · seed 7");
}
