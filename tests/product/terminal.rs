//! `teralife term` in a real pseudo-terminal, which tmux provides and reads.

use crate::support::{Ended, Folder, TERALIFE, eventually, signal};

struct Terminal(Folder);

impl Terminal {
    fn new() -> Self {
        let terminal = Self(Folder::new());
        // The shell notes the terminal's settings before and after, and stays to be looked at.
        terminal.0.write(
            "play",
            format!(
                "stty -g > before; sh -c 'echo $$ > pid; exec \"$@\"' - {TERALIFE} \"$@\"; \
             status=$?; stty -g > after; echo ended $status; exec cat"
            ),
        );
        terminal
    }

    fn tmux(&self, arguments: &str) -> String {
        let mut tmux = self.0.program("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S", "socket"]).args(arguments.split_whitespace());
        Ended::of(tmux.env_remove("NO_COLOR").env("WGPU_BACKEND", "noop")).out
    }

    fn open(self, arguments: &str) -> Self {
        self.tmux("new-session -d -x 80 -y 24 cat");
        self.tmux(&format!("new-window sh play {arguments}"));
        self
    }

    /// Presses keys, and waits for a screen with this text.
    #[track_caller]
    fn press(&self, keys: &str, text: &str) -> String {
        self.tmux(&format!("send-keys {keys}"));
        eventually(text, || {
            Some(self.tmux("capture-pane -p")).filter(|screen| screen.contains(text))
        })
    }

    /// Sends mouse reports, each a button, a column, a row and `M` or `m`.
    #[track_caller]
    fn mouse(&self, reports: &[&str], text: &str) -> String {
        let bytes = reports.iter().flat_map(|report| format!("\x1b[<{report}").into_bytes());
        self.press(&bytes.fold("-H".into(), |keys: String, byte| format!("{keys} {byte:x}")), text)
    }

    #[track_caller]
    fn assert_restored(&self) {
        self.press("", "ended 0");
        assert_eq!(self.0.read("before"), self.0.read("after"));
        assert_eq!(self.tmux("display -p #{alternate_on}#{mouse_any_flag}#{cursor_flag}"), "001\n");
    }

    fn process(&self) -> u32 {
        self.0.read("pid").trim().parse().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux("kill-server");
    }
}

/// The rows between the two bars, without the margins that they share.
fn cells(rows: &[&str]) -> Vec<String> {
    let rows: Vec<_> = rows.iter().filter(|row| row.contains('O')).collect();
    let margin = rows.iter().filter_map(|row| row.find('O')).min().unwrap();
    rows.iter().map(|row| row[margin..].trim_end().into()).collect()
}

#[test]
fn the_menu_explains_bad_answers_and_runs_the_steps_asked_for() {
    let terminal = Terminal::new().open("");
    terminal.press("", "Size N");
    terminal.press("ten Enter", "'ten' is not a size");
    terminal.press("12 Enter 170 Enter", "'170%' will not do: a density is from 0 to 1");
    terminal.press("40 Enter 4 Enter", "answer 1, 2 or 3");
    terminal.press("2 Enter 5 Enter y Enter nonesuch Enter", "no built-in pattern");
    terminal.press("Enter Enter dead Enter Enter 9 Enter", "generation 5  ");
    let printed = terminal
        .0
        .run("run --size 12 --density 40% --edges dead --seed 9 --generations 5 --print")
        .out;
    // The status line may be seen before the rows below it are drawn.
    eventually("the printed cells", || {
        let screen = terminal
            .press("", &format!("┌{}┐", "─".repeat(12)))
            .replace(['┌', '─', '┐', '│', '└', '┘'], " ");
        (cells(&Vec::from_iter(screen.lines())[1..23]) == cells(&Vec::from_iter(printed.lines())))
            .then_some(())
    });
    terminal.press("Space", "generation 6  ");
    terminal.press("q", "the world is autosaved");
    terminal.assert_restored();

    let terminal = terminal.open("term");
    terminal.press("", "12x12, at generation 6");
    terminal.press("Enter", "generation 6  ");
}

