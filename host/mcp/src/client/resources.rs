//! The two tools by which a script lists and reads a server's resources.

use std::collections::HashSet;

use serde_json::json;

use super::pages::{Action, Listed};

/// Each gives way to a tool of the server's own that a script would spell in the same way.
pub(super) fn tools(own: &[Listed]) -> [Listed; 2] {
    let taken: HashSet<_> =
        own.iter().map(|it| it.name.replace(['-', '.', '/', ' '], "_")).collect();
    let name = |name: &str| {
        let mut names =
            std::iter::successors(Some(name.to_owned()), |it| Some(format!("mcp_{it}")));
        names.find(|name| !taken.contains(name)).expect("the names have no end")
    };
    let text = json!({ "type": "string" });
    let list = |key: &str, others: [&str; 2]| {
        let properties = json!({ key: text, others[0]: text, others[1]: text, "mimeType": text });
        json!({ "type": "array", "items": { "type": "object", "properties": properties, "required": [key] } })
    };
    let described = ["name", "description"];
    let listing = json!({
        "type": "object",
        "properties": { "resources": list("uri", described), "resourceTemplates": list("uriTemplate", described) },
        "required": ["resources", "resourceTemplates"],
    });
    let uri = json!({ "type": "object", "properties": { "uri": text }, "required": ["uri"] });
    [
        Listed {
            name: name("list_resources"),
            description: Some(
                "Lists this server's resources, and the templates of further URIs".into(),
            ),
            input_schema: json!({ "type": "object", "properties": {} }).to_string(),
            output_schema: Some(listing.to_string()),
            action: Action::ListResources,
            is_read_only: true,
            is_idempotent: true,
            ..Listed::default()
        },
        Listed {
            name: name("read_resource"),
            description: Some(
                "Reads a resource of this server, such as a resource_link's. A blob is base64"
                    .into(),
            ),
            input_schema: uri.to_string(),
            output_schema: Some(list("uri", ["text", "blob"]).to_string()),
            action: Action::ReadResource,
            is_read_only: true,
            is_idempotent: true,
            ..Listed::default()
        },
    ]
}
