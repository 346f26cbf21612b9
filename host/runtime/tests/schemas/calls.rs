//! What a call's rejection says.

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::{answers, filter};

/// Shows the lenient answer where it is another.
#[track_caller]
fn check(schema: Value, args: &[&str], expected: Expect) {
    let line = |[strict, lenient]: [String; 2]| match strict == lenient {
        true => format!("{strict}\n"),
        false => format!("{strict} | {lenient}\n"),
    };
    expected.assert_eq(&answers(&schema, args).into_iter().map(line).collect::<String>());
}

#[test]
fn each_wrong_field_is_named() {
    let schema = json!({
        "properties": {
            "id": { "anyOf": [{ "type": "string" }, { "type": "integer" }] },
            "mode": { "enum": ["r", "w"] },
            "tags": { "items": { "pattern": "^(?!\\.)[a-z.]+$" }, "uniqueItems": true, "maxItems": 3 },
        },
        "additionalProperties": false,
    });
    let args = [
        "{ id: 1, mode: 'r', tags: ['a', 'b.c'] }",
        "{ id: [], mode: 'x' }",
        "{ tags: ['a', '.b', 'a', 'c'] }",
        "{ 'odd\\nkey': 1 }",
    ];
    check(
        schema,
        &args,
        expect![[r#"
        done
        args.id: value is not of type "string", or value is not of type "integer"; args.mode: value is not one of "r" or "w"
        args.tags[1]: value does not match "^(?!\.)[a-z.]+$"; args.tags: value has more items than 3; args.tags[2]: value repeats an earlier item
        args["odd\nkey"]: this property is not allowed
    "#]],
    );
}

#[test]
fn a_union_blames_the_branch_that_was_meant() {
    let nested = |depth, leaf| {
        format!("Array({depth}).fill().reduce(it => ({{ children: [it], op: 'or' }}), {leaf})")
    };
    let (right, wrong) = ("{ op: 'eq', field: 'a' }", "{ op: 'eq', field: 1 }");
    let args =
        [&nested(40, right), &nested(17, wrong), &nested(1, "{ op: 'xor' }"), "{ op: 'and' }"];
    check(
        filter(),
        &args,
        expect![[r#"
        done
        args.children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].children[0].field: value is not of type "string"
        args.children[0].op: "and" was expected, or "or" was expected, or "eq" was expected
        args: "children" is a required property
    "#]],
    );
    let either = json!({ "oneOf": [{ "required": ["url"] }, { "required": ["path"] }] });
    check(
        either,
        &["{ url: 1 }", "{ text: 1 }"],
        expect![[r#"
        done
        args: "url" is a required property, or "path" is a required property
    "#]],
    );
}

#[test]
fn a_lenient_schema_refuses_only_what_is_surely_wrong() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {
            "size": { "oneOf": [{ "type": "integer" }, { "type": "number" }] },
            "when": { "format": "date" },
            "to": { "anyOf": [{ "properties": { "id": { "type": "string" } } }, { "type": "string" }] },
            "name": { "pattern": "^\\w+$" },
            "limit": { "type": "integer", "default": 10 },
        },
        "required": ["limit"],
    });
    let args = [
        "{ limit: 1, size: 1 }",
        "{ limit: 1, when: 'today' }",
        "{ limit: 1, to: { id: null } }",
        "{ limit: 1, name: 'Bärenbräu' }",
        "{}",
        "{ limit: 1, name: 'a b' }",
        "{ limit: 'many' }",
    ];
    check(
        schema,
        &args,
        expect![[r#"
            args.size: value fits more than one of the forms in `oneOf` | done
            args.when: value is not a "date" | done
            args.to.id: value is not of type "string" | done
            args.name: value does not match "^\w+$" | done
            args: "limit" is a required property | done
            args.name: value does not match "^\w+$"
            args.limit: value is not of type "integer"
        "#]],
    );
}

#[test]
fn references_resolve_as_their_draft_says() {
    let of_schemas = json!({ "properties": { "shape": { "$ref": "https://json-schema.org/draft/2020-12/schema" } } });
    let args = ["{ shape: { items: { minimum: 1 } } }", "{ shape: { items: { minimum: '1' } } }"];
    check(
        of_schemas,
        &args,
        expect![[r#"
        done
        args.shape.items.minimum: value is not of type "number"
    "#]],
    );
    let by_id = json!({
        "$id": "https://example.com/root",
        "items": { "$ref": "inner#count" },
        "$defs": { "inner": { "$id": "inner", "$defs": { "n": { "$anchor": "count", "minimum": 0 } } } },
    });
    check(
        by_id,
        &["[1]", "[-1]"],
        expect![[r#"
        done
        args[0]: value is less than the minimum of 0
    "#]],
    );
}

#[test]
fn a_dynamic_reference_depends_on_the_way_to_it() {
    let list_of = |kind: &str| json!({ "$id": kind, "$ref": "list", "$defs": { "item": { "$dynamicAnchor": "item", "type": kind } } });
    let list = json!({ "$id": "list", "items": { "$dynamicRef": "#item" }, "$defs": { "any": { "$dynamicAnchor": "item" } } });
    let schema = json!({
        "$id": "https://example.com/root",
        "properties": { "names": list_of("string"), "counts": list_of("number") },
        "$defs": { "list": list },
    });
    let found = answers(&schema, &["{ names: ['a'], counts: [1] }", "{ counts: ['a'] }"]);
    assert_eq!(found, [["done"; 2], [r#"args.counts[0]: value is not of type "number""#; 2]]);
}

#[test]
fn a_near_miss_of_an_absent_key_is_refused_at_any_depth() {
    let page = json!({ "properties": { "max_count": {} }, "required": ["max_count"] });
    let schema = json!({
        "properties": {
            "max_count": {}, "query": {}, "limit": {}, "description": {},
            "pages": { "items": { "anyOf": [{ "$ref": "#/$defs/page" }, { "type": "null" }] } },
            "by_name": { "additionalProperties": { "$ref": "#/$defs/page" } },
        },
        "$defs": { "page": page },
    });
    let args = [
        "{ maxCount: 1 }",
        "{ querry: 1, limti: 1, descripion: 1 }",
        "{ pages: [null, { 'Max-Count': 1 }] }",
        "{ by_name: { a: { maxcount: 1 } } }",
    ];
    check(
        schema,
        &args,
        expect![[r#"
            args.maxCount: no such property (did you mean "max_count"?)
            args.querry: no such property (did you mean "query"?); args.limti: no such property (did you mean "limit"?); args.descripion: no such property (did you mean "description"?)
            args.pages[1]["Max-Count"]: no such property (did you mean "max_count"?)
            args.by_name.a.maxcount: no such property (did you mean "max_count"?)
        "#]],
    );
}

#[test]
fn another_word_is_no_near_miss() {
    #[rustfmt::skip]
    let pairs = [
        ("id", "ids"), ("line1", "line2"), ("address", "address2"), ("to", "cc"), ("label", "labels"),
        ("content", "context"), ("contact", "contract"), ("county", "country"), ("start_x", "start_y"),
        ("create", "created"), ("id", "_id"), ("n", "N"), ("from", "form"), ("min_size", "max_size"),
        ("item_count", "items_count"), ("date", "data"), ("sort", "short"), ("port12", "port21"),
    ];
    for (a, b) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        let answers = answers(&json!({ "properties": { a: {} } }), &[&format!("{{ {b}: 1 }}")]);
        assert_eq!(answers, [["done", "done"]], "{b} for {a}");
    }
}

#[test]
fn a_key_that_the_schema_may_mean_is_no_near_miss() {
    let declared = json!({ "max_count": {} });
    for schema in [
        json!({ "properties": declared, "additionalProperties": { "type": "integer" } }),
        json!({ "properties": declared, "additionalProperties": true }),
        json!({ "properties": declared, "patternProperties": { "^max": {} } }),
        json!({ "anyOf": [{ "properties": declared }, { "properties": { "maxCount": {} } }] }),
        json!({ "anyOf": [{ "properties": declared }, { "type": "object" }] }),
        json!({ "properties": declared, "allOf": [{ "required": ["maxCount"] }] }),
    ] {
        assert_eq!(answers(&schema, &["{ maxCount: 1 }"]), [["done", "done"]], "{schema}");
    }
    let both = answers(&json!({ "properties": declared }), &["{ maxCount: 1, max_count: 1 }"]);
    assert_eq!(both, [["done", "done"]]);
}

#[test]
fn no_arguments_pass_for_null_only_where_the_schema_names_it() {
    let optional = json!({ "anyOf": [{ "type": "string" }, { "type": "null" }] });
    assert_eq!(answers(&optional, &["{}"])[0][0], "done");
    let untyped = json!({ "required": ["a"] });
    assert_eq!(answers(&untyped, &["{}"])[0][0], r#"args: "a" is a required property"#);
}
