use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::{Catalogue, Sandbox, Tool, Tools};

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

#[test]
fn search_knows_forms_and_synonyms_and_prefers_the_word_itself() {
    let catalogue = Catalogue::new(&Tools::from_iter([
        tool("memory:create_entities", "Creates entities in the knowledge graph"),
        tool("files:list_directory", "Lists what is at a path"),
        tool("files:remove", "Takes a file away"),
        tool("mail:delete", "Takes a message away"),
        tool("mail:delete-all", "Takes every message away"),
        tool("code:notifications", "Gives what is new"),
    ]));
    for (query, best) in [
        ("remembering", "memory:create_entities"),
        ("folder", "files:list_directory"),
        ("notification", "code:notifications"),
        ("deletion", "mail:delete"),
        ("removal", "files:remove"),
        ("erase a file", "files:remove"),
        ("tools.mail.delete_all", "mail:delete-all"),
        ("delete mail, code:notifications", "code:notifications"),
    ] {
        assert_eq!(catalogue.search(query)[0].name(), best, "{query}");
    }
}

#[test]
fn a_catalogue_declares_the_spelling_that_works() {
    let names = ["db:2fa", "db:a-b", "db:a.b", "db:then", "my-db:get-row", "now"];
    let tools = names.map(|name| tool(name, "")).into_iter().collect();
    let catalogue = Sandbox::builder().tools(tools).block("db:a.b").ask("now").catalogue();
    let all: String = catalogue.search("").into_iter().map(|it| catalogue.declare(it)).collect();
    expect![[r#"
        tools.db["2fa"](args?: unknown): Promise<unknown>; // "db:2fa"
        tools.db["a-b"](args?: unknown): Promise<unknown>; // "db:a-b"
        declare function callTool(name: "db:then", args?: unknown): Promise<unknown>;
        tools.my_db.get_row(args?: unknown): Promise<unknown>; // "my-db:get-row"
        tools.now(args?: unknown): Promise<unknown>; // needs approval
    "#]]
    .assert_eq(&all);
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

#[test]
fn a_choice_of_required_fields_is_shown() {
    let text = json!({ "type": "string" });
    for keyword in ["oneOf", "anyOf"] {
        check(
            json!({
                "type": "object",
                "properties": { "id": text, "owner": text, "repo": text },
                keyword: [{ "required": ["id"] }, { "required": ["owner", "repo"] }],
            }),
            expect![[r#"
                declare function callTool(name: "a:b", args: { id?: string; owner?: string; repo?: string } & ({ id: unknown } | { owner: unknown; repo: unknown })): Promise<unknown>;
            "#]],
        );
    }
}

#[test]
fn no_schema_makes_a_declaration_large() {
    let long = "x".repeat(200_000);
    let wide = |part: &dyn Fn(usize) -> Value| -> Value {
        (0..20_000).map(|n| (format!("k{n}"), part(n))).collect()
    };
    let list = |part: Value| Value::from(vec![part; 20_000]);
    // Each reference leads one level further into the same schema.
    let nested = (0..30)
        .fold(json!({ "properties": wide(&|_| json!({})) }), |inner, _| json!({ "items": inner }));
    let overlapping: Value =
        (0..30).map(|n| json!({ "$ref": format!("#/a{}", "/items".repeat(n)) })).collect();
    let chain = wide(&|n| {
        let next = json!({ "$ref": format!("#/$defs/k{}", n + 1) });
        json!({ "allOf": [next, next] })
    });
    for (case, schema) in [
        json!({ "a": nested, "anyOf": overlapping }),
        json!({ "$ref": "#/$defs/k0", "$defs": chain }),
        json!({ "properties": wide(&|_| json!({ "$ref": "#" })) }),
        json!({ "properties": { &long: {} } }),
        json!({ "const": long }),
        json!({ "enum": [long] }),
        json!({ "required": list("a".into()) }),
        json!({ "prefixItems": list(false.into()), "type": "array" }),
    ]
    .into_iter()
    .enumerate()
    {
        let tool = tool(&long[..1000], &long).with_input_schema(schema);
        let declaration = tool.declaration();
        assert!(declaration.len() < 150_000, "case {case}: {}", declaration.len());
        assert!(declaration.ends_with("too large to show in full.\n"), "case {case}");
    }
}

#[test]
fn a_long_field_leaves_room_for_the_next() {
    let values: Value = (0..20_000).collect();
    let first = json!({ "enum": values, "description": "word ".repeat(100_000) });
    let schema = json!({ "properties": { "a": first, "b": { "type": "string" } } });
    let declaration = tool("a:b", "").with_input_schema(schema).declaration();
    assert!(declaration.contains("499 | /* 19500 more */ unknown; b?: string }"), "{declaration}");
}
