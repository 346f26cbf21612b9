//! Globs that match no tool.

use crate::Desk;

const TOOLS: &str = r#"{"filesystem:write_file": [{"result": "written"}]}"#;
const SCRIPT: &str = "await tools.filesystem.write_file()";

#[test]
fn a_restriction_that_nearly_matches_stops_every_command() {
    let desk = Desk::new().with("tools.json", TOOLS);
    for command in
        [&["run", "-e", SCRIPT][..], &["check", "-e", "1"], &["batch"], &["tools"], &["mcp"]]
    {
        for (flag, glob) in [("--ask", "write_file"), ("--block", "filesystem:writ_file")] {
            let output = desk.run(&[command, &["--tools", "tools.json", flag, glob]].concat(), "");
            assert_eq!((output.status, &*output.stdout), (2, ""), "{command:?}");
            assert!(
                output.stderr.ends_with("write `filesystem:write_file`\n"),
                "{}",
                output.stderr
            );
        }
    }
    let line = format!(r#"{{"code": "{SCRIPT}", "tools": {TOOLS}}}"#);
    let reports =
        desk.run(&["batch", "--ask", "write_file"], line + "\n{\"code\": \"1\"}").json_lines();
    assert_eq!(
        (&reports[0]["error"]["code"], &reports[1]["value"]),
        (&"INVALID_REQUEST".into(), &1.into())
    );
}

#[test]
fn other_spellings_of_a_name_are_near_misses() {
    let desk = Desk::new().with("tools.json", TOOLS);
    for glob in
        ["tools.filesystem.write_file", "mcp__filesystem__write_file", "mail:*,filesystem:*"]
    {
        let output = desk.run(&["check", "-e", "1", "--tools", "tools.json", "--ask", glob], "");
        assert!(output.status == 2 && output.stderr.contains("write `filesystem:"), "{glob}");
    }
}

#[test]
fn any_other_that_matches_nothing_is_warned_of() {
    let desk = Desk::new().with("tools.json", TOOLS);
    let run =
        |flag, glob| desk.run(&["run", "-e", SCRIPT, "--tools", "tools.json", flag, glob], "");
    for (flag, glob) in [("--block", "admin:*"), ("--ask", "mail"), ("--trust", "write_file")] {
        let output = run(flag, glob);
        assert_eq!(output.stdout, "\"written\"\n");
        assert!(output.stderr.contains(&format!("`{glob}` matches no tool")), "{}", output.stderr);
    }
    assert_eq!(run("--trust", "filesystem:*").stderr, "");
}
