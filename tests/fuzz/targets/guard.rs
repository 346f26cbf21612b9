#![no_main]

#[path = "../properties/guard.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|script: &str| property::check(script));
