//! `teralife serve`, over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use crate::support::{
    Ended, Folder, Running, TERALIFE, eventually, faulty_loader, stop_in_the_middle_of_a_save,
    without_adapters,
};

pub struct Server<'a> {
    pub process: Running,
    pub url: String,
    folder: &'a Folder,
}

impl<'a> Server<'a> {
    pub fn start(folder: &'a Folder, arguments: &str) -> Self {
        Self::start_by(folder, folder.command(&format!("serve --port 0 {arguments}")))
    }

    pub fn start_by(folder: &'a Folder, mut command: Command) -> Self {
        Self::start_with_adapters(folder, without_adapters(&mut command))
    }

    fn start_with_adapters(folder: &'a Folder, command: &mut Command) -> Self {
        let mut process = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let url = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url, folder }
    }

    /// The status and the body of curl's request, as the visitor of this name.
    pub fn curl(&self, visitor: &str, link: &str, more: &[&str]) -> (u16, String) {
        let mut curl = self.folder.program("curl");
        curl.args(["-sg", "--noproxy", "*", "-w", "%{http_code}", "-b", visitor, "-c", visitor])
            .args(more);
        let mut body = Ended::of(curl.arg(format!("{}{link}", self.url))).out;
        (body.split_off(body.len() - 3).parse().unwrap(), body)
    }

    #[track_caller]
    pub fn get(&self, visitor: &str, link: &str) -> String {
        let (status, body) = self.curl(visitor, link, &[]);
        assert_eq!(status, 200, "{link}: {body}");
        body
    }

    /// Asks for something, and leaves the reply unread.
    fn ask_and_linger(&self, visitor: &str, link: &str) -> TcpStream {
        self.ask_with(visitor, link, "")
    }

    /// The same, with more headers.
    fn ask_with(&self, visitor: &str, link: &str, more: &str) -> TcpStream {
        let jar = self.folder.read(visitor);
        let (host, cookie) =
            (self.url[7..].trim_end_matches('/'), jar.split_whitespace().last().unwrap());
        let mut stream = TcpStream::connect(host).unwrap();
        write!(
            stream,
            "GET /{link} HTTP/1.1\r\nHost: {host}\r\n{more}Cookie: teralife={cookie}\r\n\r\n"
        )
        .unwrap();
        stream
    }
}

#[test]
fn a_board_outlives_its_gpu() {
    let folder = Folder::new();
    folder.write("hardware", "");
    let mut command = folder.command("serve --port 0 --engine gpu");
    command.env("LD_LIBRARY_PATH", faulty_loader(&folder));
    let server = Server::start_with_adapters(&folder, &mut command);
    let first = server.get("ann", "?pattern=r-pentomino&size=32&generation=2");
    assert!(first.contains("generation 2, population 7"), "{first}");
    folder.write("lose", "");
    let (status, why) = server.curl("ann", "", &[]);
    assert!(status == 503 && why.contains("GPU failed"), "{status}: {why}");
    let next = server.get("ann", "");
    assert!(next.contains("generation 3, population 9"), "{next}");
}

#[test]
fn each_load_advances_the_visitors_own_board() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    assert!(server.get("ann", "").starts_with("generation 0, "));
    assert!(server.get("ann", "").starts_with("generation 1, "));

    let world = "--size 20x10 --cells 50 --seed 3 --rule B36/S23 --edges dead --max-age 6";
    let expected = |generations: u64| {
        let board = folder.run(&format!("run {world} --generations {generations} --print")).out;
        format!("generation {generations}, population {}\n{board}", board.matches('O').count())
    };
    let link =
        "?size=20x10&cells=50&seed=3&rule=B36/S23&edges=dead&max_age=6&density=&utm_source=x";
    assert_eq!(server.get("bob", link), expected(0));
    assert_eq!(server.get("bob", "?generation=4"), expected(4));
    assert_eq!(server.curl("bob", "", &["--head"]).0, 200);
    assert_eq!(server.get("bob", "?generation=0"), expected(4));
    assert_eq!(server.curl("bob", "", &["-A", "other", "-H", "Accept: text/plain"]).1, expected(5));
    assert!(server.get("ann", "").starts_with("generation 2, "));

    let (_, reply) = server.curl("cat", "?pattern=glider&auto=2", &["-i"]);
    assert!(reply.contains("refresh: 2; url=/?auto=2\r\n"), "{reply}");
}