#[test]
fn keys_and_the_mouse_zoom_pan_and_draw_on_a_vast_world() {
    let terminal = Terminal::new().open("term glider --size 40000 --paused");
    let column = |screen: String| screen.lines().find_map(|row| row.find("OOO")).unwrap();
    let first = column(terminal.press("", "OOO"));
    terminal.mouse(&["0;10;5M", "32;15;5M", "0;15;5m"], &format!("\n{:1$}OOO", "", first + 5));
    terminal.press("Right", &format!("\n{:1$}OOO", "", first - 3));
    terminal.mouse(&["0;3;3M", "0;3;3m"], "population 6");
    terminal.press("z [", "1x2 a character");
    let is_braille = |c| ('\u{2801}'..='\u{28ff}').contains(&c);
    assert!(terminal.mouse(&["65;40;12M"], "2x4 a character").contains(is_braille));
    assert!(terminal.press("-N 20 [", "1024x2048 a character").contains(is_braille));
    terminal.press("f", "OOO");
}

#[test]
fn ages_show_in_colour_and_a_name_shows_as_text() {
    let terminal = Terminal::new();
    terminal.0.write("odd.rle", "#N a\x1b[2J\x1b]0;x\x07b\n3o!");
    let terminal = terminal.open("term odd.rle --size 9 --generations 40");
    terminal.press("", "a\u{fffd}[2J\u{fffd}]0;x\u{fffd}b");
    terminal.press("", "generation 40  ");
    let coloured = terminal.tmux("capture-pane -p -e");
    let row = coloured.lines().skip(1).find(|row| row.matches('O').count() == 3).unwrap();
    assert!(row.split('O').nth(1).unwrap().contains("38;"), "the middle cell is old: {row:?}");
}

#[test]
fn every_way_out_restores_the_terminal_and_keeps_the_world() {
    for way in ["C-c", "TERM", "INT", "QUIT", "closing"] {
        let terminal = Terminal::new().open("term glider --size 9");
        terminal.press("", "population 5");
        match way {
            "C-c" => drop(terminal.tmux("send-keys C-c")),
            "closing" => drop(terminal.tmux("kill-window")),
            name => signal(terminal.process(), name),
        }
        if way != "closing" {
            terminal.assert_restored();
        }
        let kept = "state/teralife/last.tlife";
        eventually("the kept world", || terminal.0.path(kept).exists().then_some(()));
        assert_eq!(terminal.0.report(&format!("{kept} --generations 0"))["population"], 5);
    }
}

#[test]
fn with_no_terminal_it_says_so() {
    assert!(Folder::new().run("term").expect(2).err.contains("needs a terminal"));
}

#[test]
fn a_pattern_opens_on_the_plane_and_goes_past_64_bits() {
    let terminal = Terminal::new().open("term gosper-gun --paused");
    terminal.press("", "unbounded");
    terminal.press("C-g 3 e 3 0 Enter", "generation 3.000e30  population 5.000e29");
    assert!(terminal.press("t", "1:2^9").contains(|dot| ('⠁'..='⣿').contains(&dot)));
    terminal.press("z", "generation 0  population 36");
}

#[test]
fn unsaved_work_is_offered_until_its_design_is_saved() {
    let terminal = Terminal::new().open("term block --size 9 --paused");
    terminal.press("", "population 4");
    terminal.mouse(&["0;38;10M", "0;38;10m"], "population 5");
    terminal.press("Space", "generation 1  population 4");
    terminal.press("q", "ended 0");
    let mut terminal = terminal;
    for _ in 0..3 {
        terminal = terminal.open("term glider --paused");
        terminal.press("", "Unsaved work was kept");
        terminal.press("q", "ended 0");
    }

    let terminal = terminal.open("term");
    terminal.press("", "more unsaved work");
    terminal.press("n Enter", "9x9, at generation 1");
    terminal.press("Enter", "generation 1  population 4");
    terminal.press("C-s", "the design, generation 0");
    terminal.press("k e p t Enter", "Saved generation 0 in kept.rle");
    assert_eq!(terminal.0.report("kept.rle --generations 0")["population"], 5);
    terminal.press("q", "ended 0");
    assert!(!terminal.open("term").press("", "Continue the last world?").contains("unsaved"));
}

#[test]
fn a_step_is_set_taken_and_reset_with_the_windows_keys() {
    let terminal = Terminal::new().open("term gosper-gun --paused");
    terminal.press("", "generation 0  population 36");
    terminal.press("T 3 0 Enter Tab", "generation 30  population 41");
    terminal.press("Enter", "gen/s by 30");
    let screen = terminal.press("Enter", "paused");
    let generation: u64 = screen.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(screen.contains(&format!("population {}  ", 36 + generation / 6)), "{screen}");
    terminal.press("C-r", "generation 0  population 36");
}
