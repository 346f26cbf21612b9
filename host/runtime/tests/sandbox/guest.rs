//! The committed guest against its sources.

use std::path::Path;
use std::process::Command;

use fuelcell::GUEST_COMPONENT;
use fuelcell::guard::STANDARD_GLOBALS;

#[test]
#[cfg(unix)]
fn the_built_guest_is_fresh() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../guest/sources-hash.sh");
    let hash = Command::new(script).output().unwrap().stdout;
    assert_eq!(hash.trim_ascii().len(), 64);
    assert!(GUEST_COMPONENT.ends_with(hash.trim_ascii()), "the guest is stale: run `make guest`");
}

#[test]
fn the_component_is_under_12_mb() {
    assert!(GUEST_COMPONENT.len() < 12_000_000);
}

#[test]
fn the_validator_knows_exactly_the_globals_that_the_guest_has() {
    let report = crate::run("Object.getOwnPropertyNames(globalThis).sort()");
    assert_eq!(report.parse::<Vec<&str>>().unwrap(), STANDARD_GLOBALS);
}
