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

#[test]
fn untidy_fences_come_off() {
    for script in [
        "```js\nreturn 1\n``` Hope that helps!",
        "```js\nreturn 1```\nThat is it.",
        "Here it is: ```js\nreturn 1\n```",
        "Here's how: ```js\nreturn 1\n``` It's short.",
        "Sure! ```javascript\r\nreturn 1\r\n```",
        "- ```js\n  return 1\n  ```",
        "```js return 1 ```",
        "Run ```js return 1``` now.",
        "```return 1```",
        "```js return 1\n```",
        "```js\nreturn 1\n```\nOutput:\n```\n1\n```",
        "Given:\n```\na\n```\n```\nb\n```\n```ts\nreturn 1\n```",
        "```tool_code\nreturn 1\n```",
        "```{.javascript}\nreturn 1\n```",
        "```js showLineNumbers title=\"a b.js\"\nreturn 1\n```",
        "```js {1, 3}\nreturn 1\n```",
        "```js:src/a.js\nreturn 1\n```",
        "``` js\nreturn 1\n```",
        "Reads src/*.js and\n```js\nreturn 1\n```\nthen lib/**/*.ts",
        "I use a ```js block, not ```js f()```:\n```js\nreturn 1\n```",
        "It ends with ```\n```js\nreturn 1\n```",
        "Install:\n```bash\necho it's `x\n```\n```js\nreturn 1\n```",
        "return 1```",
    ] {
        assert_eq!(body(script).trim(), "return 1", "{script:?}");
    }
}

