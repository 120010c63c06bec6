//! Adapters that fail as real ones do, imitated by `tests/fixtures/faulty_loader.rs`. Its faults are
//! on Vulkan alone, so OpenGL is the next adapter that works.

use std::fs;

use crate::support::{Ended, Folder, faulty_loader};

const SOUP: &str = "run --size 600 --seed 1 --generations 50 --json";

/// A machine whose first adapter is a hardware GPU.
struct Machine(Folder);

impl Machine {
    fn with(fault: &str, setting: &str) -> Self {
        let folder = Folder::new();
        faulty_loader(&folder);
        folder.write("hardware", "");
        folder.write(fault, setting);
        Self(folder)
    }

    fn run_on(&self, backends: &str, arguments: &str) -> Ended {
        let mut command = self.0.command(arguments);
        // A fixed kernel saves the time of a race.
        command.env("TERALIFE_KERNEL", "d4-t1-r2-l8-halo");
        Ended::of(command.env("LD_LIBRARY_PATH", self.0.path("")).env("WGPU_BACKEND", backends))
    }

    fn run(&self, arguments: &str) -> Ended {
        self.run_on("vulkan,gl", arguments)
    }

    /// Checks that a run ends on this engine, with the cpu engine's cells. Returns its notes.
    #[track_caller]
    fn assert_right(&self, arguments: &str, flags: &str, engine: &str) -> String {
        let expected = self.0.run(&format!("{arguments} --engine cpu")).expect(0).json();
        let ended = self.run(&format!("{arguments} {flags}")).expect(0);
        assert_eq!(ended.json()["digest"], expected["digest"]);
        assert_eq!(ended.json()["engine"], engine, "{}", ended.err);
        ended.err
    }
}

#[test]
fn an_adapter_that_does_not_work_is_passed_over_unless_it_is_named() {
    for fault in ["refuse", "no-kernels", "miscompile"] {
        let machine = Machine::with(fault, "0");
        let said = machine.assert_right(SOUP, "--verify", "gpu");
        assert!(said.contains("passed over") && said.contains("on Vulkan"), "{said}");
        // OpenGL is in software here, which `auto` does not take.
        let said = machine.assert_right(SOUP, "", "cpu");
        assert!(said.contains("passed over") && said.contains("no hardware GPU works"), "{said}");
        for arguments in
            ["balls --steps 2", "sweep --size 64 --runs 1 --generations 1 --engine gpu"]
        {
            let said = machine.run(arguments).expect(0).err;
            assert!(said.contains("passed over"), "{said}");
        }

        machine.run(&format!("{SOUP} --adapter vulkan")).expect(1);
        for flag in ["--verify", "--engine gpu"] {
            let said = machine.run_on("vulkan", &format!("{SOUP} {flag}")).expect(1).err;
            assert!(said.contains("on Vulkan") && said.contains("--engine cpu"), "{said}");
        }
    }
}

#[test]
fn opengl_3_is_not_listed_since_it_can_compile_no_kernel() {
    let folder = Folder::new();
    let listed = |version: &str| {
        let mut command = folder.command("adapters");
        Ended::of(command.env("MESA_GL_VERSION_OVERRIDE", version)).expect(0).out
    };
    assert!(listed("4.5").contains("OpenGL"));
    assert!(!listed("3.3").contains("OpenGL"));
}

#[test]
fn an_adapter_that_has_passed_is_passed_over_for_a_world_that_it_cannot_compile() {
    let machine = Machine::with("no-kernels", "1000");
    machine.assert_right(SOUP, "", "gpu");
    // The first opens the device, and the next four do not step. Then come the step kernels.
    for allowed in ["1", "5", "6"] {
        machine.0.write("no-kernels", allowed);
        for (flag, engine) in [("--verify", "gpu"), ("", "cpu")] {
            let said = machine.assert_right(SOUP, flag, engine);
            assert!(said.contains("passed over for this world"), "{allowed}: {said}");
        }
    }
}

#[test]
fn a_self_test_is_remembered_until_the_adapter_is_named() {
    let machine = Machine::with("miscompile", "");
    assert!(machine.assert_right(SOUP, "", "cpu").contains("failed its self-test: cell ("));
    fs::remove_file(machine.0.path("miscompile")).unwrap();
    assert!(machine.assert_right(SOUP, "", "cpu").contains("that was earlier"));
    machine.assert_right(SOUP, "--adapter vulkan", "gpu");
    assert_eq!(machine.assert_right(SOUP, "", "gpu"), "");

    // A pass is remembered too. So it is `--verify` that finds this fault, and not the self-test.
    machine.0.write("miscompile", "");
    machine.run(&format!("{SOUP} --verify")).expect(3);
}

#[test]
fn a_device_that_is_lost_once_is_not_passed_over_for_good() {
    let machine = Machine::with("lose", "");
    assert!(machine.assert_right(SOUP, "", "cpu").contains("the device was lost"));
    machine.assert_right(SOUP, "", "gpu");
}

/// Runs a command once for each of its command buffers, with that one dropped. It must fail, or else
/// give the same `result`.
fn drop_each_command_buffer<T: PartialEq>(arguments: &str, result: impl Fn(&Folder, &Ended) -> T) {
    let machine = Machine::with("skip", "never");
    let run = || machine.run_on("vulkan", arguments);
    let expected = result(&machine.0, &run().expect(0));
    let mut failures = 0;
    for skipped in 0.. {
        machine.0.write("skip", skipped.to_string());
        let ended = run();
        if machine.0.path("skip").exists() {
            break;
        }
        if ended.status == Some(0) {
            assert!(result(&machine.0, &ended) == expected, "without number {skipped}: {ended:?}");
        } else {
            assert!(ended.expect(1).err.contains("had not run"));
            failures += 1;
        }
    }
    assert!(failures >= 10, "{failures}");
}

#[test]
fn no_dropped_command_buffer_gives_wrong_cells() {
    // A pattern is uploaded, and slabs copy rows to each other.
    let arguments = "run acorn --size 200x20 --slabs 2 --generations 9 --engine gpu --print";
    drop_each_command_buffer(arguments, |_, ended| ended.out.clone());
}

#[test]
fn no_dropped_command_buffer_gives_a_wrong_picture() {
    let arguments = "balls --seed 1 --size 200x100 --count 2 --steps 1 --output balls.png";
    drop_each_command_buffer(arguments, |folder, _| fs::read(folder.path("balls.png")).unwrap());
}

#[test]
fn a_world_stays_within_the_cards_memory() {
    // Two textures of 4096x4096 take 4 MiB, and two of 4096x100000 take 98 MiB.
    let machine = Machine::with("budget", &(90 << 20).to_string());
    let world = |size| format!("run glider --size {size} --generations 4 --json");
    machine.assert_right(&world("4096"), "", "gpu");
    let said = machine.assert_right(&world("4096x100000"), "", "cpu");
    assert!(said.contains("the GPU cannot hold this world"), "{said}");
    let said = machine.run("sweep --size 4096x100000 --runs 2 --generations 1").expect(0).err;
    assert_eq!(said.matches("the GPU cannot hold this world").count(), 1, "{said}");
    let said = machine.run("balls --count 4000000 --size 16000 --radius 1 --steps 1").expect(2).err;
    assert!(said.contains("--count") && !said.contains("--engine"), "{said}");
    let said = machine.run(&format!("{} --engine gpu", world("4096x100000"))).expect(2).err;
    assert!(said.contains("out of memory") && said.contains("--size"), "{said}");
}