#[test]
fn a_bad_value_is_named_and_changes_nothing() {
    let folder = Folder::new();
    folder.write("secret.rle", "3o!");
    let server = Server::start(&folder, "--max-upload 100");
    let board = server.get("ann", "?pattern=glider&size=8");
    folder.write(
        "Secret.rule",
        "@RULE Secret\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n",
    );
    let outside = format!("pattern={}", folder.path("secret.rle").display());
    for bad in [
        "size=0",
        "size=4097",
        "size=9&size=8",
        "cells=65&size=8",
        "density=2",
        "density=1&cells=1",
        "seed=-1",
        "rule=B9",
        "rule=Life:T9999",
        "edges=donut",
        "rule=Secret",
        "rule=Secret.rule",
        "rule=Evoloop",
        "max_age=0",
        "generation=x",
        "generation=100001",
        "auto=nan",
        "sise=9",
        "pattern=secret.rle",
        "pattern=-",
        "pattern=99999999999o!",
        "world=server",
        &outside,
    ] {
        let (status, why) = server.curl("ann", &format!("?{bad}"), &[]);
        assert!(
            status == 400 && why.contains(bad.split('=').next().unwrap()),
            "{bad}: {status} {why}"
        );
    }
    assert_eq!(server.curl("ann", "pattern", &["-d", "o?o!"]).0, 400);
    assert_eq!(server.curl("ann", "pattern", &["-d", &"o".repeat(101)]).0, 413);
    for foreign in [
        "Host: example.com",
        "Origin: http://example.com",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
    ] {
        assert_eq!(server.curl("ann", "", &["-H", foreign]).0, 403, "{foreign}");
    }
    assert_eq!(server.get("ann", "?generation=0"), board);
}

#[test]
fn a_conflict_names_one_setting_and_says_no_word_twice() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    for (link, start) in [
        ("?seed=1&size=8&cells=65&rule=Life", "cells: "),
        ("?pattern=gosper-gun&size=8&edges=dead", "size: "),
        ("?pattern=o?o!&size=8&edges=torus", "the pattern: line 1"),
        ("?seed=x", "seed: write a whole number, such as"),
    ] {
        let (_, why) = server.curl("ann", link, &[]);
        assert!(why.starts_with(start), "{link}: {why}");
    }
}

#[test]
fn links_take_the_usual_words_for_a_torus_and_an_rle_on_one_line() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    let board = server.get("ann", "?pattern=glider&size=8&generation=30");
    let rle = "%23N+Glider+%23C+It+has+x+=+3.+x+=+3,+y+=+3,+rule+=+B3/S23+bo$2bo$3o!";
    for more in
        ["edges=cyclic&pattern=glider", "edges=Wrap&pattern=glider", &format!("pattern={rle}")]
    {
        assert_eq!(server.get("ann", &format!("?{more}&size=8&generation=30")), board, "{more}");
    }
}

#[test]
fn a_board_on_the_plane_grows_within_its_memory_and_outlasts_a_restart_as_a_share_does() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, "--max-memory 16MiB");
    // The gun has 36 cells, and adds a glider of 5 every 30 generations.
    let gun = server.get("ann", "?pattern=gosper-gun&edges=auto&generation=600");
    assert!(gun.starts_with("generation 600, population 136\n"), "{gun}");
    let (_, page) = server.curl("ann", "share", &["-d", ""]);
    let link = &page[page.find("?shared=").unwrap()..][..20];
    let (status, why) = server.curl("bob", "?size=64&rule=B2/S&edges=none&generation=100000", &[]);
    assert!(status == 400 && why.contains("outgrows"), "{why}");
    assert_eq!(server.curl("bob", "?shared=../lock", &[]).0, 404);
    assert_eq!(server.process.end_with("TERM"), Some(0));

    let server = Server::start(&folder, "");
    assert_eq!(server.get("ann", "?generation=0"), gun);
    assert_eq!(server.get("cat", link), gun);
}

#[test]
fn a_full_server_keeps_those_who_came_back() {
    let folder = Folder::new();
    // There is memory for two boards of 512², so the third goes to the disk and back.
    let server = Server::start(&folder, "--max-visitors 4 --max-memory 4MiB --max-disk 1MiB");
    let boards = ["ann", "bob", "cat"].map(|visitor| {
        server.get(visitor, "?size=512");
        (visitor, server.get(visitor, ""))
    });
    for passer_by in ["a", "b", "c"] {
        server.get(passer_by, "");
    }
    assert!(server.curl("c", "?size=2000", &[]).1.contains("--max-memory"));
    let (status, why) = server.curl("d", "", &[]);
    assert!(status == 503 && why.contains("--max-visitors"), "{why}");
    for (visitor, board) in boards {
        assert_eq!(server.get(visitor, "?generation=0"), board);
    }
    drop(server);
    let server = Server::start(&folder, "--max-disk 200KiB");
    assert!(server.curl("e", "?size=1000", &[]).1.contains("--max-disk"));
}

