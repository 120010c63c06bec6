// The log in which the step kernel counts the generations of one submission.

struct Log {
    // The generations of the passes before the present one.
    generations: u32,
    // For each generation: its population, births and deaths, each as a low word and a high one.
    counts: array<atomic<u32>>,
}

@group(0) @binding(7) var<storage, read_write> generation_log: Log;

// Adds to a generation of the present pass.
fn add_to_log(generation: u32, counts: vec3u) {
    for (var which = 0u; which < COUNTS; which++) { // unrolled
        let low = 6u * (generation_log.generations + generation) + 2u * which;
        if counts[which] != 0u && atomicAdd(&generation_log.counts[low], counts[which]) > ~counts[which] {
            atomicAdd(&generation_log.counts[low + 1u], 1u);
        }
    }
}

// It runs after each pass.
@compute @workgroup_size(1)
fn end_pass() {
    generation_log.generations += DEPTH;
}
