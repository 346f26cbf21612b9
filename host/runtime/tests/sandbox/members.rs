//! `tools`, `store` and `load` with the settings that a corpus case cannot have.

use fuelcell::{Call, Json, Tools};

use crate::{builder, transcript};

#[track_caller]
fn check_with_fallback(script: &str, expected: &str) {
    let tools = Tools::new()
        .tool("db:name", || async { Ok("listed") })
        .fallback(|call: Call| async move { Ok(Json::new(call.tool())?) });
    let sandbox = builder().tools(tools).build().unwrap();
    assert_eq!(transcript(&sandbox.run(script).blocking()), expected, "for: {script}");
}

#[test]
fn with_a_fallback_any_name_is_a_tool() {
    check_with_fallback(
        "await tools.any(1); await tools.any.thing(2); await tools.name(3)",
        r#"ok any 1 | ok any:thing 2 | ok name 3 | return "name""#,
    );
    check_with_fallback("typeof tools['k'.repeat(1025)]", r#"return "undefined""#);
}

#[test]
fn with_a_fallback_only_a_listed_tool_hides_what_functions_have() {
    check_with_fallback(
        "await tools.any.call(null, 1); [tools.any.name, await tools.db.name()]",
        r#"ok any 1 | ok db:name {} | return ["any","listed"]"#,
    );
}

#[test]
fn with_a_fallback_converting_a_namespace_calls_nothing() {
    check_with_fallback(
        "const any = await tools.any; console.log(any, `${any}`, JSON.stringify([any])); tools",
        "log [Function: any] [object Object] [null] | return {}",
    );
}

#[test]
fn an_embedders_and_a_preludes_own_names_win() {
    let sandbox = builder()
        .global("tools", ["saw"])
        .prelude("const store = 'north'; function load() { return 3 }")
        .build()
        .unwrap();
    let report = sandbox.run("[tools, store, load()]").blocking();
    assert_eq!(transcript(&report), r#"return [["saw"],"north",3]"#);
}
