//! A class's boards and links outlast restarts, poor networks and each other's mistakes.

use std::io::Read;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use crate::browser::Browser;
use crate::serve::Server;
use crate::support::{Folder, TERALIFE};

#[test]
fn the_token_outlasts_a_restart_until_it_is_renewed() {
    let folder = Folder::new();
    let start = |more: &str| {
        let mut server = Server::start(
            &folder,
            &format!("--host 0.0.0.0 --allow-host localhost --boards b {more}"),
        );
        let query = server.url.split_off(server.url.find('?').unwrap());
        (server, query)
    };
    let (_, link) = start("");
    assert_eq!(folder.path("b/token.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(start("").0.curl("ann", &link, &[]).0, 200);

    let (server, new_link) = start("--new-token");
    let (status, why) = server.curl("bob", &link, &[]);
    assert!(status == 401 && why.contains("new link"), "{status} {why}");
    drop(server);
    assert_eq!(start("").0.curl("bob", &new_link, &[]).0, 200);
}

#[test]
fn connections_that_send_nothing_keep_nobody_out_and_are_closed() {
    let folder = Folder::new();
    let mut command = folder.program("sh");
    command.args(["-c", &format!("ulimit -n 128; exec {TERALIFE} serve --port 0")]);
    let server = Server::start_by(&folder, command);
    let address = server.url["http://".len()..].trim_end_matches('/');
    let mut silent = Vec::from_iter((0..300).map(|_| TcpStream::connect(address).unwrap()));
    assert!(server.get("ann", "?pattern=glider").contains("population 5"));
    let mut last = silent.pop().unwrap();
    last.set_nonblocking(true).unwrap();
    assert!(last.peek(&mut [0]).is_err(), "the visitor had to wait for its timeout");
    last.set_nonblocking(false).unwrap();
    last.set_read_timeout(Some(std::time::Duration::from_secs(90))).unwrap();
    last.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn the_comments_of_a_visitor_s_rule_take_no_room_from_others() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    let table = "@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n0,1,0,1\n";
    for number in 0..4 {
        let comments = format!("# {}\n", number.to_string().repeat(999)).repeat(14_000);
        folder.write(
            "big.rle",
            format!("x = 1, y = 1, rule = R{number}x\no!\n@RULE R{number}x\n{table}{comments}"),
        );
        assert_eq!(server.curl("ann", "pattern", &["--data-binary", "@big.rle"]).0, 303);
        assert!(server.get("ann", "?generation=2").starts_with("generation 2, population 3"));
    }
    server.get("bob", "?pattern=wireworld-clock");
}

#[test]
fn the_page_opens_its_own_files_of_any_extent() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    server.get("ann", "?pattern=acorn&generation=30000");
    let rle = server.get("ann", "board.rle");
    for name in ["board.rle", "board.tlife"] {
        server.curl("ann", name, &["-o", name]);
        assert_eq!(server.curl("bob", "pattern", &["--data-binary", &format!("@{name}")]).0, 303);
        assert_eq!(server.get("bob", "board.rle"), rle);
    }
    server.get("ann", "?pattern=glider");
    server.curl("ann", "board.png", &["-o", "board.png"]);
    server.curl("bob", "pattern", &["--data-binary", "@board.png"]);
    assert_eq!(server.get("bob", "?generation=0"), server.get("ann", "?generation=0"));

    for entry in std::fs::read_dir("/usr/share/golly/Patterns/HashLife")
        .expect("this test needs Golly's patterns")
    {
        let path = entry.unwrap().path();
        if path.is_file() {
            let (status, why) =
                server.curl("cat", "pattern", &["--data-binary", &format!("@{}", path.display())]);
            assert_eq!(status, 303, "{path:?}: {why}");
        }
    }
}

#[test]
fn a_pattern_on_the_plane_is_limited_by_its_memory() {
    let folder = Folder::new();
    let server = Server::start(&folder, "--memory 1MiB");
    folder.write("long.rle", "1000000o!");
    folder.write("scattered.rle", "o999999999999b".repeat(5000) + "!");
    folder.report(
        "--size 8192 --seed 1 --edges none --engine cpu --generations 0 --output dense.tlife",
    );
    folder
        .report("--size 3072 --seed 1 --edges none --engine cpu --generations 0 --output dense.mc");
    for name in ["long.rle", "scattered.rle", "dense.tlife", "dense.mc"] {
        let (status, why) = server.curl("ann", "pattern", &["--data-binary", &format!("@{name}")]);
        assert!(status == 400 && why.contains("2.00 MiB"), "{name}: {status} {why}");
    }
}

#[test]
fn a_request_that_is_refused_leaves_the_board_as_it_was() {
    let folder = Folder::new();
    let server = Server::start(&folder, "--memory 1MiB --size 5000");
    let explosive = "size=64&seed=1&rule=B2/S&edges=none";
    let board = server.get("ann", &format!("?{explosive}&generation=5"));
    for link in
        ["?generation=100000", "?world=server", "?size=9&rule=B2/S&edges=none&generation=100000"]
    {
        let (status, why) = server.curl("ann", link, &[]);
        assert_eq!(status, 400, "{link}: {why}");
        assert_eq!(server.get("ann", "?generation=0"), board, "{link}");
    }
    assert_eq!(
        server.get("ann", "?generation=3"),
        server.get("bob", &format!("?{explosive}&generation=8"))
    );
}

#[test]
fn strokes_outlast_a_cut_a_lost_reply_a_slow_clear_and_a_restart() {
    let folder = Folder::new();
    let (mut server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    browser.visit(&format!("{}?size=20x10&cells=0", server.url));
    browser.evaluate(
        "(real => (window.network = 'up', window.fetch = async (...request) => {
           while (network == 'slow') await new Promise(resolve => setTimeout(resolve, 20));
           const reply = network == 'down' ? null : await real(...request);
           if (network != 'up') throw new TypeError();
           return reply;
         }, null))(fetch)",
    );
    for (network, xs, population) in [("down", [200, 300], 2), ("deaf", [400, 500], 4)] {
        browser.evaluate(&format!("network = '{network}'"));
        browser.tap(&xs);
        browser.await_in_view("#silence");
        browser.evaluate("network = 'up'");
        browser.await_text("#status", &format!("population {population}"));
    }

    browser.evaluate("network = 'slow'");
    browser.click("#clear");
    browser.tap(&[200, 300, 400]);
    browser.evaluate("network = 'up'");
    browser.await_text("#status", "population 3");

    server.process.end_with("KILL");
    browser.tap(&[500, 600]);
    let port = server.url.rsplit(':').next().unwrap().trim_end_matches('/');
    let _server = Server::start_by(&folder, folder.command(&format!("serve --port {port}")));
    browser.await_text("#status", "population 5");
}

#[test]
fn a_link_says_that_it_has_replaced_a_board_and_the_form_leaves_a_file_as_it_is() {
    let folder = Folder::new();
    let (server, browser) = (Server::start(&folder, ""), Browser::open(&folder, true));
    let link = format!("{}?size=20x10&cells=0", server.url);
    browser.visit(&link);
    browser.tap(&[300]);
    browser.await_text("#status", "population 1");
    browser.visit(&link);
    browser.await_text("#notes", "Undo brings that one back");
    browser.await_true("!document.getElementById('undo').disabled");
    browser.click("#undo");
    browser.await_text("#status", "population 1");

    browser.type_in("[name=size]", "30");
    browser.type_in("[name=rule]", "B2/S");
    folder.write("own.rle", "x = 3, y = 1, rule = B36/S23\n3o!");
    browser.upload(&folder, &["own.rle"]);
    browser.await_text("#facts", "unbounded plane · B36/S23");
    browser.type_in("textarea", "glider");
    browser.click("#paste button");
    browser.await_text("#notes", "size 30, rule B2/S");
}
