//! A tool's signature, in either spelling of a call.

use fuelcell_guard::ToolPath;
use serde_json::Value;

use super::typescript::{Writer, comment, is_identifier, list, quoted};
use crate::Tool;

impl Tool {
    /// Declares the tool as an overload of `callTool`, followed by the types that it refers to.
    /// [`Catalogue::declare`](crate::Catalogue::declare) gives the form that is best for a model.
    pub fn declaration(&self) -> String {
        write(self, None, false)
    }
}

/// Declares the function at `path`, or else an overload of `callTool`.
pub(super) fn write(tool: &Tool, path: Option<&str>, needs_approval: bool) -> String {
    let mut writer = Writer::new(tool.name());
    let args = match tool.input_schema() {
        None => Some("args?: unknown".into()),
        Some(schema) => match writer.root(schema) {
            args if args == "null" || args == "{}" => None,
            args if needs_nothing(schema) => Some(format!("args?: {args}")),
            args => Some(format!("args: {args}")),
        },
    };
    let result = writer.root(tool.output_schema().unwrap_or(&Value::Null));

    let name = quoted(tool.name());
    let (mut parameters, mut remarks) = (Vec::new(), Vec::new());
    match path {
        // A remark gives the tool's exact name, because errors, approvals and globs all use it.
        Some(_) => remarks.extend(tool.name().contains(':').then_some(name)),
        None => parameters.push(format!("name: {name}")),
    }
    parameters.extend(args);
    remarks.extend(needs_approval.then(|| "needs approval".into()));
    format!(
        "{about}{callee}({parameters}): Promise<{result}>;{slashes}{remarks}\n{aliases}",
        about = comment(tool.description().unwrap_or(""), "\n"),
        callee = path.unwrap_or("declare function callTool"),
        parameters = parameters.join(", "),
        slashes = if remarks.is_empty() { "" } else { " // " },
        remarks = remarks.join(", "),
        aliases = writer.finish(),
    )
}

fn needs_nothing(schema: &Value) -> bool {
    let parts = ["required", "anyOf", "oneOf", "allOf"];
    schema["type"] == "object"
        && parts.iter().all(|part| list(schema, part).is_empty())
        && schema.get("$ref").is_none()
}

/// The expression that gives a tool's function, such as `tools.github.list_issues`.
pub(super) fn expression(path: &ToolPath) -> Option<String> {
    let member = |key: &String| match &**key {
        // `await` and `JSON.stringify` would call these, so the guest keeps no tool under them.
        "then" | "toJSON" => None,
        // AgentScript refuses these as properties.
        "__proto__" | "constructor" | "prototype" => None,
        key if is_identifier(key) => Some(format!(".{key}")),
        key => Some(format!("[{}]", quoted(key))),
    };
    let members: Option<String> = path.namespace.iter().chain([&path.key]).map(member).collect();
    Some(format!("tools{}", members?))
}
