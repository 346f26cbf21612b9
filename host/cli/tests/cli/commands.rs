use std::io::{BufRead, BufReader, Write};

use expect_test::expect;
use serde_json::json;

use crate::{Desk, Output, repository};

#[test]
fn the_example_runs_at_the_secure_level() {
    let [script, tools] =
        ["team.js", "tools.json"].map(|name| repository().join("examples").join(name));
    let [script, tools] = [&script, &tools].map(|path| path.to_str().unwrap());
    let limits = ["--level", "secure", "--timeout-ms", "5000", "--max-tool-calls", "10"];
    let output =
        Desk::new().run(&[&["run", script, "--tools", tools, "--json"][..], &limits].concat(), "");
    let report = &output.json_lines()[0];
    assert_eq!(
        report["value"],
        json!({ "activeCount": 2, "sum": 30, "names": ["Alice", "Charlie"] })
    );
    assert_eq!((output.status, &report["stats"]["toolCallCount"]), (0, &json!(2)));
}

#[test]
fn a_failure_shows_its_line_and_the_calls_that_were_made() {
    let script = "console.log('sending');\r\nconst sent = await callTool('mail:send');\r\n\tsent.forEach(console.log);\r\n";
    let desk = Desk::new()
        .with("mail.js", script)
        .with("tools.json", "\u{feff}// Canned\r\n{\"mail:send\": [{\"result\": {}},]}\r\n\r\n");
    let output = desk.run(&["run", "mail.js", "--tools", "tools.json"], "");
    assert_eq!((output.status, &*output.stdout), (1, "sending\n"));
    expect![[r#"
        error[SCRIPT_ERROR]: TypeError: sent.forEach is not a function
         --> mail.js:3:7
          |
        3 |     sent.forEach(console.log);
          |          ^^^^^^^
          |
          = help: check the spelling, and log the value: it may be an object that holds what you want
        note: call 0 to mail:send was made before this (ok)
    "#]].assert_eq(&output.stderr);
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_cause() {
    let desk = Desk::new()
        .with("tools.json", "{\n  \"a\": [{\"reslt\": 1}]\n}")
        .with("latin1.js", b"1;\n'\xe9'");
    let huge = std::fs::File::create(desk.0.path().join("huge.json")).unwrap();
    huge.set_len((256 << 20) + 1).unwrap();
    for (args, cause) in [
        (&["run", "missing.js"][..], "cannot read missing.js"),
        (&["run", "latin1.js"], "latin1.js: line 2 is not UTF-8"),
        (&["run", "-e", "1", "--tools", "tools.json"], "tools.json: unknown field `reslt`"),
        (&["run", "-e", "1", "--mcp", "huge.json"], "huge.json: it is larger than 256 MiB"),
        (&["batch", "--tools", "tools.json"], "at line 2"),
        (&["run", "-e", "1", "--level", "lax"], "possible values: strict, secure"),
        (&["run", "-e", "1", "--max-fuel", "lots"], "expected a whole number"),
        (&["transform", "-e", "1", "--prefix", "1;"], "the prefix"),
        (&["run"], "required"),
    ] {
        let output = desk.run(args, "");
        assert!(
            output.status == 2 && output.stderr.contains(cause),
            "{args:?} gave {}",
            output.stderr
        );
    }
}

#[test]
fn events_stream_and_end_with_the_report() {
    let output = Desk::new().run(
        &["run", "--events", "-e", "console.warn('a'); await callTool('t').catch(() => 1)"],
        "",
    );
    let events = output.json_lines();
    let id = &events[3]["runId"];
    let line = json!({ "type": "console", "level": "warn", "text": "a", "number": 0, "runId": id });
    assert_eq!(events[0], line);
    assert_eq!(
        (&events[1]["type"], &events[1]["outcome"]),
        (&json!("call_finished"), &json!("error"))
    );
    assert_eq!(events[2], json!({ "type": "ended", "success": true, "number": 2, "runId": id }));
    assert_eq!(
        (&events[3]["type"], &events[3]["value"], events.len()),
        (&json!("report"), &json!(1), 4)
    );
}

#[test]
fn check_lists_every_finding_and_applies_text_rules() {
    let desk = Desk::new()
        .with("rules.json", r#"[{"name": "no-drop", "pattern": "DROP", "blocking": true}]"#);
    let check = |args: &[&str]| {
        let output =
            desk.run(&[&["check", "--json", "--rules", "rules.json", "-e"], args].concat(), "");
        let findings = &output.json_lines()[0];
        assert_eq!(findings["valid"], output.status == 0);
        (output.status, findings["issues"].as_array().unwrap().len())
    };
    assert_eq!(check(&["function f() {}"]), (0, 0));
    assert_eq!(check(&["function f() { eval(x) }", "--level", "SECURE"]), (1, 3));
    assert_eq!(check(&["'DROP'"]), (1, 1));
}

#[test]
fn transform_has_a_flag_for_each_option() {
    let desk = Desk::new()
        .with("rules.json", r#"[{"name": "say", "pattern": "say", "replacement": "console.log"}]"#);
    let transform = |flags: &[&str]| {
        let args = [
            "transform",
            "--rules",
            "rules.json",
            "--no-wrap-in-main",
            "-e",
            "for (const n of x) say(callTool(n))",
        ];
        desk.run(&[&args, flags].concat(), "").stdout
    };
    assert_eq!(
        transform(&["--prefix", "$"]),
        "for (const n of $forOf(x)) $console.log($callTool(n))\n"
    );
    let none = ["--no-transform-loops", "--no-transform-console", "--no-transform-call-tool"];
    assert_eq!(transform(&none), "for (const n of x) console.log(callTool(n))\n");
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let desk = Desk::new();
    let help = desk.run(&["--help"], "").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|command| *command != "help").collect();
    assert!(commands.len() >= 8);
    for command in commands {
        let help = desk.run(&[command, "--help"], "").stdout;
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, rest)| rest.contains(&format!("fuelcell {command}"))),
            "{help}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_commands_and_flags() {
    // A completion function gets the command, the word at the cursor and the word before it.
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(fuelcell "$@") COMP_CWORD=$#
        _fuelcell fuelcell "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" && echo "${COMPREPLY[@]}""#;
    let desk = Desk::new();
    let complete = |words: &[&str]| {
        let bash = desk.command("bash").args(["-c", script, crate::BINARY]).args(words).spawn();
        Output::of(bash.unwrap()).stdout
    };
    assert_eq!(complete(&["re"]), "resume replay\n");
    assert_eq!(complete(&["run", "--max-f"]), "--max-fuel\n");
    assert_eq!(complete(&["run", "--level", "st"]), "strict standard\n");
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(desk.run(&["completions", shell], "").stdout.contains("max-fuel"), "{shell}");
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly_and_is_no_success() {
    let desk = Desk::new();
    for (args, input) in [
        (&["run", "-"][..], "console.log(1); await new Promise(ok => setTimeout(ok, 2e4))"),
        (&["run", "--json", "-"], "throw new Error('x')"),
        (&["check", "--json", "-"], "eval(1)"),
        (&["batch"], r#"{"code": "1"}"#),
    ] {
        let mut child = desk.spawn(args);
        drop(child.stdout.take());
        writeln!(child.stdin.take().unwrap(), "{input}").unwrap();
        let output = Output::of(child);
        assert_eq!((output.status, &*output.stderr), (141, ""), "{args:?}");
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_cancels_the_run_and_its_report_is_still_printed() {
    let desk = Desk::new();
    let wait = "await new Promise(ok => setTimeout(ok, 2e4))";
    let script =
        format!("await new Promise(ok => setTimeout(ok, 1)); console.log('ready'); {wait}");
    let batch = format!("{}\n{}\n", json!({ "code": "1" }), json!({ "code": wait }));
    for (args, input) in
        [(&["run", "--events", "-e", &script][..], ""), (&["batch", "--jobs", "1"], &batch)]
    {
        let mut child = desk.spawn(args);
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next();
        assert!(
            desk.command("sh")
                .args(["-c", &format!("kill -INT {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        assert!(lines.next().unwrap().unwrap().contains(r#""code":"CANCELLED""#));
        assert_eq!(Output::of(child).status, 1);
    }
}