#[test]
fn backticks_in_a_script_are_no_fence() {
    for script in [
        "return '```js return 1 ```'",
        "return text.replace(/```js\\n|```/g, '')",
        "return 1 // ```js f() ```",
        "return `\\`\\`\\`js\n${a}\n\\`\\`\\``",
        "Math.a = b++ / 2 / '```js f()```'.length; return 1",
        "A in b /*\n```js\nf()\n```\n*/; return 1",
        "A\nb /*\n```js\nf()\n```\n*/; return 1",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn fences_with_code_on_their_lines() {
    check(
        &[
            "```js const a = 1;\nreturn a;\n```",
            "```const a = 1\nreturn a\n```",
            "```js\nreturn '```'```\nDone.",
            "```js a``` or ```js b```",
            "```\na\n```\n```\nb\n```",
            "```code\na\n```\n```text\nb\n```",
            "const s = ```js\nf()\n```",
        ],
        expect![[r#"
            "```js const a = 1;\nreturn a;\n```"
               const a = 1;
              return a;
            "```const a = 1\nreturn a\n```"
              const a = 1
              return a
            "```js\nreturn '```'```\nDone."
              return '```'
            "```js a``` or ```js b```"
              Error AMBIGUOUS_FENCES 1:15: there are several code fences, so it is ambiguous which one to run (send one block of code)
            "```\na\n```\n```\nb\n```"
              Error AMBIGUOUS_FENCES 4:1: there are several code fences, so it is ambiguous which one to run (send one block of code)
            "```code\na\n```\n```text\nb\n```"
              Error NO_CODE_FENCE 1:1: no fenced block holds JavaScript or TypeScript (send the script in a ```js block)
            "const s = ```js\nf()\n```"
              const s = ```js
              f()
              ```
        "#]],
    );
}

#[test]
fn a_class_or_function_is_a_type_argument() {
    check(
        &[
            "class User {} new Set<User>([new User()])",
            "function Row() {} Promise.all<Row>([a])",
            "new Promise<Error>(f); g<Uint8Array>(a)",
            "class A {} a < A.max > (c)",
        ],
        expect![[r#"
            "class User {} new Set<User>([new User()])"
              class User {}
              return new Set([new User()]);
            "function Row() {} Promise.all<Row>([a])"
              function Row() {}
              return Promise.all([a]);
            "new Promise<Error>(f); g<Uint8Array>(a)"
              new Promise(f);
              return g(a);
            "class A {} a < A.max > (c)"
              class A {} return a < A.max > (c)
        "#]],
    );
}

#[test]
fn the_one_idle_function_is_called() {
    check(
        &[
            "const LIMIT = 5; export async function handler() {}",
            "function helper() {} async function getUsers() { helper() }",
            "enum A { X } async function run() {}",
            "namespace N { export const a = 1 } function run() {}",
            "const api = { list: () => callTool('t') }; const run = () => api.list()",
            "function a() {} function run() {} export { run as default }",
            "const a = 1; export { a as default }",
        ],
        expect![[r#"
            "const LIMIT = 5; export async function handler() {}"
              const LIMIT = 5; async function handler() {}
              return handler();
            "function helper() {} async function getUsers() { helper() }"
              function helper() {} async function getUsers() { helper() }
              return getUsers();
            "enum A { X } async function run() {}"
              var A = function(A) {
                A[A['X'] = 0] = 'X';
                return A;
              }(A || {});
              async function run() {}
              return run();
            "namespace N { export const a = 1 } function run() {}"
              let N;
              (function(_N) {
                const a = _N.a = 1;
              })(N || (N = {}));
              function run() {}
              return run();
            "const api = { list: () => callTool('t') }; const run = () => api.list()"
              const api = { list: () => callTool('t') }; const run = () => api.list()
              return run();
            "function a() {} function run() {} export { run as default }"
              function a() {} function run() {} ;
              return run();
            "const a = 1; export { a as default }"
              const a = 1; ;
              return typeof a === 'function' ? a() : a;
        "#]],
    );
}

#[test]
fn a_script_that_acts_keeps_its_spare_function() {
    for script in [
        "const a = await b; function spare() {}",
        "const a = callTool('t'); function spare() {}",
        "const a = ids.map(id => callTool('t', id)); function spare() {}",
        "async function run() {} const a = run(); function spare() {}",
        "if (a) b(); function spare() {}",
        "function spare() {} return 1",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn commonjs_entry_points() {
    check(
        &[
            "module.exports = async function () { return 5 }",
            "function a() {} function run() {}\nmodule.exports = run",
            "function a() {} function main() {}\nmodule.exports = { a, main };",
            "function a() {} function run() { a() }\nmodule.exports = { a, run };",
            "function run() {}\nif (typeof module !== 'undefined' && module.exports) { module.exports = { run } }",
            "function run() {}\nif (require.main === module) { run() }\nmodule.exports = run",
            "const run = (): number => 1\nif (module === require.main) run(); else module.exports = run",
        ],
        expect![[r#"
            "module.exports = async function () { return 5 }"
              ;const __ag_default = (async function () { return 5 });;
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
            "function a() {} function run() {}\nmodule.exports = run"
              function a() {} function run() {}
              ;const __ag_default = run;;
              return run();
            "function a() {} function main() {}\nmodule.exports = { a, main };"
              function a() {} function main() {}
              ;const __ag_default = main;;
              return main();
            "function a() {} function run() { a() }\nmodule.exports = { a, run };"
              function a() {} function run() { a() }
              ;
              return run();
            "function run() {}\nif (typeof module !== 'undefined' && module.exports) { module.exports = { run } }"
              function run() {}
              ;const __ag_default = run;;
              return run();
            "function run() {}\nif (require.main === module) { run() }\nmodule.exports = run"
              function run() {}
              ;return run();
              ;const __ag_default = run;;
            "const run = (): number => 1\nif (module === require.main) run(); else module.exports = run"
              const run = () => 1;
              return run();
              ;
        "#]],
    );
}

#[test]
fn other_uses_of_module_stay() {
    for script in [
        "const module = {}; module.exports = () => 1; return module",
        "if (typeof module === 'undefined') module.exports = f",
        "if (require.main !== module) f()",
        "module.exports = { a: 1 }; return 1",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn a_final_object_is_the_value() {
    check(
        &[
            "const u = f()\n{ count: u.length }",
            "{ u, n }",
            "{ a: 1, b: `${c}`, ...d }; // note",
            "const a: number = 1;\n{ a, b: { a } }",
            "if (a)\n{ a: 1, b: 2 }",
            "{ a: 1, b: }",
        ],
        expect![[r#"
            "const u = f()\n{ count: u.length }"
              const u = f()
              return { count: u.length }
            "{ u, n }"
              return { u, n }
            "{ a: 1, b: `${c}`, ...d }; // note"
              return { a: 1, b: `${c}`, ...d }; // note
            "const a: number = 1;\n{ a, b: { a } }"
              const a = 1;
              return {
                a,
                b: { a }
              };
            "if (a)\n{ a: 1, b: 2 }"
              Error SYNTAX_ERROR 2:10: Expected a semicolon or an implicit semicolon after a statement, but found none (Try inserting a semicolon here)
            "{ a: 1, b: }"
              Error SYNTAX_ERROR 1:10: Expected a semicolon or an implicit semicolon after a statement, but found none (Try inserting a semicolon here)
        "#]],
    );
}

#[test]
fn a_final_block_stays_a_block() {
    for script in [
        "{}",
        "{ f() }",
        "{ a = 1 }",
        "{ a; }",
        "{ if (a) {} }",
        "{ a: { break a } }",
        "if (a) { b }",
        "{ a } let b",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn an_entry_function_gets_call_tool() {
    check(
        &[
            "async function main({ callTool, input }) { callTool('t') }",
            "async (callTool) => callTool('t')",
            "export default async ({ callTool }: Context) => callTool('t')",
            "module.exports = ({ callTool } = {}) => callTool('t')",
            "function main(callTool) {} main(mock)",
            "function main(callTool = mock) {}",
        ],
        expect![[r#"
            "async function main({ callTool, input }) { callTool('t') }"
              async function main({ _callTool, input } = {}) { callTool('t') }
              return main();
            "async (callTool) => callTool('t')"
              return (async (_callTool) => callTool('t'))()
            "export default async ({ callTool }: Context) => callTool('t')"
              const __ag_default = async ({ _callTool } = {}) => callTool('t');;
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
            "module.exports = ({ callTool } = {}) => callTool('t')"
              ;const __ag_default = (({ _callTool } = {}) => callTool('t'));;
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
            "function main(callTool) {} main(mock)"
              function main(callTool) {} return main(mock)
            "function main(callTool = mock) {}"
              function main(callTool = mock) {}
              return main();
        "#]],
    );
}
