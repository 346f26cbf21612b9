#![no_main]

#[path = "../properties/batch.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|line: &[u8]| property::check(line));
