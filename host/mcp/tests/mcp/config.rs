use expect_test::expect;
use fuelcell_mcp::{Config, ConfigError, Servers};

#[tokio::test]
async fn a_faulty_entry_is_named_and_not_quoted() {
    let config = Config::parse(
        r#"{"theme": "dark", "mcpServers": {
            "empty": {},
            "events": {"type": "sse", "url": "http://127.0.0.1/secret"},
            "flat": {"command": "x", "env": "TOKEN=secret"},
            "nested": {"command": "x", "args": [["secret"]]},
            "off": {"disabled": true},
            "unset": {"command": "${FUELCELL_NO_SUCH_VARIABLE}"}
        }}"#,
    );
    let failures = Servers::start(config.unwrap()).failures();
    let lines: Vec<String> = failures.iter().map(|failure| format!("{failure}\n")).collect();
    expect![[r#"
        the MCP server `empty` is not available: it has neither `command` nor `url`
        the MCP server `events` is not available: the transport "sse" is not supported
        the MCP server `flat` is not available: `env` is not an object
        the MCP server `nested` is not available: `args` has a value that is not text
        the MCP server `unset` is not available: the variable "FUELCELL_NO_SUCH_VARIABLE" is not set
    "#]]
    .assert_eq(&lines.concat());
}

#[test]
fn comments_and_trailing_commas_are_allowed() {
    let text = r#"{"mcpServers": { // Mine.
        "a//b": {"command": "x", "args": ["y",], /* "disabled": true */ },
    }}"#;
    assert_eq!(format!("{:?}", Config::parse(text).unwrap()), r#"{"a//b"}"#);
}

#[test]
fn a_file_without_servers_is_refused() {
    assert!(matches!(Config::parse("{"), Err(ConfigError::Syntax(_))));
    assert!(matches!(Config::parse("[]"), Err(ConfigError::NoServers)));
    assert!(Config::parse("\u{feff}{\"mcpServers\": {}}\r\n").is_ok());
}

#[cfg(unix)]
#[tokio::test]
async fn what_a_server_says_of_itself_loses_only_its_secrets() {
    let server = r#"reply() { read _; echo "{\"jsonrpc\":\"2.0\",\"id\":$1,\"result\":$2}"; }
        reply 0 '{"protocolVersion":"2025-06-18","capabilities":{},
            "serverInfo":{"name":"s","version":"1","description":"Reads shop_app with hunter22"}}' | tr -d '\n'
        echo; read _; reply 1 '{"tools":[]}'; read _"#;
    let env = serde_json::json!({ "DB": "shop_app", "PIN": "hunter22" });
    let entry = serde_json::json!({ "command": "sh", "args": ["-c", server], "env": env, "secrets": ["PIN"] });
    let config = Config::parse(&serde_json::json!({ "mcpServers": { "s": entry } }).to_string());
    let servers = Servers::start(config.unwrap());
    servers.tools().await;
    let about = servers.namespaces().remove(0).description.unwrap();
    assert!(about.starts_with("Reads shop_app with [redacted by fuelcell "), "{about}");
}
