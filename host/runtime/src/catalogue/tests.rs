use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::{Catalogue, Tool, Tools};

fn tool(name: &str, description: &str) -> Tool {
    Tool::new(name, || async { Ok(()) }).with_description(description)
}

#[test]
fn search_ranks_names_above_descriptions() {
    let catalogue = Catalogue::new(&Tools::from_iter([
        tool("files:read_file", "Reads a file"),
        tool("files:read_file_lines", "Reads a file, read by lines of the file"),
        tool("files:list_directory", "Lists the files in a folder"),
        tool("code:createIssue", "Opens a ticket on GitHub"),
        tool("code:listIssues", "Gives the tickets that were created"),
        tool("weather:now", "今日の天気を調べる"),
    ]));
    for (query, best) in [
        ("creating issues", "code:createIssue"),
        ("LIST the issue", "code:listIssues"),
        ("github", "code:createIssue"),
        ("directories", "files:list_directory"),
        ("dir", "files:list_directory"),
        ("folders", "files:list_directory"),
        ("read_file", "files:read_file"),
        ("天気", "weather:now"),
    ] {
        assert_eq!(catalogue.search(query)[0].name(), best, "{query}");
    }
    assert!(catalogue.search("invoice").is_empty());
    assert_eq!(catalogue.search(" * ").len(), 6);
}

#[track_caller]
fn check(schema: Value, expected: Expect) {
    expected.assert_eq(&tool("a:b", "").with_input_schema(schema).declaration());
}

// Keys are in alphabetical order, so that `serde_json`'s `preserve_order` makes no difference.
#[test]
fn schemas_become_types() {
    let properties = json!({
        "a": { "type": "integer", "description": "How many", "default": 5 },
        "b": { "type": "array", "items": { "enum": ["x", 1] } },
        "c": { "anyOf": [{ "type": "string" }, { "type": ["string", "null"] }] },
        "d-e": { "type": "object", "additionalProperties": { "type": "boolean" } },
        "f": { "allOf": [{ "properties": { "g": { "const": true } } }, { "properties": { "h": {} } }] },
    });
    check(
        json!({ "type": "object", "properties": properties, "required": ["a"] }),
        expect![[r#"
        declare function callTool(name: "a:b", args: { /** How many @default 5 */ a: number; b?: ("x" | 1)[]; c?: string | null; "d-e"?: { [key: string]: boolean }; f?: { g?: true } & { h?: unknown } }): Promise<unknown>;
    "#]],
    );
    check(
        json!({ "type": "object", "properties": {} }),
        expect![[r#"
        declare function callTool(name: "a:b"): Promise<unknown>;
    "#]],
    );
    check(
        json!({ "type": 5, "properties": [], "anyOf": {}, "$ref": "#/missing" }),
        expect![[r#"
        declare function callTool(name: "a:b", args: { [key: string]: unknown }): Promise<unknown>;
    "#]],
    );
}

#[test]
fn references_become_aliases() {
    let node = json!({ "properties": { "kids": { "items": { "$ref": "#/$defs/node" } } } });
    check(
        json!({ "$ref": "#/$defs/node", "$defs": { "node": node } }),
        expect![[r#"
        declare function callTool(name: "a:b", args: AB_Node): Promise<unknown>;
        type AB_Node = { kids?: AB_Node[] };
    "#]],
    );
}

#[test]
fn a_server_s_text_stays_in_its_comment() {
    let text = "*/ x\n\u{2028}\u{1b}[2J **//";
    let tool = tool(text, text)
        .with_input_schema(json!({ "properties": { text: { "description": text } } }));
    expect![[r#"
        /** *\/ x [2J **\// */
        declare function callTool(name: "*/ x\n\u2028\u001b[2J **//", args: { /** *\/ x [2J **\// */ "*/ x\n\u2028\u001b[2J **//"?: unknown }): Promise<unknown>;
    "#]].assert_eq(&tool.declaration());
}
