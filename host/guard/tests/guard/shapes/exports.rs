//! Exports, of modules and of CommonJS.

use expect_test::expect;
use fuelcell_guard::{Preset, Validator};

use super::{body, check};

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
              ;const __ag_default = (run);;
              return run();
            "function a() {} function main() {}\nmodule.exports = { a, main };"
              function a() {} function main() {}
              ;const __ag_default = ({ a, main });;
              return __ag_default.main();
            "function a() {} function run() { a() }\nmodule.exports = { a, run };"
              function a() {} function run() { a() }
              ;const __ag_default = ({ a, run });;
              return __ag_default.run();
            "function run() {}\nif (typeof module !== 'undefined' && module.exports) { module.exports = { run } }"
              function run() {}
              ;const __ag_default = ({ run });;
              return __ag_default.run();
            "function run() {}\nif (require.main === module) { run() }\nmodule.exports = run"
              function run() {}
              ;return run();
              ;const __ag_default = (run);;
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
        "exports.list = () => 1; exports.send = () => 2; return 1",
        "exports.total = 1; return 1",
        "module.exports = {}; module.exports.run = () => 1; return 1",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn an_exported_object_has_its_entry_called() {
    check(
        &[
            "export default { async fetch() {} }",
            "export default { name: 'a', helper() {}, execute: ({ callTool }) => callTool('t') }",
            "const job = { run() {} }; export { job as default }",
            "const job = { run() {} }; export default job; job.run()",
            "function run() {} export default { run }; run()",
            "const job = { a: 1, run() {} }; log(job['a']); export default job",
            "const job = { a: 1, run() {} }; start(job); export default job",
            r"export default { 'a\u00001'(): void {} }",
            "module.exports = { async run() {} }",
            "module.exports = { a: 1, toJSON() {} }",
        ],
        expect![[r#"
            "export default { async fetch() {} }"
              const __ag_default = { async fetch() {} };
              return __ag_default.fetch();
            "export default { name: 'a', helper() {}, execute: ({ callTool }) => callTool('t') }"
              const __ag_default = { name: 'a', helper() {}, execute: ({ _callTool } = {}) => callTool('t') };
              return __ag_default.execute();
            "const job = { run() {} }; export { job as default }"
              const job = { run() {} }; ;
              return job.run();
            "const job = { run() {} }; export default job; job.run()"
              const job = { run() {} }; const __ag_default = job;; return job.run()
            "function run() {} export default { run }; run()"
              function run() {} const __ag_default = { run };; return run()
            "const job = { a: 1, run() {} }; log(job['a']); export default job"
              const job = { a: 1, run() {} }; log(job['a']); const __ag_default = job;
              return __ag_default.run();
            "const job = { a: 1, run() {} }; start(job); export default job"
              const job = { a: 1, run() {} }; return start(job); const __ag_default = job;
            "export default { 'a\\u00001'(): void {} }"
              const __ag_default = { 'a\x001'() {} };;
              return __ag_default['a\x001']();
            "module.exports = { async run() {} }"
              ;const __ag_default = ({ async run() {} });;
              return __ag_default.run();
            "module.exports = { a: 1, toJSON() {} }"
              ;const __ag_default = ({ a: 1, toJSON() {} });;
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
        "#]],
    );
}

#[test]
fn an_unclear_entry_is_refused() {
    check(
        &[
            "export default { list() {}, send() {} }",
            "export default { run() {}, handler() {} }",
            "function format() {} export default { total: 3, format }",
            "export default class Job { run() {} }",
            "({ async run() {} })",
        ],
        expect![[r#"
            "export default { list() {}, send() {} }"
              Error AMBIGUOUS_ENTRY 1:16: it is unclear which function of the exported object to run (write the steps at the top level, or in `async function main()`, and `return` the result)
            "export default { run() {}, handler() {} }"
              Error AMBIGUOUS_ENTRY 1:16: it is unclear which function of the exported object to run (write the steps at the top level, or in `async function main()`, and `return` the result)
            "function format() {} export default { total: 3, format }"
              Error AMBIGUOUS_ENTRY 1:37: it is unclear which function of the exported object to run (write the steps at the top level, or in `async function main()`, and `return` the result)
            "export default class Job { run() {} }"
              Error AMBIGUOUS_ENTRY 1:22: the default export is a class, which nothing runs (write the steps at the top level, or in `async function main()`, and `return` the result)
            "({ async run() {} })"
              Error AMBIGUOUS_ENTRY 1:1: the script ends with an object of functions, and calls none (write the steps at the top level, or in `async function main()`, and `return` the result)
        "#]],
    );
}

#[test]
fn an_export_gives_way_to_the_scripts_own_work() {
    check(
        &[
            "function main() {} export default 1",
            "const main = () => 1; main(); export default { a: 1 }",
            "function main() {} main(); export default { a: 1 }",
            "function main() {} export default { run() {} }",
            "function main() {} export default { a() {}, b() {} }",
            "function f(x) {} log(); exports.f = f",
            "function f(x) {} log(); exports.handler = f",
            "log(); export default function f(x = 1) {}",
        ],
        expect![[r#"
            "function main() {} export default 1"
              function main() {} const __ag_default = 1;
              return main();
            "const main = () => 1; main(); export default { a: 1 }"
              const main = () => 1; return main(); const __ag_default = { a: 1 };
            "function main() {} main(); export default { a: 1 }"
              function main() {} main(); const __ag_default = { a: 1 };
              return typeof __ag_default === 'function' ? __ag_default() : __ag_default;
            "function main() {} export default { run() {} }"
              function main() {} const __ag_default = { run() {} };
              return __ag_default.run();
            "function main() {} export default { a() {}, b() {} }"
              function main() {} const __ag_default = { a() {}, b() {} };
              return main();
            "function f(x) {} log(); exports.f = f"
              function f(x) {} return log(); ;const __ag_default = { exported: f };;
            "function f(x) {} log(); exports.handler = f"
              function f(x) {} log(); ;const __ag_default = { run: f };;
              return __ag_default.run();
            "log(); export default function f(x = 1) {}"
              log(); function f(x = 1) {}
              return f();
        "#]],
    );
}

#[test]
fn named_commonjs_exports() {
    check(
        &[
            "exports.handler = async () => 1",
            "module.exports.report = function () {}",
            "exports.helper = () => 1; exports.run = run; function run() {}",
            "function run() {} exports.run = run; run()",
        ],
        expect![[r#"
            "exports.handler = async () => 1"
              ;const __ag_default = { run: async () => 1 };;
              return __ag_default.run();
            "module.exports.report = function () {}"
              ;const __ag_default = { exported: function () {} };;
              return __ag_default.exported();
            "exports.helper = () => 1; exports.run = run; function run() {}"
              ; ;const __ag_default = { run: run };; function run() {}
              return __ag_default.run();
            "function run() {} exports.run = run; run()"
              function run() {} ;const __ag_default = { run: run };; return run()
        "#]],
    );
}

#[test]
fn a_typescript_export_assignment_is_refused() {
    for script in ["export = () => 1", "if (require.main === module) { export = () => 1 }"] {
        assert!(!Validator::preset(Preset::Full).validate(script).valid, "{script}");
    }
}
