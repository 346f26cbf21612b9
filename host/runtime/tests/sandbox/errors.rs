//! What the author of a failed script is told. `UPDATE_EXPECT=1 cargo test` rewrites the snapshot.

use std::fmt::Write;

use expect_test::expect_file;
use fuelcell::Limit;

use crate::builder;

const SCRIPTS: &[&str] = &[
    "const total = (1 + ;",
    "const res = await fetch('https://a.example');",
    "const fs = require('fs');",
    "import fs from 'fs';",
    "const total = 1;\nreturn totl;",
    "await callTool('ecko', {});",
    "const name = 'ec' + 'ko';\nawait callTool(name);",
    "await callTool({ name: 'echo' });",
    "const rows = callTool('echo', []);\nreturn rows.map(row => row.id);",
    "const rows = callTool('echo', []);\nfor (const row of rows) console.log(row);",
    "return { rows: [1].map(n => callTool('echo', n)) };",
    "return { names: new Map().keys() };",
    "const page = await callTool('echo', { rows: [] });\nreturn page.filter(row => JSON.stringify(row));",
    "const page = await callTool('echo', {});\nfor (const row of page) console.log(row);",
    "const page = await callTool('echo', {});\nconst [first] = page;",
    "const page = await callTool('echo', {});\nconst { id } = page.owner;",
    "const user = await callTool('echo', {});\nreturn user.address.city;",
    "const id = await callTool('parse', '12345678901234567890');\nreturn id + 1;",
    "const id = await callTool('parse', '12345678901234567890');\nreturn Math.max(id, 1);",
    "const users = await callTool('echo', []);\nconst names = {\n  first: users[0]['name'],\n};",
    "const user = callTool('echo', {});\nif (user.address.city) return 1;",
    "const page = await callTool('echo', {});\nconst all = [...page.rows];",
    "const format = {};\nreturn [1].map(format.row);",
    "/(\\d+)/.test('a1');\nreturn RegExp.$1;",
    "JSON.parse(await callTool('echo', {}));",
    "crypto.createHash('sha256');",
    "const digest = await crypto.webcrypto.subtle.digest('SHA-256', new Uint8Array());",
    "return performance.memory.usedJSHeapSize;",
    "Math.average([1, 2]);",
    "crypto.subtle.timingSafeEqual(1, 2);",
    "const performance = {};\nperformance.map(row => row);",
    "const crypto = {};\ncrypto.filter(coin => coin);",
    "new Date.now();",
    "Array.prototype.map.call([].rows.map(row => row));",
    "JSON.parse('{}').rows.length;",
    "await crypto.subtle.encrypt({ name: 'AES-GCM' });",
    "await crypto.subtle.digest('MD5', new Uint8Array());",
    "import { createHash } from 'node:crypto';",
    "const zlib = require('zlib');",
    "await callTool('echo', { file: new Blob(['a']) });",
    "const total = 0;\ntotal += 1;",
    "console.log(late);\nconst late = 1;",
    "const a = 1;\nreturn JSON.parse('{oops');",
    "const Shape = {};\nnew Shape(1);",
    "const load = () => callTool('fail');\n\nawait load();",
    "await callTool('sleep', 'soon');",
    "class NotFound extends Error {\n  constructor() { super('gone'); this.name = 'NotFound' }\n}\nthrow new NotFound();",
    "const a = 1;\ntry { throw { status: 404 } } finally { a }",
    "const a = 1;\nthrow 'plain text';",
    "const down = n => down(n + 1) + 1;\ndown(0);",
    "const make = [].map['constr' + String('uctor')];\nmake('return 1');",
    "return (1).toLocaleString('en_US');",
    "const end = Date.now() + 10;\nwhile (Date.now() < end) {}",
    "for (const n of [1, 2, 3])\n  await callTool('echo', n);",
    "await new Promise(() => {});",
    "Here you go:\r\n\r\n```ts\r\nconst é: number[] = [];\r\nconst n: number = (é as any).first!.id;\r\n```\r\n",
    "\u{feff}const s = '😀é'; s.nope();",
    "```js\nreturn 1\n```\nor\n```js\nreturn 2\n```",
];

#[test]
fn errors_say_where_and_what_to_do() {
    let sandbox =
        builder().limit(Limit::Iterations, 1000).limit(Limit::ToolCalls, 2).build().unwrap();
    let mut text = String::new();
    for script in SCRIPTS {
        let error = sandbox.run(*script).blocking().error.expect(script);
        writeln!(text, "{script:?}\n  {} {}: {}", error.code, error.name, error.message).unwrap();
        if let (Some(at), Some(excerpt)) = (error.position, error.excerpt) {
            let (line, column) = (at.line, at.column as usize);
            writeln!(text, "  {line} | {excerpt}\n    | {:>column$}", '^').unwrap();
        }
        writeln!(
            text,
            "{}",
            error.help.map(|help| format!("  help: {help}\n")).unwrap_or_default()
        )
        .unwrap();
    }
    expect_file!["errors.snap"].assert_eq(&text);
}

#[test]
fn a_long_line_is_cut_around_the_position() {
    let padding = "0;".repeat(500);
    let error = crate::run(&format!("{padding} null.here; {padding}")).error.unwrap();
    let excerpt = error.excerpt.unwrap();
    assert!(excerpt.contains("null.here") && excerpt.chars().count() == 162, "{excerpt}");
}

#[test]
fn a_long_error_keeps_its_end() {
    let log = || async {
        Err::<(), _>(fuelcell::ToolError::new("é compiling\n".repeat(9000) + "BUILD FAILED"))
    };
    let sandbox = crate::builder().tool("build", log).build().unwrap();
    let caught: String = sandbox
        .run("await tools.build().catch(error => error.message)")
        .blocking()
        .parse()
        .unwrap();
    assert!(caught.len() <= 16 << 10 && caught.starts_with("é comp") && caught.contains(" … "));
    assert!(caught.ends_with("BUILD FAILED"));
    let thrown = sandbox.run("await tools.build()").blocking().error.unwrap().message;
    assert!(thrown.len() < 9 << 10 && thrown.ends_with("BUILD FAILED"));
}

#[test]
fn a_computed_name_that_is_unknown_gets_the_nearest_that_are_allowed() {
    let sandbox = crate::builder().block("sleep").build().unwrap();
    let help = sandbox.run("await callTool('ec' + 'o')").blocking().error.unwrap().help.unwrap();
    assert!(
        help.starts_with("the nearest tools are `echo`, ") && !help.contains("sleep"),
        "{help}"
    );
}
