// Counts the parts of submissions that have run. `gpu/proof.rs` says why.

// A mark is 1 if a part of its kind has run since the last compute pass, and otherwise 0.
@group(0) @binding(0) var<storage, read_write> ledger: ProofLedger;

// The last dispatch of every compute pass. It counts its own pass, and collects the marks.
@compute @workgroup_size(1)
fn count_pass() {
    ledger.parts += 1u + ledger.upload_mark + ledger.copy_mark + ledger.draw_mark;
    ledger.upload_mark = 0u;
    ledger.copy_mark = 0u;
    ledger.draw_mark = 0u;
}

// A triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// The last draw of a render pass. It runs for one pixel, and its colour is not written.
@fragment
fn mark_draw() -> @location(0) vec4f {
    ledger.draw_mark = 1u;
    return vec4f();
}
