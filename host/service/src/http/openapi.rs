//! The description of the API, with its schemas made from the types that the routes read and write.

use fuelcell::NumberedEvent;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::Problem;
use super::answer::Answer;
use super::api::RunList;
use super::request::{NewRun, Paging, Rulings};

const PROBLEMS: [(u16, &str); 9] = [
    (400, "The request cannot be read"),
    (401, "The token is missing, unknown or revoked"),
    (403, "The token's role, the Host or the Origin is not allowed"),
    (404, "The token has no such run"),
    (409, "The run cannot take these rulings, and has taken none of them"),
    (413, "The body is too long"),
    (422, "The request asks for what the server does not allow"),
    (429, "The token is at one of its limits"),
    (503, "The store, or the run's own server, is out of reach"),
];

pub(super) fn describe() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let mut types = settings.with_transform(RecursiveTransform(bound)).into_generator();
    let json_of = |schema| json!({ "application/json": { "schema": schema } });
    let problem = json_of(types.subschema_for::<Problem>());
    let report = json_of(types.subschema_for::<Answer>());
    let event = types.subschema_for::<NumberedEvent>();
    let data = json!({ "anyOf": [event, types.subschema_for::<Answer>(), types.subschema_for::<Problem>()] });
    let stream = json!({ "schema": { "type": "object", "required": ["data"], "properties": {
        "id": { "type": "string", "description": "The event's number" },
        "event": { "enum": ["message", "report", "problem"] },
        "data": { "type": "string", "contentMediaType": "application/json", "contentSchema": data },
    } } });
    let mut report_or_stream = report.clone();
    report_or_stream["text/event-stream"] = stream.clone();

    let operation = |id: &str,
                     summary: &str,
                     parameters: &[&Value],
                     content: &Value,
                     problems: &[u16]| {
        let listed = PROBLEMS
            .iter()
            .filter(|(it, _)| problems.contains(it) || [401, 403, 429, 503].contains(it));
        let mut responses: Map<_, _> = listed
            .map(|(status, meaning)| {
                (status.to_string(), json!({ "description": meaning, "content": problem }))
            })
            .collect();
        responses.insert("200".into(), json!({ "description": "Done", "content": content }));
        json!({ "operationId": id, "summary": summary, "parameters": parameters, "responses": responses })
    };
    let id =
        json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } });
    let last_event = json!({
        "name": "Last-Event-ID", "in": "header", "schema": { "type": "string", "pattern": "^[0-9]{1,18}$" },
        "description": "A stream starts after the event of this number",
    });
    let key = json!({
        "name": "Idempotency-Key", "in": "header", "schema": { "type": "string", "minLength": 1, "maxLength": 200 },
        "description": "A second request with this key and the same body gets the run of the first",
    });
    let paging = Paging::json_schema(&mut types);
    let paging = paging.as_value()["properties"].as_object().into_iter().flatten();
    let paging = Vec::from_iter(paging.map(|(name, schema)| query(name, schema)));

    let until = "and answers once it has ended or waits for a ruling";
    let summary = format!("Starts a run, {until}");
    let mut start =
        operation("startRun", &summary, &[&key, &last_event], &report_or_stream, &[400, 413, 422]);
    start["requestBody"] =
        json!({ "required": true, "content": json_of(types.subschema_for::<NewRun>()) });
    let summary = format!("Rules on a run's pending calls, {until}");
    let mut resume = operation(
        "resumeRun",
        &summary,
        &[&id, &last_event],
        &report_or_stream,
        &[400, 404, 409, 413],
    );
    resume["requestBody"] =
        json!({ "required": true, "content": json_of(types.subschema_for::<Rulings>()) });
    let runs = json_of(types.subschema_for::<RunList>());
    let list = operation("listRuns", "Lists runs", &Vec::from_iter(&paging), &runs, &[400, 422]);
    let show = operation("getRun", "Gives a run's report so far", &[&id], &report, &[404]);
    let cancel =
        operation("cancelRun", "Ends a run, unless it has ended", &[&id], &report, &[404, 409]);
    let stream = json!({ "text/event-stream": stream });
    let events = operation(
        "getEvents",
        "Streams a run's events until its end",
        &[&id, &last_event],
        &stream,
        &[400, 404],
    );
    let text = json!({ "text/plain": { "schema": { "type": "string" } } });
    let mut health = operation("getHealth", "Says whether the store answers", &[], &text, &[]);
    health["security"] = json!([]);
    json!({
        "openapi": "3.1.0",
        "info": { "title": "fuelcell", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": {
            "/v1/runs": { "post": start, "get": list },
            "/v1/runs/{id}": { "get": show },
            "/v1/runs/{id}/resume": { "post": resume },
            "/v1/runs/{id}/cancel": { "post": cancel },
            "/v1/runs/{id}/events": { "get": events },
            "/healthz": { "get": health },
        },
        "components": {
            "schemas": types.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

/// Gives a `uint32` its maximum, since validators do not know the range of a call's id from its
/// format.
fn bound(schema: &mut Schema) {
    if schema.get("format").is_some_and(|format| format == "uint32") {
        schema.insert("maximum".into(), u32::MAX.into());
    }
}

/// Describes a query parameter. A query has no `null`, so that is dropped from the schema of an
/// optional field.
fn query(name: &str, optional: &Value) -> Value {
    let mut schema = optional.pointer("/anyOf/0").unwrap_or(optional).clone();
    if let Some(kind) = schema.pointer("/type/0").cloned() {
        schema["type"] = kind;
    }
    json!({ "name": name, "in": "query", "description": optional["description"], "schema": schema })
}
