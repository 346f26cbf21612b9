//! A function that the script leaves uncalled is its entry.

use expect_test::expect;

use super::{body, check};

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
              const A = function(_) {
                _[_['X'] = 0] = 'X';
                return _;
              }({});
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
        "const a = tools.t(); function spare() {}",
        "const a = ids.map(id => callTool('t', id)); function spare() {}",
        "async function run() {} const a = run(); function spare() {}",
        "if (a) b(); function spare() {}",
        "function spare() {} return 1",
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
            "async function main({ tools, store }) { store('a', await tools.t()) }",
            "function main(tools) { tools ??= [] }",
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
            "async function main({ tools, store }) { store('a', await tools.t()) }"
              async function main({ _tools, _store } = {}) { store('a', await tools.t()) }
              return main();
            "function main(tools) { tools ??= [] }"
              function main(tools) { tools ??= [] }
              return main();
            "function main(callTool) {} main(mock)"
              function main(callTool) {} return main(mock)
            "function main(callTool = mock) {}"
              function main(callTool = mock) {}
              return main();
        "#]],
    );
}

#[test]
fn a_name_can_mark_the_entry() {
    check(
        &[
            "function spare() {} function run() {}",
            "function run() {} function handler() {}",
            "const a = await b; export const handler = () => a",
            "export function run() {} 1",
        ],
        expect![[r#"
            "function spare() {} function run() {}"
              function spare() {} function run() {}
              return run();
            "function run() {} function handler() {}"
              function run() {} function handler() {}
            "const a = await b; export const handler = () => a"
              const a = await b; const handler = () => a
              return handler();
            "export function run() {} 1"
              function run() {} return 1
        "#]],
    );
}
