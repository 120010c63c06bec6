//! Runs AArch64's code on any processor, under QEMU.

use std::fs;
use std::process::Command;

use super::*;
use crate::engine::cpu::scratch::sheet_start;
use crate::engine::cpu::tile::{GROUP_CELLS, TILE_WIDTH};
use crate::engine::reference::Reference;
use crate::engine::tests::families::scattered;
use crate::grid::{Cell, Cells, Point, Rect};

/// A Linux program that calls `code.bin` on each vector of a stream in `buffer.bin`, and prints the
/// buffer. It gives the low halves of v8 to v15 their own numbers first, and prints those last.
const AARCH64_PROGRAM: &str = r#"
    .globl _start
_start:
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    mov x0, \n
    fmov d\n, x0
    .endr
    ldr x19, =buffer
    add x20, x19, 64
1:  ldr x0, =FROM
    ldr x1, =TO
    ldr x2, =buffer + WORKING
    add x0, x0, x19
    add x1, x1, x19
    bl code
    add x19, x19, 16
    cmp x19, x20
    b.ne 1b
    ldr x0, =kept
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    str d\n, [x0], 8
    .endr
    mov x0, 1
    ldr x1, =buffer
    ldr x2, =end
    sub x2, x2, x1
    mov x8, 64  // write
    svc 0
    mov x0, 0
    mov x8, 93  // exit
    svc 0
    .ltorg
code:
    .incbin "code.bin"
    .data
    .balign 64
buffer:
    .incbin "buffer.bin"
kept:
    .skip 64
end:
"#;

/// Runs a function on the first rows of a scratch buffer's even sheet, after the row above them.
fn run_under_qemu(code: &[u8], processor: &str, buffer: &mut [Row], working: usize) {
    let folder = tempfile::tempdir().unwrap();
    let offsets = [("FROM", sheet_start(0) + 1), ("TO", sheet_start(1) + 1), ("WORKING", working)];
    let symbols = offsets.map(|(name, row)| format!("{name} = {}\n", row * size_of::<Row>()));
    fs::write(folder.path().join("program.s"), symbols.concat() + AARCH64_PROGRAM).unwrap();
    fs::write(folder.path().join("code.bin"), code).unwrap();
    fs::write(folder.path().join("buffer.bin"), bytemuck::cast_slice(buffer)).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(folder.path()).output();
        let output = output
            .unwrap_or_else(|_| panic!("this test needs {program}, which scripts/test installs"));
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    run("aarch64-linux-gnu-as", &["program.s", "-o", "program.o"]);
    run("aarch64-linux-gnu-ld", &["program.o", "-o", "program"]);
    let printed = run("qemu-aarch64", &["-cpu", processor, "./program"]);
    let (rows, kept) = printed.split_last_chunk::<64>().unwrap();
    assert_eq!(bytemuck::cast::<_, [u64; 8]>(*kept), [8, 9, 10, 11, 12, 13, 14, 15]);
    bytemuck::cast_slice_mut(buffer).copy_from_slice(rows);
}

/// The word of a row that has a cell, and the cell's bit in it. `x` is counted from the halo's start.
fn place_in_row(x: i64) -> (usize, i64) {
    ((x % 4 * STREAM_WORDS as i64 + x / 256) as usize, x / 4 % 64)
}

#[test]
fn aarch64_code_steps_as_the_reference_does() {
    let aged = rule("B3/S23").with_max_age(200.try_into().ok()).unwrap();
    let named = [
        "B36/S23",
        "B0123478/S34678",
        "B/S",
        "B3/S2-i34q",
        "B2cik3-ajq4wz5ny/S1e2-k3ij4aqt",
        "B2/S34H",
        "345/2/4",
        "B2/S/256",
        "WireWorld",
    ];
    for (seed, rule) in (0..).zip(named.map(rule).into_iter().chain([aged])) {
        let circuit = rule.circuit();
        let layers = circuit.outputs.len();
        // A Cortex-A72 has no SHA-3 instructions, and stops at any.
        for (isa, processor, rows) in
            [(Isa::Neon, "cortex-a72", 4), (Isa::NeonSha3, "max", 16), (Isa::NeonSha3, "max", 1)]
        {
            let own =
                Rect::new(Point { x: GROUP_CELLS.into(), y: 1 }, TILE_WIDTH.into(), rows as i64);
            let before = scattered(own.grown(1), rule, seed);
            let Assembled { code, working_rows } =
                assemble(&circuit, isa, rows, reach(layers, rows));
            let mut buffer = vec![Row::default(); layer_start(layers) + working_rows];
            for (at, cell) in before.occupied() {
                let (word, bit) = place_in_row(at.x);
                for layer in (0..layers).filter(|&layer| cell.in_layer(layer)) {
                    buffer[layer_start(layer) + at.y as usize].0[word] |= 1 << bit;
                }
            }
            run_under_qemu(&code, processor, &mut buffer, layer_start(layers));

            let mut after = Cells::new(own, layers);
            for at in own.points() {
                let (word, bit) = place_in_row(at.x);
                let word_in =
                    |layer| buffer[layer_start(layer) + sheet_start(1) + at.y as usize].0[word];
                after.set(at, Cell::in_words((0..layers).map(word_in), bit));
            }
            let expected = Reference::future(&before, rule, 1).unwrap().cropped(own);
            assert_eq!(after.first_difference(&expected), None, "{rule} on {isa:?}, {rows} rows");
        }
    }
}
