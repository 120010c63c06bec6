//! What only the static site does. `page.rs` has the tests that it shares with the server.

mod embedding;
mod engines;
mod firefox;
mod keeping;
mod sharing;

use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::browser::Browser;
use crate::static_site::{BUILT, StaticSite};
use crate::support::{Folder, eventually};

/// Downloads the board, and returns its digest as the native program reads it.
fn digest_of_board(folder: &Folder, browser: &Browser) -> serde_json::Value {
    browser.click("[href='board.tlife']");
    eventually("the download", || folder.path("board.tlife").exists().then_some(()));
    let digest = folder.report("board.tlife --generations 0 --engine cpu")["digest"].take();
    fs::remove_file(folder.path("board.tlife")).unwrap();
    digest
}

#[test]
fn all_that_is_downloaded_is_at_most_1_2_mb() {
    let gzipped_length = |file: fs::DirEntry| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&fs::read(file.path()).unwrap()).unwrap();
        gzip.finish().unwrap().len()
    };
    let total: usize = fs::read_dir(&*BUILT).unwrap().map(Result::unwrap).map(gzipped_length).sum();
    assert!((500_000..=1_200_000).contains(&total), "{total}");
}

#[test]
fn the_first_screen_is_a_running_soup_and_says_that_it_has_no_gpu() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    browser.visit(&site.url);
    browser.await_text("#hint", "zoom in");
    browser.await_text("#rate", "cell updates a second on the CPU");
    browser.await_true("document.querySelector('[data-name=glider] img').naturalWidth > 0");

    browser.visit(&format!("{}?size=1024&engine=gpu", site.url));
    browser.await_text("#notes", "no WebGPU, so the cpu engine is used");
    browser.click("#largest-soup");
    browser.await_text("#facts", "16384x16384");
    browser.click("#small-boards a");
    browser.await_text("#facts", "20x10");
}

#[test]
fn a_run_that_would_never_end_can_be_stopped() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::open(&folder, true));
    for world in ["size=4096&rule=Seeds", "size=512&edges=none&rule=Seeds&engine=hashlife"] {
        browser.visit(&format!("{}?{world}&generation=2^50", site.url));
        browser.await_text("#hint", "generations to go");
        browser.await_text("#run", "Stop");
        browser.click("#run");
        browser.await_text("#run", "Run");
        browser.click("[data-name=glider]");
        browser.await_text("#status", "generation 0, population 5");
    }
}
