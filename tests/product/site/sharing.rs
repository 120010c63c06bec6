//! A board in a link.

use super::digest_of_board;
use crate::browser::Browser;
use crate::static_site::StaticSite;
use crate::support::{Folder, eventually};

#[test]
fn a_link_holds_a_small_board_or_a_soups_seed_and_nothing_is_sent() {
    let folder = Folder::new();
    let site = StaticSite::start(&folder);
    let [sender, receiver] = [(); 2].map(|()| Browser::open(&folder, true));
    for (world, is_edited) in [("size=30&max_age=9", true), ("size=1000", false)] {
        sender.visit(&format!("{}?{world}&generation=12", site.url));
        sender.await_text("#status", "generation 12,");
        if is_edited {
            sender.press("d");
        }
        sender.click("#share button");
        let link = sender.await_in_view("#link");
        sender.await_in_view("#code svg");
        assert_eq!(link.contains("#board="), is_edited, "{link}");
        sender.click("dialog form :last-child");

        receiver.go(&link);
        receiver.await_text("#status", &sender.await_text("#status", ""));
        assert_eq!(digest_of_board(&folder, &receiver), digest_of_board(&folder, &sender));
    }
    let requests = folder.read("requests.log");
    assert!(requests.contains("page.js") && !requests.contains("board="), "{requests}");

    sender.press("d");
    sender.click("#share button");
    sender.await_text("#shared", "too large for a link");
    sender.await_true("copy.hidden");
    sender.click("#shared button");
    eventually("the download", || folder.path("board.tlife").exists().then_some(()));
}

#[test]
fn a_link_of_version_1_opens_and_one_that_is_cut_short_is_refused() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    let fragment = include_str!("../../fixtures/site-link-v1.txt").trim();
    browser.visit(&format!("{}{fragment}", site.url));
    browser.await_text("#status", "generation 4, population 5");
    for lost in [1, 2, 3, 4, 40] {
        browser.go("about:blank");
        browser.visit(&format!("{}{}", site.url, &fragment[..fragment.len() - lost]));
        browser.await_text("#message", "damaged or cut short");
        browser.await_text("#status", "generation 4, population 5");
    }
}
