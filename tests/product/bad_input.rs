//! What is refused, how, and that nothing is lost by it.

use crate::support::Folder;

#[test]
fn bad_input_exits_2_with_its_cause_in_a_line_or_two() {
    let folder = Folder::new();
    folder.write("stray.rle", "x = 3, y = 1\no?o!");
    folder.write("far.rle", "#CXRLE Pos=100,0\no!");
    folder.write("late.rle", "#CXRLE Gen=18446744073709551615\no!");
    folder.write("escape.rle", "x = 1, y = 1, rule = \x1b[2J\no!");
    for (arguments, cause) in [
        ("--size 0", "at least 1"),
        ("--size 3y4", "300x200"),
        ("--size 100000000 --engine cpu", "the largest square that fits is --size"),
        ("--size 1000000 --engine gpu", "the largest square that fits is --size"),
        ("--size 2000000000x1", "limit"),
        ("--density 1.5", "from 0 to 1"),
        ("--density nan", "from 0 to 1"),
        ("--size 4 --cells 17", "room for 16"),
        ("--cells 1 --density 1", "cannot be used with"),
        ("--rule B9", "never 9"),
        ("--rule /2/3 --max-age 5", "two-state"),
        ("--max-age 256", "1 to 255"),
        ("--edges donut", "'torus', 'dead', 'none'"),
        ("--adapter nonesuch", "teralife adapters"),
        ("--sise 9", "--size"),
        ("stray.rle", "stray.rle: line 2, column 2"),
        ("missing/file.rle", "cannot read missing/file.rle"),
        ("gospel-gun", "did you mean gosper-gun?"),
        ("gosper-gun --size 30", "needs a 36x9 world"),
        ("far.rle --size 50 --edges dead", "needs a 201x1 world"),
        ("glider --density 0.5", "for soups"),
        ("late.rle --size 9", "limit"),
        ("escape.rle", "line 1, column 22"),
        ("--output picture.bmp", ".rle"),
    ] {
        let ended = folder.run(&format!("run --generations 1 {arguments}")).expect(2);
        assert!(
            ended.err.contains(cause) && ended.err.lines().count() <= 2,
            "{arguments}: {}",
            ended.err
        );
        assert!(ended.out.is_empty() && !ended.err.contains('\x1b'));
    }
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::new();
    for path in ["no/such/folder.rle", ".", "new/"] {
        let ended =
            folder.run(&format!("run --generations 1000000000000 --output {path}")).expect(2);
        assert!(ended.err.contains("cannot write"), "{}", ended.err);
    }
}

#[cfg(unix)]
#[test]
fn a_failed_save_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    folder.write("old.rle", "3o!");
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" run --engine cpu --generations 0 --output old.rle",
    ]);
    let ended = crate::support::Ended::of(
        limited.arg(env!("CARGO_BIN_EXE_teralife")).current_dir(folder.path("")),
    )
    .expect(1);
    assert!(ended.err.contains("writing old.rle"), "{}", ended.err);
    assert_eq!(folder.read("old.rle"), "3o!");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}
