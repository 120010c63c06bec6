//! `teralife balls`, with no window.

use crate::pictures::frames;
use crate::support::Folder;

#[test]
fn a_seed_gives_one_run_whether_or_not_it_is_verified() {
    let folder = Folder::new();
    for mode in ["keep-speed", "elastic"] {
        let run = |more: &str| {
            let flags = format!(
                "balls --headless --steps 100 --count 500 --radius 2..6 --collisions {mode} --json {more}"
            );
            folder.run(&flags).expect(0).json()
        };
        let (plain, verified) = (run("--seed 1"), run("--seed 1 --verify"));
        assert_eq!(
            (&plain["digest"], &plain["collisions"]),
            (&verified["digest"], &verified["collisions"])
        );
        assert_ne!(plain["digest"], run("--seed 2")["digest"]);
        assert!(verified["verified"] == true && plain["verified"].is_null());
        assert!(
            plain["count"] == 500
                && plain["steps"] == 100
                && plain["collisions"].as_u64() > Some(500)
        );
        assert!(
            plain["energy_drift"].as_f64().unwrap() < 1e-5
                && plain["seconds"].as_f64().unwrap() > 0.0
        );
    }
}

#[test]
fn a_picture_has_a_red_disc_with_a_smooth_black_outline_on_ivory() {
    let folder = Folder::new();
    folder
        .run("balls --colour red --count 1 --radius 40 --steps 4 --output b.png --record b.gif --frame-step 2")
        .expect(0);
    let (width, still) = frames(&folder, "b.png");
    let count = |colour: [u8; 3]| still[0].iter().filter(|&&pixel| pixel == colour).count() as f64;
    let (ivory, red, black) = (count([255, 255, 240]), count([255, 0, 0]), count([0; 3]));
    assert_eq!((width, still[0].len()), (800, 800 * 400));
    // The disc's edge fades over a pixel, and its outline is two and a half wide.
    let radius = |area: f64| (area / std::f64::consts::PI).sqrt();
    assert!(
        (radius(320_000.0 - ivory) - 40.5).abs() < 0.1
            && (radius(red) - 37.0).abs() < 0.1
            && black > 300.0
    );
    assert_eq!(frames(&folder, "b.gif").1.len(), 3);
}

#[test]
fn a_picture_has_the_colours_of_its_palette() {
    let folder = Folder::new();
    for (palette, background, accent) in [
        ("", [0x10, 0x14, 0x1c], [0x56, 0xb4, 0xe9]),
        ("--palette ember", [0x14, 0x0e, 0x0c], [0xf0, 0xa2, 0x3c]),
    ] {
        folder
            .run(&format!("balls --count 1 --radius 40 --steps 0 --output b.png {palette}"))
            .expect(0);
        let (_, still) = frames(&folder, "b.png");
        assert!(still[0].contains(&background) && still[0].contains(&accent), "{palette}");
    }
}

#[test]
fn what_cannot_fit_is_refused() {
    for (flags, cause) in [
        ("--count 1000", "about 1"),
        ("--count 99999999999 --size 1000000 --radius 1", "past the limit"),
        ("--radius 201", "larger than the 800x400 box"),
        ("--count 0", "at least one"),
        ("--speed 3..1", "low to high"),
        ("--speed nan", "low to high"),
        ("--radius 0", "below the limit"),
        ("--delay -1", "write a time"),
    ] {
        let refusal = Folder::new().run(&format!("balls {flags}")).expect(2).err;
        assert!(refusal.contains(cause), "{flags}: {refusal}");
    }
}
