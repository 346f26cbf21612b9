//! Fences, types, entry points and syntax errors.

mod errors;
mod exports;
mod fences;
mod functions;
mod typescript;
mod values;

use expect_test::Expect;
use fuelcell_guard::{TransformOptions, Transformer};

use crate::render;

fn body(script: &str) -> String {
    let options =
        TransformOptions { wrap_in_main: false, transform_call_tool: false, ..Default::default() };
    match Transformer::new(options).unwrap().transform(script) {
        Ok(transformed) => transformed.code,
        Err(refusal) => render(&refusal.issues).trim_end().to_owned(),
    }
}

#[track_caller]
fn check(scripts: &[&str], expected: Expect) {
    let entry = |script: &&str| format!("{script:?}\n  {}\n", body(script).replace('\n', "\n  "));
    expected.assert_eq(&scripts.iter().map(entry).collect::<String>());
}
