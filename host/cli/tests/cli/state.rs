//! The file of `--state`.

use std::fs;

use crate::Desk;

const COUNT: &str = "store('n', (load('n') ?? 0) + 1); load('n')";

fn saved(desk: &Desk) -> String {
    fs::read_to_string(desk.0.path().join("state.json")).unwrap()
}

#[test]
fn a_file_as_people_save_it_is_read_and_a_failure_leaves_it() {
    for (text, count) in [("", 1), ("\u{feff}{\r\n \"n\": 4, // so far\r\n}\r\n", 5)] {
        let desk = Desk::new().with("state.json", text);
        let run = |script| desk.run(&["run", "--state", "state.json", "-e", script], "");
        assert_eq!((run("store('n', 9); null.x").status, saved(&desk)), (1, text.into()));
        assert_eq!(run(COUNT).stdout, format!("{count}\n"));
        assert_eq!(saved(&desk), format!("{{\"n\":{count}}}\n"));
    }
}

#[test]
fn a_faulty_file_or_folder_stops_the_run_before_it_starts() {
    let desk = Desk::new().with("state.json", "[1]");
    for file in ["state.json", "nowhere/state.json"] {
        let output = desk.run(&["run", "--state", file, "-e", "console.log(1); store('a', 1)"], "");
        assert!(output.status == 2 && output.stdout.is_empty() && output.stderr.contains(file));
    }
    assert_eq!(saved(&desk), "[1]");
}

#[test]
fn a_resume_adds_its_writes_once_to_what_other_runs_have_stored() {
    let desk = Desk::new().with("tools.json", r#"{"t": [{}]}"#).with("state.json", r#"{"n": 1}"#);
    let run = |args: &[&str]| {
        desk.run(&[args, &["--state", "state.json", "--tools", "tools.json"]].concat(), "")
    };
    let script = format!("await tools.t(); {COUNT}");
    let paused = run(&["run", "--ask", "t", "--journal", "j", "-e", &script]);
    assert!(paused.stderr.contains("--state "), "{}", paused.stderr);
    run(&["run", "-e", "store('n', 7); store('other', 0)"]);

    let resumed = run(&["resume", "j", "--approve", "0"]);
    assert!(resumed.stderr.contains(r#"the key "n" changed"#), "{}", resumed.stderr);
    assert_eq!(saved(&desk), "{\"n\":2,\"other\":0}\n");
    run(&["run", "-e", COUNT]);
    assert_eq!(run(&["resume", "j"]).stdout, "2\n");
    assert_eq!(saved(&desk), "{\"n\":3,\"other\":0}\n");
}

#[test]
fn writes_that_a_resume_did_not_save_can_be_saved_later() {
    let desk = Desk::new().with("tools.json", r#"{"t": [{}]}"#).with("state.json", r#"{"n": 1}"#);
    let (script, state) = (format!("await tools.t(); {COUNT}"), ["--state", "state.json"]);
    let run = ["run", "--tools", "tools.json", "--ask", "t", "--journal", "j", "-e", &script];
    desk.run(&[&run[..], &state].concat(), "");
    let forgetful = desk.run(&["resume", "j", "--answer", "0=1"], "");
    assert!(forgetful.stderr.contains("not kept without --state"), "{}", forgetful.stderr);
    desk.run(&[&["resume", "j"], &state[..]].concat(), "");
    assert_eq!(saved(&desk), "{\"n\":2}\n");
}
