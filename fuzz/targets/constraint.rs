#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| tfguard::invariants::constraint(text));
