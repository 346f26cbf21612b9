//! Texts that are no script.

use expect_test::expect;
use fuelcell_guard::{Environment, Guard, RefusalKind};

use super::check;

#[test]
fn syntax_errors_point_at_the_text_as_sent() {
    check(
        &[
            "const a = 1;\nconst b = (;",
            "Try:\n```ts\nconst a: number = 1;\nconst b: = 2;\n```",
            "```js\nif (a) {\n  b();\n```",
            "a();\n}\nb();",
            "}); (async function () { return 1",
            "} async function f() {",
            "let a;\nlet a;",
            "rows.map(row => await callTool(row))",
            "'use strict'; with (a) {}",
            "/(/",
            "`open",
            "if (a) { export const b = 1 }",
            "export default 1; export default 2",
        ],
        expect![[r#"
            "const a = 1;\nconst b = (;"
              Error SYNTAX_ERROR 2:12: Unexpected token
            "Try:\n```ts\nconst a: number = 1;\nconst b: = 2;\n```"
              Error SYNTAX_ERROR 4:10: Unexpected token
            "```js\nif (a) {\n  b();\n```"
              Error SYNTAX_ERROR 3:6: Expected `}` but found `EOF`
            "a();\n}\nb();"
              Error SYNTAX_ERROR 2:1: Unexpected token
            "}); (async function () { return 1"
              Error SYNTAX_ERROR 1:2: Unexpected token
            "} async function f() {"
              Error SYNTAX_ERROR 1:1: Unexpected `}`
            "let a;\nlet a;"
              Error SYNTAX_ERROR 2:5: Identifier `a` has already been declared
            "rows.map(row => await callTool(row))"
              Error SYNTAX_ERROR 1:17: `await` is only allowed within async functions and at the top levels of modules (mark the enclosing function `async`; for an array callback, write `await Promise.all(items.map(async item => …))` or use a `for…of` loop)
            "'use strict'; with (a) {}"
              Error SYNTAX_ERROR 1:15: 'with' statements are not allowed
            "/(/"
              Error SYNTAX_ERROR 1:2: Invalid regular expression: Unterminated capturing group (Add the missing closing delimiter)
            "`open"
              Error SYNTAX_ERROR 1:1: Unterminated string
            "if (a) { export const b = 1 }"
              Error SYNTAX_ERROR 1:10: Cannot use export statement outside a module
            "export default 1; export default 2"
              Error SYNTAX_ERROR 1:19: A script can have only one default export
        "#]],
    );
}

#[test]
fn without_the_transformer_a_script_is_plain_javascript() {
    let guard = Guard { transformer: None, ..Guard::default() };
    let env = Environment::default();
    assert_eq!(guard.prepare("\u{feff}#!node\n1", &env).unwrap().body, "\n1");
    for script in ["~~~js\n1\n~~~", "let a: number", "export const a = 1"] {
        assert_eq!(guard.prepare(script, &env).unwrap_err().kind, RefusalKind::Syntax, "{script}");
    }
    assert_eq!(Guard { validator: None, ..guard }.prepare("(((", &env).unwrap().body, "(((");
}

#[test]
fn a_shell_command_is_told_to_call_a_tool() {
    let help = |script| {
        let issues = Guard::default().prepare(script, &Environment::default()).unwrap_err().issues;
        (issues.len(), issues[0].help.clone().unwrap_or_default())
    };
    for script in [
        "ls -la",
        "pwd",
        "git status",
        "cat a | grep b",
        "curl -s https://example.com/a?b=c",
        "cd /tmp && ls",
        "#!/bin/sh\n# Builds.\n./build.sh",
        "$ terraform plan --no-color",
        "```bash\nls\n```",
        "```\nrm -rf build\n```",
    ] {
        let (count, help) = help(script);
        assert!(
            count == 1 && help.contains("are JavaScript") && help.contains("call a tool"),
            "{script}: {help}"
        );
    }
    for script in ["find(1) 2", "date = 1 2", "head += 1", "return --count x", "const a = 1; ls"] {
        assert!(!help(script).1.contains("shell"), "{script}");
    }
}

#[test]
fn python_is_told_to_be_javascript() {
    let is_told = |script| {
        let issues = Guard::default().prepare(script, &Environment::default()).unwrap_err().issues;
        issues[0].help.as_ref().is_some_and(|it| it.contains("not Python"))
    };
    for script in [
        "import json\nprint(json.dumps(1))",
        "# Counts.\nfrom os import path",
        "async def main():\n    return 1",
        "rows = await tools.list()\nfor row in rows:\n    print(row)",
    ] {
        assert!(is_told(script), "{script}");
    }
    for script in ["const code = `\nimport json\n`;\n1 2", "import fs from fs", "if (a) 1 2"] {
        assert!(!is_told(script), "{script}");
    }
}
