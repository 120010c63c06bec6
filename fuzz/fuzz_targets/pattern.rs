//! Any bytes are refused, or are a pattern that survives being saved. The first byte chooses a
//! signature to go in front, so that every format's parser gets its share.

#![no_main]

const SIGNATURES: [&str; 7] =
    ["", "x = 1, y = 1\n", "!\n.O", "#Life 1.05\n", "#Life 1.06\n", "[M2]\n", "xq4_"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&choice, rest)) = bytes.split_first() {
        let signature = SIGNATURES[usize::from(choice) % SIGNATURES.len()];
        let _ = teralife::internal::round_trip(&[signature.as_bytes(), rest].concat());
    }
});
