// Finds how many invocations a subgroup really has.

@group(0) @binding(0) var<storage, read_write> size: atomic<u32>;

@compute @workgroup_size(128)
fn probe() {
    atomicMax(&size, subgroupAdd(1u));
}
