//! What is particular to Windows: its console, its locks, its paths and its calling convention.
//! `scripts/test-windows` runs these under Wine.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::process::Stdio;
use std::{fs, mem, ptr};

use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Threading::{
    CreateRemoteThread, LPTHREAD_START_ROUTINE, WaitForSingleObject,
};

use crate::support::{Ended, Folder, Running, eventually};

impl Running {
    /// Sends an event as a console does, and waits for the process to end. A console runs `CtrlRoutine`
    /// on a new thread of the process. If it is closing, it ends the process once that returns.
    #[allow(unsafe_code)]
    fn end_with_event(&mut self, event: u32) {
        // SAFETY: system libraries have the same address in every process, and `CtrlRoutine` takes
        // the event as a thread's argument.
        unsafe {
            let library = GetModuleHandleA(c"kernelbase.dll".as_ptr().cast());
            let address = GetProcAddress(library, c"CtrlRoutine".as_ptr().cast()).unwrap();
            let routine: LPTHREAD_START_ROUTINE = mem::transmute_copy(&address);
            let (process, event) =
                (self.0.as_raw_handle(), ptr::without_provenance(event as usize));
            let thread =
                CreateRemoteThread(process, ptr::null(), 0, routine, event, 0, ptr::null_mut());
            assert!(!thread.is_null());
            WaitForSingleObject(thread, u32::MAX);
            CloseHandle(thread);
        }
        if event == CTRL_CLOSE_EVENT {
            let _ = self.0.kill();
        }
        self.0.wait().unwrap();
    }
}

#[test]
fn the_shader_steps_a_large_soup_and_is_verified() {
    let report = Folder::new().report("--size 16384 --seed 1 --generations 120 --verify");
    assert_eq!((&report["engine"], &report["verified"]), (&"gpu".into(), &true.into()));
}

#[test]
fn rules_that_are_compiled_to_machine_code_match_the_reference() {
    for rule in ["B36/S23", "B3/S2-i34q", "345/2/4", "WireWorld"] {
        let flags = "--size 2100x70 --generations 40 --engine cpu --verify";
        assert_eq!(Folder::new().report(&format!("--rule {rule} {flags}"))["verified"], true);
    }
}

#[test]
fn each_console_event_saves_a_checkpoint_from_which_the_run_goes_on() {
    let world = "--size 600 --seed 1 --rule B34/S34 --engine cpu";
    for event in [CTRL_C_EVENT, CTRL_BREAK_EVENT, CTRL_CLOSE_EVENT] {
        let folder = Folder::new();
        let files = "--checkpoint c.tlife --checkpoint-every 1h --stats s.csv --every 1000";
        let rows = || fs::read_to_string(folder.path("s.csv")).unwrap_or_default().lines().count();
        let mut saved = 0;
        // The second run has the checkpoint open when it replaces it.
        for _ in 0..2 {
            let mut command = folder.command(&format!("run {world} --generations 1e9 {files}"));
            let earlier_rows = rows();
            let mut run = Running::start(command.stderr(Stdio::null()));
            eventually("more rows", || (rows() > earlier_rows + 3).then_some(()));
            run.end_with_event(event);
            let report = folder.report("c.tlife --generations 0 --engine cpu");
            let generation = report["generation"].as_u64().unwrap();
            assert!(generation >= saved + 2000, "event {event}: {saved}, then {generation}");
            saved = generation;
        }
        let resumed = folder.report("c.tlife --generations 100 --engine cpu");
        let unbroken = folder.report(&format!("{world} --generations {}", saved + 100));
        assert_eq!(resumed["digest"], unbroken["digest"]);
    }
}

