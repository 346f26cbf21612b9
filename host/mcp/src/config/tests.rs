//! What entries come to. tests/mcp/files.test.js has what needs real files and variables.

use serde_json::{Value, json};

use super::{Config, Endpoint, Program};

/// The server `my.db`, with the keys `entry`, in a file that also has the keys `beside`.
fn config(entry: &str, beside: &str) -> Config {
    let file = format!(r#"{{"mcpServers": {{"my.db": {{"command": "x", {entry}}}}}, {beside}}}"#);
    Config::parse(&file).unwrap()
}

/// The tools that are offered, with `?` after one that needs an approval, or why there are none.
fn offered(entry: &str, beside: &str) -> String {
    match config(entry, beside).servers.remove("my.db") {
        None => "off".into(),
        Some(Err(reason)) => reason,
        Some(Ok(server)) => {
            let tools = ["get", "put", "put.all"].into_iter().filter(|tool| server.allows(tool));
            let mark = |tool| if server.asks(tool, tool == "get") { "?" } else { "" };
            tools.map(|tool| format!("{tool}{}", mark(tool))).collect::<Vec<_>>().join(" ")
        }
    }
}

fn program(entry: Value) -> Result<Program, String> {
    let config = Config::parse(&json!({ "mcpServers": { "s": entry } }).to_string());
    match config.unwrap().servers.remove("s").unwrap()?.endpoint {
        Endpoint::Process(program) => Ok(program),
        _ => panic!("it is no program"),
    }
}

#[test]
fn an_entry_s_restriction_is_honoured_or_refused() {
    let cannot = |key| format!("`{key}` is a restriction that fuelcell cannot apply");
    for (entry, expected) in [
        (r#""disabled": false, "enabled": "true", "sandboxEnabled": false"#, "get put put.all"),
        (r#""disabled": "true""#, "off"),
        (r#""disabled": 1"#, "off"),
        (r#""enabled": "False""#, "off"),
        (r#""enabled": true, "disabled": true"#, "off"),
        (r#""isActive": true, "interactive": true"#, "get put put.all"),
        (r#""isActive": false"#, "off"),
        (r#""enable": false"#, "off"),
        (r#""disabledTools": ["${OWN_A}"], "env": {"OWN_A": "get,put"}"#, "put.all"),
        (r#""includeTools": "${OWN_NONE:-get,put}""#, "get put"),
        (r#""disabledTools": ["${OWN_NONE}"]"#, r#"the variable "OWN_NONE" is not set"#),
        (r#""onlyTools": []"#, &cannot("onlyTools")),
        (r#""_disabled": true"#, "get put put.all"),
        (r#""disabled": "maybe""#, "`disabled` is neither true nor false"),
        (r#""disabledTools": ["put"], "disabled_tools": ["get"]"#, "put.all"),
        (r#""excludeTools": "put, get""#, "put.all"),
        (r#""excludeTools": ["put*"]"#, "get"),
        (r#""excludeTools": ["*db*"]"#, "get put put.all"),
        (r#""excludeTools": [{"name": "put"}]"#, "`excludeTools` is not a list of names"),
        (r#""includeTools": ["get(id)", "put"], "excludeTools": ["put"]"#, "get"),
        (r#""includeTools": []"#, ""),
        (r#""enabled_tools": ["get", "put"], "tools": ["put"]"#, "put"),
        (r#""allowedTools": ["get"]"#, "get"),
        (r#""tools": ["*"]"#, "get put put.all"),
        (r#""tools": []"#, ""),
        (
            r#""tools": {"put": {"approval_mode": "prompt"}, "get": {"enabled": false}}"#,
            "put? put.all",
        ),
        (r#""default_tools_approval_mode": "writes""#, "get put? put.all?"),
        (
            r#""default_tools_approval_mode": "prompt", "tools": {"get": {"approval_mode": "approve"}}"#,
            "get put? put.all?",
        ),
        (r#""sandboxEnabled": true"#, &cannot("sandboxEnabled")),
        (r#""readOnly": true"#, &cannot("readOnly")),
        (r#""allowedHosts": []"#, &cannot("allowedHosts")),
        (r#""omit_tools_from": ["code_mode"]"#, &cannot("omit_tools_from")),
        (r#""environment_id": "box""#, "`environment_id` asks for what fuelcell does not support"),
        (r#""timeout": -1"#, "`timeout` is not a time"),
    ] {
        assert_eq!(offered(entry, ""), expected, "{entry}");
    }
}

#[test]
fn a_file_s_restriction_is_honoured_or_refused() {
    let cannot = |key| format!("`{key}` is a restriction that fuelcell cannot apply");
    for (beside, expected) in [
        (r#""mcp": {"allowed": ["my.db"], "excluded": ["other"]}"#, "get put put.all"),
        (r#""mcp": {"allowed": []}"#, "off"),
        (r#""mcp": {"excluded": ["My.DB"]}"#, "off"),
        (r#""allowMCPServers": ["other"]"#, "off"),
        (r#""admin": {"mcp": {"enabled": false}}"#, "off"),
        (r#""chat.mcp.enabled": false"#, "off"),
        (r#""chat.mcp.access": "registry""#, &cannot("chat.mcp.access")),
        (r#""disabledMcpServers": ["my.db"]"#, "off"),
        (r#""deniedMcpServers": [{"serverName": "my.db"}]"#, "off"),
        (r#""deniedMcpServers": [{"serverCommand": ["x"]}]"#, &cannot("deniedMcpServers")),
        (r#""tools": {"exclude": ["get", "mcp_my.db_put"]}"#, "put.all"),
        (r#""excludeTools": ["my_db__put", "other__get"]"#, "get put.all"),
        (r#""tools": {"confirmationRequired": ["put"]}"#, "get put? put.all"),
        (r#""permissions": {"deny": ["Bash(a, get)", "mcp__my_db__put_all"]}"#, "get put"),
        (r#""permissions": {"deny": ["mcp__my_db"]}"#, ""),
        (r#""permissions": {"deny": ["mcp__my"], "ask": ["mcp__*"]}"#, "get? put? put.all?"),
        (r#""tools": {"sandbox": "docker"}"#, &cannot("tools.sandbox")),
        (r#""tools": {"sandbox": false}, "sandbox": {"network": {}}"#, "get put put.all"),
        (r#""policyPaths": ["rules.toml"]"#, &cannot("policyPaths")),
    ] {
        assert_eq!(offered("", beside), expected, "{beside}");
    }
}

#[test]
fn a_key_without_effect_gets_a_warning() {
    let entry = r#""arg": ["x"], "trust": true, "autoApprove": [], "description": "d", "_note": "n",
            "network": false, "readOnly": false"#;
    assert_eq!(
        Vec::from_iter(config(entry, r#""theme": "dark", "mcp": {"excluded": ["mydb"]}"#).warnings),
        [
            r#"`mcp.excluded` names "mydb", which is no MCP server here"#,
            "in the MCP server `my.db`, `arg` has no effect",
            "in the MCP server `my.db`, `network` has no effect",
            "in the MCP server `my.db`, `trust` grants no consent here: use `--trust`"
        ]
    );
}

#[test]
fn a_rule_for_another_server_leaves_this_one_as_it_was() {
    let with = |rule| config("", &format!(r#""permissions": {{"deny": ["{rule}"]}}"#)).servers;
    assert!(with("mcp__other__put") == config("", "").servers);
    assert!(with("mcp__my*") != config("", "").servers);
}

#[cfg(feature = "http")]
#[test]
fn an_entry_that_uses_no_oauth_may_say_anything_of_it() {
    for entry in [
        r#""auth": "none""#,
        r#""auth": "bearer", "headers": {"Authorization": "Bearer x"}"#,
        r#""oauth": {"clientSecret": "${OWN_NONE}"}, "headers": {"Authorization": "Bearer x"}"#,
    ] {
        let entry = format!(r#""type": "http", "url": "http://localhost", {entry}"#);
        let server = config(&entry, "").servers.remove("my.db").unwrap().unwrap();
        assert!(matches!(server.endpoint, Endpoint::Http { account: None, .. }), "{entry}");
    }
}

#[test]
fn timeouts_have_their_clients_units() {
    for (entry, start, call) in [
        (r#""timeout": 5000"#, None, Some(5000)),
        (r#""timeout": 1800"#, None, Some(1_800_000)),
        (r#""timeout": 60"#, None, Some(60_000)),
        (r#""timeout": 0"#, None, None),
        (r#""startup_timeout_sec": 1.5, "tool_timeout_sec": 2000"#, Some(1500), Some(2_000_000)),
        (r#""startup_timeout_ms": 500"#, Some(500), None),
    ] {
        let server = config(entry, "").servers.remove("my.db").unwrap().unwrap();
        let timeouts = [server.start_timeout, server.call_timeout];
        assert_eq!(timeouts.map(|it| it.map(|it| it.as_millis())), [start, call], "{entry}");
    }
}

#[test]
fn references_are_replaced_once() {
    let env = json!({ "OWN_A": "a", "OWN_EMPTY": "", "OWN_B": "${OWN_NONE:-$}{OWN_A}" });
    let deep = "${OWN_NONE:-".repeat(100_000) + &"}".repeat(100_000);
    for (written, expected) in [
        ("$OWN_A/${OWN_A}/${env:OWN_A}/$${OWN_A}", "a/a/a/$a"),
        ("${OWN_B}", "${OWN_A}"),
        ("${OWN_A:-${OWN_NONE}/x}/y", "a/y"),
        ("${OWN_EMPTY:-${OWN_NONE:-$OWN_A}/x}", "a/x"),
        (r#"${OWN_NONE:-{"b": {}}}"#, r#"{"b": {}}"#),
        (r"C:\$Recycle.Bin\${OWN_A}", r"C:\$Recycle.Bin\a"),
        ("pa$$OWN_A $2b$10$é ?$filter=$_ $ ${", "pa$$OWN_A $2b$10$é ?$filter=$_ $ ${"),
        ("${d} ${d%.txt} ${1} ~me", "${d} ${d%.txt} ${1} ~me"),
        ("${OWN_NONE}", r#"the variable "OWN_NONE" is not set"#),
        ("${env:none}", r#"the variable "none" is not set"#),
        ("${command:pick}", "`args` has a `${…}` that fuelcell cannot expand"),
        ("${input:a-b}", r#"the input "a-b" has no value: set the variable FUELCELL_INPUT_A_B"#),
        (&deep, "`args` nests its defaults too deeply"),
    ] {
        let program = program(json!({ "command": "x", "args": [written], "env": env }));
        assert_eq!(program.map_or_else(|fault| fault, |it| it.args.concat()), expected);
    }
}

#[test]
fn a_shell_keeps_its_own_variables() {
    let script = "D=1; echo ~ $OWN_A ${D} ${D:-2} ${#D} ${D:0:1} ${OWN_A}";
    for before in [&["bash", "-lc"][..], &["docker", "run", "x", "/bin/sh", "-c"], &["ssh", "box"]]
    {
        let args = [&before[1..], &[script]].concat();
        let entry = json!({ "command": before[0], "args": args, "env": { "OWN_A": "a" } });
        assert_eq!(program(entry).unwrap().args.last().unwrap(), &script.replace("${OWN_A}", "a"));
    }
}

#[test]
fn a_command_may_be_a_whole_line() {
    for (line, command, args) in [
        ("npx -y 'a b'", "npx", &["-y", "a b", "c"][..]),
        ("\"/my tools/x\" a", "/my tools/x", &["a", "c"]),
        ("/my tools/x", "/my tools/x", &["c"]),
        (r"C:\Program Files\x.exe", r"C:\Program Files\x.exe", &["c"]),
    ] {
        let program = program(json!({ "command": line, "args": ["c"], "cwd": "" })).unwrap();
        assert_eq!((&*program.command, program.cwd), (command, None));
        assert_eq!(program.args, args);
    }
}

#[test]
fn faulty_toml_is_placed_and_not_quoted() {
    let fault =
        Config::parse("[mcp_servers.a]\nenv = { TOKEN = hunter22 }").unwrap_err().to_string();
    assert!(fault.starts_with("it is not TOML") && fault.ends_with("at line 2"), "{fault}");
    assert!(!fault.contains("hunter22"), "{fault}");
}
