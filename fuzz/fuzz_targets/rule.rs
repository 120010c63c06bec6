//! Any text is refused, or is a rule that reads back as it is written.

#![no_main]

use teralife::Rule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(rule) = text.parse::<Rule>() {
        let written = rule.to_string();
        assert_eq!(written.parse::<Rule>().unwrap().to_string(), written);
    }
});
