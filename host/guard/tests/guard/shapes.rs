//! Fences, types, entry points and syntax errors.

use expect_test::{Expect, expect};
use fuelcell_guard::{Environment, Guard, RefusalKind, TransformOptions, Transformer};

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

#[test]
fn wrappings_come_off() {
    for script in [
        "\u{feff}return 1",
        "```js\nreturn 1\n```",
        "\u{feff}```JavaScript title=\"a.js\"\r\nreturn 1\r\n```\r\n",
        "I'll read src/* and `a:\n\n```\nreturn 1\n```\nThat's `it`.",
        "1. Run:\n   ~~~ts\n   return 1\n   ~~~",
        "````js\nreturn 1\n`````",
        "```js\nreturn 1",
        "```js\nreturn 1```",
        "return 1\n```",
        "```json\n{}\n```\n```js\nreturn 1\n```\n```text\n1\n```",
        "```js\n#!/usr/bin/env node\nreturn 1\n```",
    ] {
        assert_eq!(body(script).trim(), "return 1", "{script:?}");
    }
}

#[test]
fn a_fence_in_a_string_or_comment_is_code() {
    for script in
        ["/*\n```js\nexample()\n```\n*/ return 1", "return `\n~~~\na\n~~~\n`", "return 'a\\\n```'"]
    {
        assert_eq!(body(script), script);
        assert_eq!(body(&format!("Here:\n```js\n{script}\n```")), script);
    }
}

#[test]
fn unclear_fences() {
    check(
        &[
            "```js\na\n```\nor\n```js\nb\n```",
            "```python\nprint(1)\n```",
            "  ```js\n  `a\n   b`\n  ```",
        ],
        expect![[r#"
            "```js\na\n```\nor\n```js\nb\n```"
              Error AMBIGUOUS_FENCES 5:1: there are several code fences, so it is ambiguous which one to run (send one block of code)
            "```python\nprint(1)\n```"
              Error NO_CODE_FENCE 1:1: no fenced block holds JavaScript or TypeScript (send the script in a ```js block)
            "  ```js\n  `a\n   b`\n  ```"
              return `a
               b`
        "#]],
    );
}

#[test]
fn typescript_is_stripped() {
    check(
        &[
            "interface A { a: 1 }\nconst a = <T,>(x: T) => x as any; a!(1) satisfies number",
            "enum Level { Low, High = Low + 2 } Level.High",
            "class A { b?: string; declare c: 1; constructor(private a: number) {} }",
            "namespace N { export const a = 1 } N.a",
            "import type { A } from 'a'; import { B } from 'b'; export type C = A | B; 1",
            "export async function main(): Promise<void> {}",
            "function f(a: 1): 1; function f(a: any) { return a } for await (const x of f(1)) {}",
        ],
        expect![[r#"
            "interface A { a: 1 }\nconst a = <T,>(x: T) => x as any; a!(1) satisfies number"
              const a = (x) => x;
              return a(1);
            "enum Level { Low, High = Low + 2 } Level.High"
              var Level = function(Level) {
                Level[Level['Low'] = 0] = 'Low';
                Level[Level['High'] = 2] = 'High';
                return Level;
              }(Level || {});
              return Level.High;
            "class A { b?: string; declare c: 1; constructor(private a: number) {} }"
              class A {
                a;
                b;
                constructor(a) {
                  this.a = a;
                }
              }
            "namespace N { export const a = 1 } N.a"
              let N;
              (function(_N) {
                const a = _N.a = 1;
              })(N || (N = {}));
              return N.a;
            "import type { A } from 'a'; import { B } from 'b'; export type C = A | B; 1"
              return 1;
            "export async function main(): Promise<void> {}"
              async function main() {}
              return main();
            "function f(a: 1): 1; function f(a: any) { return a } for await (const x of f(1)) {}"
              function f(a) {
                return a;
              }
              for await (const x of f(1)) { __safe_tick();}
        "#]],
    );
}

#[test]
fn type_arguments_or_comparisons() {
    check(
        &[
            "await callTool<any>('x')",
            "class Row {} callTool<Row>('x')",
            "new Set<Date>(dates)",
            "get<Array<string>>('x')",
            "g(f<A, B>(x))",
            "const b = 1; a<b>(c)",
            "b = 1; a < b > (c)",
            "a < Math.PI > (c)",
        ],
        expect![[r#"
            "await callTool<any>('x')"
              return await callTool('x');
            "class Row {} callTool<Row>('x')"
              class Row {}
              return callTool('x');
            "new Set<Date>(dates)"
              return new Set(dates);
            "get<Array<string>>('x')"
              return get('x');
            "g(f<A, B>(x))"
              return g(f(x));
            "const b = 1; a<b>(c)"
              const b = 1; return a<b>(c)
            "b = 1; a < b > (c)"
              b = 1; return a < b > (c)
            "a < Math.PI > (c)"
              return a < Math.PI > (c)
        "#]],
    );
}

#[test]
fn the_last_expression_is_the_value() {
    check(
        &[
            "17;\na, b;;",
            "f(); function f() {}",
            "'text'",
            "'use strict'",
            "'use strict'; a // note",
            "a; let b",
            "// nothing",
        ],
        expect![[r#"
            "17;\na, b;;"
              17;
              return a, b;;
            "f(); function f() {}"
              return f(); function f() {}
            "'text'"
              return 'text'
            "'use strict'"
              'use strict'
            "'use strict'; a // note"
              'use strict'; return a // note
            "a; let b"
              a; let b
            "// nothing"
              // nothing
        "#]],
    );
}

#[test]
fn a_lone_function_or_main_is_called_once() {
    check(
        &[
            "async () => { return 1 };",
            "// note\nasync function () { return 1 };",
            "async function run() {}",
            "const main = async () => main.name // note",
            "'use strict'; const a = 1; function main() {} log(a)",
            "function main() {} main().then(f)",
            "function main() {} if (a) return 1",
            "function a() {} function b() {}",
            "const main = 1",
        ],
        expect![[r#"
            "async () => { return 1 };"
              return (async () => { return 1 })();
            "// note\nasync function () { return 1 };"
              return ((// note
              async function () { return 1 }))();
            "async function run() {}"
              async function run() {}
              return run();
            "const main = async () => main.name // note"
              const main = async () => main.name // note
              return main();
            "'use strict'; const a = 1; function main() {} log(a)"
              'use strict'; const a = 1; function main() {} log(a)
              return main();
            "function main() {} main().then(f)"
              function main() {} return main().then(f)
            "function main() {} if (a) return 1"
              function main() {} if (a) return 1
            "function a() {} function b() {}"
              function a() {} function b() {}
            "const main = 1"
              const main = 1
        "#]],
    );
}

#[test]
fn exports_are_removed() {
    check(
        &[
            "export default async function () {}\n[1]",
            "export default async () => 1",
            "export default function run() {}",
            "export default function run() {} run()",
            "const run = () => 1; export default run",
            "export const a = 1; export async function main() {}",
            "function main() {}\nexport { main }",
        ],
        expect![[r#"
            "export default async function () {}\n[1]"
              const __ag_default = async function () {};
              [1]
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
            "export default async () => 1"
              const __ag_default = async () => 1;
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
            "export default function run() {}"
              function run() {}
              return run();
            "export default function run() {} run()"
              function run() {} return run()
            "const run = () => 1; export default run"
              const run = () => 1; const __ag_default = run;
              return run();
            "export const a = 1; export async function main() {}"
              const a = 1; async function main() {}
              return main();
            "function main() {}\nexport { main }"
              function main() {}
              ;
              return main();
        "#]],
    );
}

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