#[test]
fn a_running_sweeps_file_can_be_read_but_not_taken_by_another() {
    let folder = Folder::new();
    let sweep = |runs| format!("sweep --runs {runs} --generations 2000 --output runs.csv");
    let mut running = Running::start(folder.command(&sweep(99_999)).stderr(Stdio::null()));
    let rows = || fs::read_to_string(folder.path("runs.csv")).ok();
    eventually("some rows", || rows().filter(|rows| rows.lines().count() > 3));
    // Wine does not enforce locks on reading, so ask for one too.
    fs::File::open(folder.path("runs.csv")).unwrap().try_lock_shared().unwrap();
    assert!(folder.run(&sweep(1)).expect(2).err.contains("another process"));

    running.end_with_event(CTRL_BREAK_EVENT);
    let before = rows().unwrap();
    let runs = before.lines().count() + 50;
    folder.run(&sweep(runs)).expect(0);
    let after = rows().unwrap();
    assert!(after.starts_with(&before) && after.lines().count() == 1 + runs);
    assert!(!folder.path("runs.csv.lock").exists());
}

#[test]
fn the_server_keeps_a_board_when_its_console_is_closed() {
    let folder = Folder::new();
    let start = || {
        let mut command = folder.command("serve --port 0 --engine cpu");
        let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (server, url.trim_start_matches("http://").trim_end_matches('/').to_owned())
    };
    let get = |host: &str, link: &str, cookie: &str| {
        let mut stream = TcpStream::connect(host).unwrap();
        let headers = format!("Host: {host}\r\nCookie: {cookie}\r\nConnection: close");
        write!(stream, "GET /{link} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    };
    let (mut server, host) = start();
    let reply = get(&host, "?pattern=r-pentomino&size=32&generation=2", "");
    assert!(reply.contains("generation 2, population 7"), "{reply}");
    let cookie = reply.split_once("set-cookie: ").unwrap().1.split_once(';').unwrap().0;
    server.end_with_event(CTRL_CLOSE_EVENT);

    let (_server, host) = start();
    let reply = get(&host, "", cookie);
    assert!(reply.contains("generation 3, population 9"), "{reply}");
}

#[test]
fn a_file_is_saved_over_itself_unless_another_program_holds_it() {
    let folder = Folder::new();
    folder.write("p.rle", "b2o$2o$bo!");
    let step = "run p.rle --size 32 --generations 1 --engine cpu --output p.rle";
    folder.run(step).expect(0);
    // Like many programs, this shares the file for reading and writing, but not for renaming.
    let held = fs::File::options().read(true).share_mode(3).open(folder.path("p.rle")).unwrap();
    assert!(folder.run(step).expect(1).err.contains("writing p.rle"));
    drop(held);
    let saved = folder.report("p.rle --generations 0 --engine cpu");
    assert_eq!([&saved["generation"], &saved["population"]], [1, 6]);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn paths_may_have_backslashes_spaces_and_accents() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path(r"Mes règles\été 生命")).unwrap();
    let name = |file| format!(r"Mes règles\été 生命\{file}");
    folder.write(&name("glidér.rle"), "x = 3, y = 3, rule = Même\r\nbo$2bo$3o!\r\n");
    let table = "@TABLE\r\nn_states:2\r\nneighborhood:Moore\r\nsymmetries:none\r\n";
    folder.write(&name("Même.rule"), format!("@RULE Même\r\n{table}"));

    let files = [
        ("--output", "à voir.rle"),
        ("--checkpoint", "à suivre.tlife"),
        ("--stats", "données 1.csv"),
        ("--record", "vidéo 1.gif"),
    ];
    // The second time, each file is there already.
    for _ in 0..2 {
        let mut command = folder.command("run --size 20 --generations 4");
        command.arg(folder.path(&name("glidér.rle")));
        for (flag, file) in files {
            command.args([flag, &name(file)]);
        }
        Ended::of(&mut command).expect(0);
    }
    assert!(files.iter().all(|(_, file)| folder.path(&name(file)).is_file()));
    for file in ["à voir.rle", "à suivre.tlife"] {
        let mut command = folder.command("run --generations 0 --json");
        let saved = Ended::of(command.arg(name(file))).expect(0).json();
        // A table with no transitions changes nothing.
        assert_eq!((&saved["generation"], &saved["population"]), (&4.into(), &5.into()));
    }
    let missing = Ended::of(folder.command("run --generations 1").arg(name("où.rle"))).expect(2);
    assert!(missing.err.contains("où.rle"), "{}", missing.err);
}
