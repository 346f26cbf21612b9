//! The regex pass, alone and in the pipeline.

use expect_test::expect;
use fuelcell_guard::{
    BUILTIN_RULES, CodeTransformer, ConfigError, Environment, Guard, RefusalKind, TextRule,
};

use crate::render;

fn builtins() -> CodeTransformer {
    CodeTransformer::new(true, Vec::new()).unwrap()
}

fn custom(rules: impl Into<Vec<TextRule>>) -> CodeTransformer {
    CodeTransformer::new(false, rules.into()).unwrap()
}

#[test]
fn each_built_in_rule_blocks() {
    for (script, rule) in [
        ("process . exit(1)", "no-process-exit"),
        ("const fs = require ('fs')", "no-require"),
        ("[...require(name)]", "no-require"),
        ("await import(name)", "no-dynamic-import"),
        ("eval(text)", "no-eval"),
        ("new Function", "no-function-constructor"),
        ("Function('a')()", "no-function-constructor"),
        ("globalThis.a", "no-global-this"),
        ("a.__proto__", "no-prototype-probe"),
        ("a['__proto__']", "no-prototype-probe"),
        ("a.constructor.constructor", "no-prototype-probe"),
        ("Object.getPrototypeOf(a)", "no-prototype-probe"),
        ("a.constructor['constructor']", "no-constructor-index"),
        (&" ".repeat(100 * 1024 + 1), "max-code-length"),
    ] {
        assert_eq!(builtins().transform(script).blocked_by.as_deref(), Some(rule), "{script}");
        assert!(builtins().would_block(script).reason.unwrap().contains(rule));
    }
}

#[test]
fn near_misses_pass() {
    for script in [
        "o.require(); o?.import(); sheet.eval(x); job.process.exit()",
        "retrieval(x); required(x); isFunction(x); $eval(x); myglobalThis; process.exitCode",
        "// these require (at least) an import (see above)",
        "const keys = ['__proto__']; error.constructor.name",
        &" ".repeat(100 * 1024),
    ] {
        let outcome = builtins().transform(script);
        assert_eq!(
            (outcome.blocked, outcome.code.as_str(), outcome.warnings.len()),
            (false, script, 0)
        );
    }
}

#[test]
fn warnings_never_change_the_code() {
    let script = "while (true) {}\nfor ( ; ; ) {}";
    let outcome = builtins().transform(script);
    assert_eq!((outcome.code.as_str(), outcome.applied.len()), (script, 0));
    expect![[r#"
        Warning RULE_WARNING 1:1: text rule `endless-while` warns of "while (true)"
        Warning RULE_WARNING 2:1: text rule `endless-for` warns of "for ( ; ; )"
    "#]]
    .assert_eq(&render(&outcome.warnings));
}

#[test]
fn rules_run_in_order_on_every_match() {
    let rules = custom([
        TextRule::replacing("first", r"a(\d)", "b$1"),
        TextRule::replacing("unused", "z", ""),
        TextRule::blocking("made", "b9"),
        TextRule::blocking("later", "b"),
    ]);
    assert_eq!(rules.transform("b a9").blocked_by.as_deref(), Some("made"));
    assert_eq!(rules.transform("b a9").code, "b a9");

    let rules = custom(rules.rules().take(3).cloned().collect::<Vec<_>>());
    let outcome = rules.transform("a1 a2 eval(x)");
    assert_eq!(
        (outcome.code.as_str(), outcome.applied),
        ("b1 b2 eval(x)", vec!["first".to_owned()])
    );
}

#[test]
fn custom_rules_follow_the_built_in_ones() {
    let rule: TextRule =
        serde_json::from_str(r#"{"name": "mine", "pattern": "x", "blocking": true}"#).unwrap();
    let rules = CodeTransformer::new(true, vec![rule.clone()]).unwrap();
    assert!(rules.rules().eq(BUILTIN_RULES.iter().chain([&rule])));
    assert!(
        serde_json::from_str::<TextRule>(r#"{"name": "typo", "pattern": "x", "block": true}"#)
            .is_err()
    );
}

#[test]
fn a_bad_pattern_fails_at_construction() {
    let error = CodeTransformer::new(false, vec![TextRule::blocking("open", "(")]).unwrap_err();
    assert!(matches!(error, ConfigError::BadPattern { rule, .. } if rule == "open"));
}

#[test]
fn length_and_growth_are_bounded() {
    let rules = custom([TextRule::replacing("grow", "a", "bbbbbbbb")]).max_code_length(4);
    assert!(!rules.would_block("aa").blocked);
    assert!(rules.would_block("aaa").blocked);
    assert!(rules.would_block("bbbbb").blocked);
}

#[test]
fn in_a_run_rules_see_the_code_and_not_the_prose() {
    let guard = Guard { text_rules: Some(builtins()), ..Guard::default() };
    let env = Environment::default();
    assert!(guard.prepare("No need to require('fs'):\n```js\n1\n```", &env).is_ok());
    let refusal = guard.prepare("```js\n1;\n  eval('1')\n```", &env).unwrap_err();
    assert_eq!(refusal.kind, RefusalKind::RuleBlocked);
    expect![[r#"
        Error RULE_BLOCKED 3:3: text rule `no-eval` blocks "eval(" (remove it, from strings and comments too: text rules cannot tell them from code)
    "#]].assert_eq(&render(&refusal.issues));
    assert_eq!(
        guard.prepare(&"1;".repeat(60_000), &env).unwrap_err().kind,
        RefusalKind::SourceLimit
    );
}

#[test]
fn a_replacement_names_only_groups_that_exist() {
    let build = |replacement| {
        CodeTransformer::new(false, vec![TextRule::replacing("r", "(a)(?<b>b)", replacement)])
    };
    for replacement in ["${1}_x", "$0 $2 $b ${b}", "$$1_x", "$ $(", "${"] {
        assert!(build(replacement).is_ok(), "{replacement}");
    }
    for (replacement, missing) in [("$1_x", "1_x"), ("$3", "3"), ("$$${c}", "c")] {
        let error = build(replacement).unwrap_err();
        assert!(matches!(error, ConfigError::UnknownGroup { group, .. } if group == missing));
    }
}
