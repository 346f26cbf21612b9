//! Where Node takes linear time, so does the guest: each line of `sweep.txt` runs at two sizes.

use fuelcell::{Limit, Sandbox};

const SIZES: [u32; 2] = [1_500, 15_000];
/// Ten times the size costs a sort about 14 times the fuel, and quadratic work up to 100 times.
const MOST_GROWTH: u64 = 20;

/// The fuel of `idiom` alone, without that of making the inputs that it names.
fn fuel(sandbox: &Sandbox, inputs: &str, idiom: &str, size: u32) -> Result<u64, String> {
    let words: Vec<_> = idiom.split(|it: char| !it.is_alphanumeric()).collect();
    let is_named = |line: &&str| {
        let declared = line.strip_prefix("const ").and_then(|rest| rest.split_once(' '));
        declared.is_some_and(|(name, _)| words.contains(&name))
    };
    let inputs = inputs.lines().filter(is_named).collect::<Vec<_>>().join(";\n");
    let [with, without] = [true, false].map(|is_run| {
        let report = sandbox
            .run(format!("const N = {size};\n{inputs};\nif ({is_run}) {{ {idiom} }}\nreturn"))
            .blocking();
        report.error.map_or(Ok(report.stats.fuel_used), |error| Err(error.message))
    });
    Ok(with?.saturating_sub(without?))
}

#[test]
fn ten_times_the_size_takes_about_ten_times_the_fuel() {
    let sandbox = Sandbox::builder().limit(Limit::Fuel, 2_000_000_000).build().unwrap();
    let (inputs, idioms) = include_str!("sweep.txt").split_once("\n---\n").unwrap();
    let idioms = idioms.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cliffs: Vec<_> = idioms
        .filter_map(|idiom| match SIZES.map(|size| fuel(&sandbox, inputs, idiom, size)) {
            [Ok(small), Ok(large)] if large <= small * MOST_GROWTH => None,
            [small, large] => Some(format!("{idiom}\n    {small:?}, then {large:?}")),
        })
        .collect();
    assert!(cliffs.is_empty(), "{} grow too fast:\n{}", cliffs.len(), cliffs.join("\n"));
}
