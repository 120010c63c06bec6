//! `--verify` passes the real shader, and catches a wrong one.

use crate::support::{Ended, Folder};

#[test]
fn verify_alone_needs_no_display_and_says_what_it_compared() {
    let ended = Folder::new().run("--verify").expect(0);
    for words in
        ["generation  256", "engine      gpu", "every cell matches the cpu engine", "patches"]
    {
        assert!(ended.out.contains(words), "{}", ended.out);
    }
}

#[test]
fn a_small_world_is_compared_with_the_reference_on_either_engine() {
    let folder = Folder::new();
    for flags in
        ["--engine gpu --max-age 10", "--engine cpu --rule 345/2/4", "--rule B2-a/S12 --edges dead"]
    {
        let ended = folder
            .run(&format!("run --size 211x97 --generations 150 --verify --json {flags}"))
            .expect(0);
        assert_eq!(ended.json()["verified"], true);
        assert!(ended.err.contains("every cell matches the reference"), "{}", ended.err);
    }
}

/// Runs with a step shader that never writes a live cell in the 41st column.
fn with_wrong_shader(folder: &Folder, arguments: &str) -> Ended {
    let (right, wrong) = (
        "y, layer), words);",
        "y, layer), words & ~vec4u(u32(strip.column + t == 0u) << 10u, 0u, 0u, 0u));",
    );
    let shader = include_str!("../../shaders/step.wgsl");
    assert!(shader.contains(right));
    folder.write("wrong.wgsl", shader.replace(right, wrong));
    Ended::of(folder.command(arguments).env("TERALIFE_STEP_SHADER", "wrong.wgsl"))
}

#[test]
fn a_wrong_shader_is_caught_at_its_first_wrong_generation_and_cell() {
    // The 41st column is x = 8 here, and the glider's leading cell starts at x = -20. It gains a
    // column at generation 3, and one more every four: so it gets to x = 8 at generation 111.
    let folder = Folder::new();
    folder.write("glider.rle", "#CXRLE Pos=-22,0\nx = 3, y = 3\nbo$2bo$3o!");
    let ended = with_wrong_shader(
        &folder,
        "run glider.rle --size 64 --generations 300 --verify --json --output out.rle",
    )
    .expect(3);
    assert_eq!(ended.json()["verified"], false);
    assert!(
        ended.err.contains(
            "at generation 111, cell (8, 29) is dead, and the reference stepper has it alive"
        ),
        "{}",
        ended.err
    );
    assert!(!folder.path("out.rle").exists());

    let evidence = ended.err.trim_end().rsplit(' ').next().unwrap();
    for (name, population) in [("found", 4), ("expected", 5)] {
        let saved = folder.report(&format!("{evidence}/{name}.rle --generations 0"));
        assert_eq!((&saved["generation"], &saved["population"]), (&111.into(), &population.into()));
    }
}

#[test]
fn a_wrong_shader_is_caught_on_the_plane() {
    let folder = Folder::new();
    let shader = include_str!("../../shaders/step.wgsl");
    // It never writes a live cell in one column of every 128.
    let wrong = "y, layer), words & ~vec4u(1u, 0u, 0u, 0u));";
    folder.write("wrong.wgsl", shader.replace("y, layer), words);", wrong));
    let mut command = folder.command("acorn --verify --generations 2000");
    Ended::of(command.env("TERALIFE_STEP_SHADER", "wrong.wgsl")).expect(3);
}

#[test]
fn a_wrong_shader_is_caught_on_a_large_world_too() {
    let ended = with_wrong_shader(&Folder::new(), "--verify --seed 1").expect(3);
    assert!(ended.err.contains("at generation 1, cell (-2008, "), "{}", ended.err);
}

#[test]
fn the_adapter_check_passes_every_kernel_the_drawing_and_the_balls() {
    let ended = Folder::new().run("adapters --check").expect(0);
    for words in ["-halo ", "-shuffle ", "slabs", "the render pass", "the balls", "match the CPU"] {
        assert!(ended.out.contains(words), "{}", ended.out);
    }
}

#[test]
fn the_adapter_check_names_each_wrong_kernel_and_goes_on() {
    let ended = with_wrong_shader(&Folder::new(), "adapters --check --adapter opengl").expect(3);
    let line = |name| ended.out.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(line("d12-t2-r2-l8-halo").contains("FAILED  cell ("), "{}", ended.out);
    assert!(line("the balls").contains(" ok "), "{}", ended.out);
}
