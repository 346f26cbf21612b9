//! The built-in text rules.

use std::borrow::Cow;

use super::TextRule;

/// Matches `$name` where it is a whole name and not a property. The group is what gets reported.
macro_rules! global {
    ($name:literal) => {
        concat!(r"(?:^|\.\.\.|[^.#$0-9A-Z_a-z])(?<found>", $name, ")")
    };
}

/// The patterns that [`CodeTransformer::new`](super::CodeTransformer::new) adds on request, in
/// order. The last two only warn.
pub const BUILTIN_RULES: &[TextRule] = &[
    rule("no-process-exit", global!(r"process\s*\??\.\s*exit(?-u:\b)"), true),
    rule("no-require", global!(r#"require(?:\(|\s*\(\s*['"`])"#), true),
    rule("no-dynamic-import", global!(r#"import(?:\(|\s*\(\s*['"`])"#), true),
    rule("no-eval", global!(r#"eval(?:\(|\s*\(\s*['"`])"#), true),
    rule(
        "no-function-constructor",
        global!(r"new\s+Function(?-u:\b)|Function\s*\(\s*[\x22\x27`]|Function\("),
        true,
    ),
    rule("no-global-this", global!(r"globalThis(?-u:\b)"), true),
    rule(
        "no-prototype-probe",
        r#"\.\s*__proto__(?-u:\b)|[$0-9A-Z_a-z)\]]\[\s*['"`]__proto__['"`]\s*\]|\.\s*constructor\s*\??\.\s*(?:constructor|prototype)(?-u:\b)|\.\s*[gs]etPrototypeOf\s*\("#,
        true,
    ),
    rule(
        "no-constructor-index",
        r#"constructor(?:['"`]\s*\])?\s*(?:\?\.)?\[\s*['"`]constructor['"`]\s*\]|\[\s*['"`]constructor['"`]\s*\]\s*\??\.\s*constructor(?-u:\b)"#,
        true,
    ),
    rule("endless-while", global!(r"while\s*\(\s*(?:true|1)\s*\)"), false),
    rule("endless-for", global!(r"for\s*\(\s*;\s*;\s*\)"), false),
];

const fn rule(name: &'static str, pattern: &'static str, blocking: bool) -> TextRule {
    TextRule {
        name: Cow::Borrowed(name),
        pattern: Cow::Borrowed(pattern),
        replacement: None,
        blocking,
    }
}
