//! Each rule alone: near misses that pass, and failures as the user sees them.

mod escapes;
mod language;
mod mistakes;
mod names;
mod tools;

use expect_test::Expect;
use fuelcell_guard::{Environment, Rule, Validator};

use crate::render;

#[track_caller]
fn check(rule: impl Rule, pass: &[&str], fail: &[&str], expected: Expect) {
    let validator = Validator::new([]).with_rule(rule);
    let globals = ["provided".to_owned()];
    let tools = ["users:list", "mail:send"];
    let env = Environment { globals: &globals, tools: Some(&tools), ..Environment::default() };
    for script in pass {
        assert_eq!(render(&validator.validate_in(script, &env).issues), "", "{script}");
    }
    let mut transcript = String::new();
    for script in fail {
        let issues = validator.validate_in(script, &env).issues;
        assert!(
            issues.first().is_some_and(|issue| issue.code != "SYNTAX_ERROR"),
            "{script}: {issues:?}"
        );
        transcript += &format!(
            "{}\n  {}",
            script.escape_debug().to_string().replace("\\'", "'"),
            render(&issues)
        );
    }
    expected.assert_eq(&transcript);
}
