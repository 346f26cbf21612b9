//! A server's answer to the opening request, less whatever rmcp would refuse the server for.

use rmcp::model::{ProtocolVersion, ServerResult};
use serde_json::{Value, json};

use crate::json_parts::{fields, items, string};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Initialize,
    /// `server/discover`, from protocol 2026-07-28.
    Discover,
}

/// Reads the result of an opening request. Gives `None` if it is no answer to that request at all.
pub(super) fn read(opening: Opening, result: &str) -> Option<ServerResult> {
    let [version, versions, capabilities, server, instructions, meta] = fields(
        result,
        [
            "protocolVersion",
            "supportedVersions",
            "capabilities",
            "serverInfo",
            "instructions",
            "_meta",
        ],
    );
    const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";
    let server = read_server(server.or(fields(meta.unwrap_or_default(), [SERVER_KEY])[0]));
    let mut answer = json!({
        "capabilities": read_capabilities(capabilities.unwrap_or_default()),
        "instructions": instructions.and_then(string),
    });
    match opening {
        Opening::Initialize => {
            // An unknown version is more often a typing mistake than another protocol, so the
            // latest is assumed.
            let version = version.and_then(string).unwrap_or_default();
            let known = ProtocolVersion::KNOWN_VERSIONS.iter().find(|it| it.as_str() == version);
            answer["protocolVersion"] =
                json!(known.unwrap_or(&ProtocolVersion::LATEST_WITH_INITIALIZE));
            answer["serverInfo"] = server;
            serde_json::from_value(answer).ok().map(ServerResult::InitializeResult)
        }
        Opening::Discover => {
            answer["supportedVersions"] = items(versions?).filter_map(string).collect();
            answer["_meta"] = json!({ SERVER_KEY: server });
            (answer["resultType"], answer["cacheScope"]) = (json!("complete"), json!("private"));
            answer["ttlMs"] = json!(0);
            serde_json::from_value(answer).ok().map(ServerResult::DiscoverResult)
        }
    }
}

fn read_server(server: Option<&str>) -> Value {
    let [name, title, description] =
        fields(server.unwrap_or_default(), ["name", "title", "description"])
            .map(|text| text.and_then(string));
    json!({ "name": name.unwrap_or_default(), "version": "", "title": title, "description": description })
}

/// Reads the capabilities that we use. One may come as `true` in place of an object.
fn read_capabilities(capabilities: &str) -> Value {
    let [tools, resources] =
        fields(capabilities, ["tools", "resources"]).map(|it| it.filter(|&it| it != "false"));
    let announces = |tools| matches!(fields(tools, ["listChanged"]), [Some("true" | "\"true\"")]);
    json!({
        "tools": tools.map(|tools| json!({ "listChanged": announces(tools) })),
        "resources": resources.map(|_| json!({})),
    })
}
