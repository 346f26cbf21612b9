//! The rules against the usual ways out of a sandbox.

use expect_test::expect;
use fuelcell_guard::rules::*;

use super::check;

#[test]
fn code_generation() {
    let pass = [
        "sheet.eval(cell); return { eval: 'eval(x)' }",
        "const run = eval => eval('x')",
        "typeof eval",
        "f instanceof Function",
        "Function.prototype.call.call(f)",
        "class Function {} new Function()",
        "new row.constructor(1); error.constructor.name",
        "setTimeout(() => {}, 5); setTimeout(callback, 5)",
    ];
    let fail = [
        "eval(text)",
        "(0, eval)(text)",
        "const run = ev\\u0061l",
        "globalThis['eval'](text)",
        "new Function('return 1')",
        "const F = Function; F.call(null, text)",
        "(async () => {})['constr' + 'uctor'](text)",
        "[].constructor.constructor(text)",
        "const A = Object.getPrototypeOf(async function () {}).constructor; new A(text)",
        "setTimeout('go()', 5)",
    ];
    check(
        NoCodeGeneration,
        &pass,
        &fail,
        expect![[r#"
        eval(text)
          Error NO_CODE_GENERATION 1:1: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        (0, eval)(text)
          Error NO_CODE_GENERATION 1:5: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        const run = ev\\u0061l
          Error NO_CODE_GENERATION 1:13: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        globalThis['eval'](text)
          Error NO_CODE_GENERATION 1:1: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        new Function('return 1')
          Error NO_CODE_GENERATION 1:5: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        const F = Function; F.call(null, text)
          Error NO_CODE_GENERATION 1:21: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        (async () => {})['constr' + 'uctor'](text)
          Error NO_CODE_GENERATION 1:1: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        [].constructor.constructor(text)
          Error NO_CODE_GENERATION 1:1: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        const A = Object.getPrototypeOf(async function () {}).constructor; new A(text)
          Error NO_CODE_GENERATION 1:72: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        setTimeout('go()', 5)
          Error NO_CODE_GENERATION 1:12: a string as a timer's callback is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
    "#]],
    );
}

#[test]
fn modules() {
    let pass = [
        "o.require(); o.import()",
        "function require(ok) {} require(1)",
        "if (typeof require === 'function') require('fs')",
        "import type { Row } from './types'; const row: Row = 1",
        "export const limit = 1",
    ];
    let fail = [
        "const fs = require('fs')",
        "import fs from 'fs'",
        "await import('fs')",
        "export * from 'fs'",
    ];
    check(
        NoModules,
        &pass,
        &fail,
        expect![[r#"
            const fs = require('fs')
              Error NO_MODULES 1:12: `require` is not available: scripts cannot load modules (use `await tools.name(args)` to reach anything outside the script; the tools are tools.users.list, tools.mail.send; `Buffer`, `URL` and `crypto` are globals)
            import fs from 'fs'
              Error NO_MODULES 1:1: `import` is not available: scripts cannot load modules (use `await tools.name(args)` to reach anything outside the script; the tools are tools.users.list, tools.mail.send; `Buffer`, `URL` and `crypto` are globals)
            await import('fs')
              Error NO_MODULES 1:7: `import` is not available: scripts cannot load modules (use `await tools.name(args)` to reach anything outside the script; the tools are tools.users.list, tools.mail.send; `Buffer`, `URL` and `crypto` are globals)
            export * from 'fs'
              Error NO_MODULES 1:1: `export … from` is not available: scripts cannot load modules (use `await tools.name(args)` to reach anything outside the script; the tools are tools.users.list, tools.mail.send; `Buffer`, `URL` and `crypto` are globals)
        "#]],
    );
}

#[test]
fn reserved_prefix() {
    let pass = [
        "row.__safe_x; row['__ag_y']; ({ __safe_z: 1 })",
        "const _safe_x = '__safe_tick', my__ag_ = 1",
    ];
    let fail = [
        "const __safe_callTool = 1",
        "x => __ag_main()",
        "let { a: __saf\\u0065_tick } = o",
        "mine_x = 1",
    ];
    check(
        ReservedPrefix { prefixes: vec!["mine_".into()] },
        &pass,
        &fail,
        expect![[r#"
        const __safe_callTool = 1
          Error RESERVED_PREFIX 1:7: names that start with `__safe_` are reserved (rename `__safe_callTool`)
        x => __ag_main()
          Error RESERVED_PREFIX 1:6: names that start with `__ag_` are reserved (rename `__ag_main`)
        let { a: __saf\\u0065_tick } = o
          Error RESERVED_PREFIX 1:10: names that start with `__safe_` are reserved (rename `__safe_tick`)
        mine_x = 1
          Error RESERVED_PREFIX 1:1: names that start with `mine_` are reserved (rename `mine_x`)
    "#]],
    );
}

#[test]
fn global_object() {
    let pass = ["const window = [1]; window.length", "config.global", "({ f() { return this } })"];
    let fail = ["globalThis['a' + b]", "const { a } = window", "() => this.a"];
    check(
        NoGlobalObject,
        &pass,
        &fail,
        expect![[r#"
        globalThis['a' + b]
          Error NO_GLOBAL_OBJECT 1:1: the global object (`globalThis`) is not allowed here (use globals by their plain names, and keep state in variables)
        const { a } = window
          Error NO_GLOBAL_OBJECT 1:15: the global object (`window`) is not allowed here (use globals by their plain names, and keep state in variables)
        () => this.a
          Error NO_GLOBAL_OBJECT 1:7: the global object (`this`) is not allowed here (use globals by their plain names, and keep state in variables)
    "#]],
    );
}

#[test]
fn prototype_access() {
    let pass = [
        "['constructor', '__proto__'].includes(key)",
        "const prototype = 1; ({ prototype, constructor: 1 })",
        "row[constructor]; row.constructorName; const { a: prototype } = row",
        "let key = 'constructor'; key = 'a'; row[key]",
    ];
    let fail = [
        "[].constructor",
        "a?.__proto__",
        "a[`proto${'type'}`]",
        "const key = 'constr' + 'uctor'; a[key]",
        "const { constructor: c } = a",
        "const { ['__pro' + 'to__']: p } = a",
        "({ prototype } = a)",
        "({ __proto__: a })",
    ];
    check(
        NoPrototypeAccess,
        &pass,
        &fail,
        expect![[r#"
        [].constructor
          Error NO_PROTOTYPE_ACCESS 1:4: the property `constructor` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        a?.__proto__
          Error NO_PROTOTYPE_ACCESS 1:4: the property `__proto__` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        a[`proto${'type'}`]
          Error NO_PROTOTYPE_ACCESS 1:3: the property `prototype` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        const key = 'constr' + 'uctor'; a[key]
          Error NO_PROTOTYPE_ACCESS 1:35: the property `constructor` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        const { constructor: c } = a
          Error NO_PROTOTYPE_ACCESS 1:9: the property `constructor` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        const { ['__pro' + 'to__']: p } = a
          Error NO_PROTOTYPE_ACCESS 1:10: the property `__proto__` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        ({ prototype } = a)
          Error NO_PROTOTYPE_ACCESS 1:4: the property `prototype` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        ({ __proto__: a })
          Error NO_PROTOTYPE_ACCESS 1:4: the property `__proto__` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
    "#]],
    );
}

#[test]
fn bidi_controls() {
    let pass = ["'שלום \u{200F} مرحبا'", "'\\u202E'"];
    check(
        NoBidiControls,
        &pass,
        &["'a\u{202E}b'", "1 // \u{2066}"],
        expect![[r#"
        'a\u{202e}b'
          Error BIDI_CONTROL 1:3: the invisible character U+202E reorders the text around it (remove it, or write it as `\u202E` in a string)
        1 // \u{2066}
          Error BIDI_CONTROL 1:6: the invisible character U+2066 reorders the text around it (remove it, or write it as `\u2066` in a string)
    "#]],
    );
}
