//! The two tools by which a script lists and reads a server's resources.

use serde_json::json;

use super::pages::{Action, Listed};

/// The two tools, less any whose name a tool of the server's own has in a script. Under another
/// name it would get round a rule that blocks that tool.
pub(super) fn tools(own: &[Listed]) -> Vec<Listed> {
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
    let tools = [
        Listed {
            name: "list_resources".into(),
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
            name: "read_resource".into(),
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
    ];
    let is_taken =
        |name: &str| own.iter().any(|it| it.name.replace(['-', '.', '/', ' '], "_") == name);
    tools.into_iter().filter(|tool| !is_taken(&tool.name)).collect()
}