#[test]
fn an_endless_run_holds_up_nobody_and_ends_when_its_client_leaves() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, "--max-generations 1000000000000");
    server.get("ann", "?size=2000");
    let endless = server.ask_and_linger("ann", "?generation=1000000000000");
    for generation in 0..5 {
        assert!(server.get("bob", "").starts_with(&format!("generation {generation}, ")));
    }
    drop(endless);
    assert!(!server.get("ann", "?generation=0").starts_with("generation 0, "));
    let _endless = server.ask_and_linger("ann", "?generation=1000000000000");
    assert_eq!(server.process.end_with("TERM"), Some(0));
}

#[test]
fn killed_in_the_middle_of_a_save_it_brings_every_board_back() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, "");
    let boards = ["ann", "bob", "cat"]
        .map(|visitor| (visitor, server.get(visitor, "?size=99&generation=7")));
    let world = "size=4096&seed=1&rule=345/2/200";
    server.get("dan", &format!("?{world}"));
    let _requests: Vec<_> = (0..100).map(|_| server.ask_and_linger("dan", "")).collect();
    stop_in_the_middle_of_a_save(server.process.0.id(), &folder.path("state"));
    server.process.end_with("KILL");

    let server = Server::start(&folder, "");
    for (visitor, board) in boards {
        assert_eq!(server.get(visitor, "?generation=0"), board);
    }
    let survivor = server.get("dan", "?generation=0");
    let generation = survivor.split([' ', ',']).nth(1).unwrap();
    assert!(survivor == server.get("eve", &format!("?{world}&generation={generation}")));
}

#[test]
fn a_world_from_the_command_line_is_sent_a_view_at_a_time_and_saved_in_time() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, "r-pentomino --size 16384");
    assert!(server.curl("ann", "", &[]).1.contains("--max-size"));
    let view =
        r#"{"x": -8192, "y": -8192, "side": 4096, "across": 4, "down": 5, "generations": 1}"#;
    let (_, frame) = server.curl("ann", "live", &["--compressed", "--json", view]);
    let (_, shades) = frame.split_once('\n').unwrap();
    let expected = "\0\0\0\0\0##\0\0##\0\0\0\0\0\x01\x01\x01\x01";
    assert_eq!(shades.replace(|shade| shade >= ' ', "#"), expected);
    assert_eq!(server.process.end_with("INT"), Some(0));

    let server = Server::start(&folder, "");
    let rle = server.get("ann", "board.rle");
    assert!(rle.contains("Gen=1") && rle.contains("3o$o$2o!"), "{rle}");
}

#[test]
fn a_change_that_cannot_be_saved_is_not_answered_with_200() {
    let folder = Folder::new();
    // A limit on the size of files fails a write part of the way, as a full disk does.
    let mut command = folder.program("sh");
    command.args(["-c", &format!("trap '' XFSZ; ulimit -f 4; exec {TERALIFE} serve --port 0")]);
    let server = Server::start_by(&folder, command);
    server.get("ann", "?size=8");
    let view = r#"{"x": 0, "y": 0, "side": 1, "across": 4, "down": 4, "generations": 1}"#;
    for (link, more) in [("?size=500", &[][..]), ("", &[]), ("live", &["--json", view])] {
        let (status, why) = server.curl("ann", link, more);
        assert!(status == 507 && why.contains("disk may be full"), "{link}: {status} {why}");
    }
    assert!(server.get("ann", "board.rle").contains("Gen=2"));
    server.get("ann", "?size=8");
}

#[test]
fn replies_that_are_never_read_keep_to_the_limit_on_memory() {
    let folder = Folder::new();
    let server = Server::start(&folder, "--max-memory 64MiB");
    let board = server.get("ann", "?size=4096");
    let mut lingering = Vec::new();
    let statuses = [(); 6].map(|()| {
        let mut stream =
            BufReader::new(server.ask_with("ann", "?generation=0", "Accept: text/plain\r\n"));
        let status = stream.by_ref().lines().next().unwrap().unwrap();
        lingering.push(stream);
        status.split(' ').nth(1).unwrap().to_owned()
    });
    // Each has a little over 16 MiB.
    assert_eq!(statuses, ["200", "200", "200", "503", "503", "503"]);
    drop(lingering);
    let again = eventually("room", || {
        Some(server.curl("ann", "?generation=0", &[])).filter(|(status, _)| *status == 200)
    });
    assert!(again.1 == board);
}

#[test]
fn a_link_to_a_pattern_is_on_the_plane() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    let page = server.get("ann", "?pattern=acorn&generation=5206");
    assert_eq!(page.lines().next(), Some("generation 5206, population 633"));
    // Its gliders are then too far apart for a reply in text.
    let page = server.get("ann", "?generation=24794");
    assert!(page.starts_with("generation 30000, population 633\nNo cells follow"), "{page}");
}
