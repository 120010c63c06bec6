//! `<tera-life>` in a page of another site.

use crate::browser::Browser;
use crate::static_site::StaticSite;
use crate::support::{Folder, eventually};

/// Counts the page's workers, and gives the tests some helpers.
const SPY: &str = "<script>
  let workers = 0;
  Worker = class extends Worker { constructor(...options) { super(...options); workers++; } };
  const part = (player, selector) => document.querySelectorAll('tera-life')[player].shadowRoot?.querySelector(selector);
  const generation = (player) => Number(part(player, 'output')?.textContent.split(' ')[1] ?? -1);
</script>";

/// Opens a blog with this text, at another origin than the site's.
fn open_blog(folder: &Folder, site: &StaticSite, text: &str) -> Browser {
    let tag = format!("<script src='{}tera-life.js'></script>", site.url);
    folder.write("blog.html", format!("<!doctype html><title>Blog</title>{SPY}{tag}{text}"));
    let browser = Browser::open(folder, true);
    browser.go(&format!("{}blog.html", site.root.replace("127.0.0.1", "localhost")));
    browser
}

#[test]
fn twenty_players_share_a_worker_and_those_out_of_sight_rest() {
    let folder = Folder::new();
    let site = StaticSite::start(&folder);
    let player = "<tera-life>\n  #C [[ AUTOSTART ]]\n  x = 3, y = 3\n  bo$2bo$3o!\n</tera-life>";
    let browser = open_blog(&folder, &site, &player.repeat(20));
    browser.await_true("generation(0) > 10 && generation(1) > 10");
    assert_eq!(browser.evaluate("generation(19)"), -1);

    for player in 2..20 {
        browser.evaluate(&format!("part({player}, 'canvas').scrollIntoView()"));
        browser.await_true(&format!("generation({player}) > 0"));
    }
    let rested_at = browser.evaluate("generation(0)");
    let last = browser.evaluate("generation(19)");
    browser.await_true(&format!("generation(19) > {last} + 20"));
    assert_eq!(browser.evaluate("generation(0)"), rested_at);
    assert_eq!(browser.evaluate("workers"), 1);
}

#[test]
fn a_player_heeds_the_viewers_commands_and_keeps_text_as_text() {
    let folder = Folder::new();
    let site = StaticSite::start(&folder);
    let browser = open_blog(
        &folder,
        &site,
        "<style>tera-life { height: 200px }</style>
         <tera-life>#N &lt;img src=x onerror=document.title=1&gt;<br>
           #C Still. [[ THEME 6 ZOOM 10 X 5 LABEL 0 0 4 \"AUTOSTART\" STEP 7 ]]<br>
           x = 2, y = 2<br>2o$2o!</tera-life>
         <tera-life>#C [[ AUTOSTART GPS 30 LOOP 4 ]]\n3o!</tera-life>
         <tera-life>x = 3, y = 3, rule = NoSuchRule\n3o!</tera-life>",
    );
    browser.await_true("generation(0) == 0");
    assert_eq!(
        browser.evaluate("part(0, '.name').textContent"),
        "<img src=x onerror=document.title=1>"
    );
    assert_eq!(browser.evaluate("part(0, '.comments').textContent"), "Still.");
    assert_eq!(browser.evaluate("document.title"), "Blog");
    // The block is 20 pixels wide, and its middle is 50 pixels left of the canvas's.
    let lit_columns = "(canvas => {
        const row = canvas.getContext('2d').getImageData(0, canvas.height / 2 + 3, canvas.width, 1).data;
        const lit = [...Array(canvas.width).keys()].filter(x => row[4 * x] == 244);
        return [lit[0] - canvas.width / 2, lit.length];
      })(part(0, 'canvas'))";
    eventually("the block", || {
        (browser.evaluate(lit_columns) == serde_json::json!([-60, 20])).then_some(())
    });
    browser.evaluate("part(0, '.step').click()");
    browser.await_true("generation(0) == 7");

    browser.evaluate(
        "(window.seen = [], new MutationObserver(() => seen.push(generation(1))).observe(part(1, 'output'), {childList: true}))",
    );
    browser.await_true(
        "seen.filter(generation => generation == 0).length > 2 && Math.max(...seen) > 0",
    );
    assert_eq!(browser.evaluate("Math.max(...seen) < 4"), true);
    browser.await_true("part(2, '.error').textContent.includes('NoSuchRule')");

    browser.go(browser.evaluate("part(0, 'a').href").as_str().unwrap());
    browser.await_text("#status", "generation 0, population 4");
}
