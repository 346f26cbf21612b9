//! What crosses the boundary, and as what.

use crate::{check, run};

#[track_caller]
fn check_value(expression: &str, json: &str) {
    check(&format!("return {expression}"), &format!("return {json}"));
}

#[track_caller]
fn check_invalid(expression: &str, problem: &str) {
    let error = run(&format!("return {expression}")).error.expect(expression);
    assert_eq!(error.code.to_string(), "INVALID_VALUE", "for: {expression}");
    assert_eq!(error.message, format!("{problem}, which cannot be sent as JSON"));
}

#[test]
fn arguments_are_an_empty_object_one_value_or_an_array() {
    check(
        "callTool('echo'); callTool('echo', undefined); callTool('echo', null); callTool('echo', 1, undefined); 0",
        "ok echo {} | ok echo {} | ok echo null | ok echo [1,null] | return 0",
    );
}

#[test]
fn built_in_types_have_a_form() {
    check_value(
        "{ b: 1, a: [undefined, () => 1], f() {}, [Symbol()]: 1, s: Symbol() }",
        r#"{"b":1,"a":[null,null]}"#,
    );
    check_value(
        "new Map([[1, new Set('a')], [true, undefined], [null, /a/g]])",
        r#"{"1":["a"],"null":"/a/g"}"#,
    );
    check_value(
        "[new Uint8Array([1, 2]).buffer, new DataView(new Uint8Array([1, 2]).buffer, 1), new BigInt64Array(1)]",
        "[[1,2],[2],[0]]",
    );
    check_value(
        "[Object(1), Object('a'), Object(false), Object(1n), new Proxy([1], {}), new Proxy({ a: 1 }, {})]",
        r#"[1,"a",false,1,[1],{"a":1}]"#,
    );
    check_value(
        "[new URL('https://a.example'), { toJSON: key => key }]",
        r#"["https://a.example/","1"]"#,
    );
    check_value(
        "new (class Late extends Error { name = 'Late' })('m')",
        r#"{"name":"Late","message":"m"}"#,
    );
    check_value(
        "[NaN, -Infinity, -0, 1e21, 0.1 + 0.2]",
        r#"["NaN","-Infinity",0,1e+21,0.30000000000000004]"#,
    );
}

#[test]
fn nothing_becomes_an_empty_object_in_silence() {
    check_invalid("{ rows: [1, Promise.resolve()] }", "value.rows[1] is a promise");
    check_invalid("{ 'a b': [].values() }", r#"value["a b"] is an iterator"#);
    check_invalid("[(function* () {})()]", "value[0] is an iterator");
    check_invalid("[new WeakMap]", "value[0] is a WeakMap object");
    check_invalid("[new URLSearchParams('a=1')]", "value[0] is a URLSearchParams object");
    check_invalid("{ when: new Date('never') }", "value.when is an invalid Date");
    check_invalid(
        "new Map([[1, 1], ['1', 2]])",
        r#"value is a Map with two keys that both read "1""#,
    );
    check_invalid("new Map([[{}, 1]])", "value is a Map with an object or a symbol for a key");
    check_invalid("Math.max", "value is a function");
}

#[test]
fn an_invalid_argument_is_a_type_error_and_makes_no_call() {
    check(
        "await callTool('echo', { cents: [1 / 0] }).catch(error => `${error}`)",
        r#"return "TypeError: callTool('echo'): args.cents[0] is Infinity, which cannot be sent as JSON""#,
    );
}

#[test]
fn a_tools_large_integer_keeps_its_digits() {
    let text = "[9007199254740991,9007199254740992,-123456789012345678901234567890,1e30,9007199254740992.0]";
    let script = format!(
        "const n = await callTool('parse', '{text}'); [n.map(n => typeof n), JSON.stringify(n[2])]"
    );
    assert_eq!(
        run(&script).value.unwrap().text(),
        r#"[["number","bigint","bigint","number","number"],"-123456789012345678901234567890"]"#
    );
}

#[test]
fn proto_is_an_ordinary_key() {
    let script =
        r#"const o = await callTool('parse', '{"z":1,"__proto__":{"admin":true}}'); [o.admin, o]"#;
    assert_eq!(run(script).value.unwrap().text(), r#"[null,{"z":1,"__proto__":{"admin":true}}]"#);
}
