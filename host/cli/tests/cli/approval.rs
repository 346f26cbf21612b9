//! Approving calls at a terminal, and with `resume`.

use expect_test::expect;

use crate::{BINARY, Desk};

const SCRIPT: &str = r"const sent = await Promise.allSettled(['Alice', 'Bob\n\x1b[2J\u202e'].map(to => callTool('mail', { to })));
sent.map(it => it.value ?? it.reason.message)";
const RUN: [&str; 7] = ["run", "-e", SCRIPT, "--tools", "tools.json", "--ask", "mail"];

fn desk() -> Desk {
    Desk::new().with("tools.json", r#"{"mail": [{"result": "sent"}]}"#)
}

impl Desk {
    fn transcript(&self, output: &str, status: i32) -> String {
        let text = output.replace('\r', "").replace(self.0.path().to_str().unwrap(), ".");
        format!("{text}exit {status}\n")
    }

    fn fuelcell(&self, args: &[&str]) -> String {
        let output = self.run(args, "");
        self.transcript(&(output.stderr + &output.stdout), output.status)
    }

    fn converse(&self, args: &[&str], answers: &[&str]) -> Option<String> {
        let screen = self.in_terminal(&[&[BINARY], args].concat(), answers)?;
        Some(self.transcript(&screen.stdout, screen.status))
    }
}

#[test]
fn a_terminal_is_asked_about_each_call() {
    let Some(screen) = desk().converse(&RUN, &["y\n", "\n"]) else { return };
    expect![[r#"
        Allow mail {"to":"Alice"}? [y/N] y
        Allow mail {"to":"Bob\n\u001b[2J\u202e"}? [y/N] 
        ["sent","the call was denied"]
        exit 0
    "#]]
    .assert_eq(&screen);
}

#[test]
fn a_question_that_gets_no_answer_leaves_the_run_paused() {
    for ctrl_c_or_d in ["\x03", "\x04"] {
        let desk = desk();
        let run = [&RUN[..], &["--journal", "j"]].concat();
        let Some(screen) = desk.converse(&run, &[ctrl_c_or_d]) else { return };
        assert!(screen.contains("\npaused at call 0") && screen.ends_with("exit 3\n"), "{screen}");
        let screen = desk.converse(&["resume", "j", "--tools", "tools.json"], &["no\n", "YES\n"]);
        assert!(screen.unwrap().ends_with("[\"the call was denied\",\"sent\"]\nexit 0\n"));
    }
}

#[test]
fn json_output_is_never_interrupted_by_a_question() {
    let Some(screen) = desk().converse(&[&RUN[..], &["--json"]].concat(), &[]) else { return };
    assert!(
        screen.contains(r#"{"success":false,"pending":[{"id":0,"#) && screen.ends_with("exit 3\n")
    );
}

#[test]
fn a_pause_with_no_journal_is_saved_and_its_command_goes_on() {
    let desk = desk();
    let paused = desk.fuelcell(&RUN);
    let command = paused.lines().find_map(|line| line.strip_prefix("to go on: fuelcell ")).unwrap();
    assert!(command.starts_with("resume ./fuelcell/"), "{command}");
    let args: Vec<_> = command.split(' ').chain(["--fail", "1=no such address"]).collect();
    assert_eq!(desk.fuelcell(&args), "[\"sent\",\"no such address\"]\nexit 0\n");
}

#[test]
fn resume_takes_the_flags_of_run_and_refuses_other_values() {
    let desk = desk();
    let flags = ["--journal", "j", "--level", "secure", "--seed", "7", "--timeout-ms", "1e18"];
    assert!(desk.fuelcell(&[&RUN[..], &flags].concat()).ends_with("exit 3\n"));
    let refusals = [
        &["--level", "strict"][..],
        &["--seed", "8"],
        &["--max-tool-calls", "100"],
        &["--journal", "k"],
        &["--approve", "0", "--deny", "0"],
    ]
    .map(|other| desk.fuelcell(&[&["resume", "j"], other].concat()));
    expect![[r#"
        error[INVALID_REQUEST]: the level cannot change: the run keeps secure, which it started with
        exit 2
        error[INVALID_REQUEST]: the seed cannot change: the run keeps 7, which it started with
        exit 2
        error[INVALID_REQUEST]: maxToolCalls cannot change: the run keeps 50, which it started with
        exit 2
        error: --journal cannot change: the run keeps ./j, which it started with
        exit 2
        error[INVALID_REQUEST]: call 0 has two rulings
        exit 2
    "#]]
    .assert_eq(&refusals.concat());

    let same = [&RUN[3..], &flags, &["--max-tool-calls", "50"]].concat();
    let resumed = desk.fuelcell(&[&["resume", "j", "--approve-all"], &same[..]].concat());
    assert_eq!(resumed, "[\"sent\",\"sent\"]\nexit 0\n");
    assert!(desk.fuelcell(&[&["replay", "j"], &same[..]].concat()).ends_with(&resumed));
}

#[test]
fn a_replay_of_an_unfinished_run_says_how_to_go_on() {
    let desk = desk();
    let paused = desk.fuelcell(&[&RUN[..], &["--journal", "j"]].concat());
    let replay = desk.run(&["replay", "j", "--tools", "tools.json"], "");
    assert_eq!(desk.transcript(&replay.stderr, replay.status), paused);

    // A crash leaves the lines that were written before the tools replied.
    desk.fuelcell(&[&RUN[..5], &["--journal", "whole"]].concat());
    let whole = std::fs::read_to_string(desk.0.path().join("whole")).unwrap();
    let cut: String =
        whole.split_inclusive('\n').take_while(|it| !it.contains(r#""sent""#)).collect();
    let replay = desk.with("cut", cut).run(&["replay", "cut"], "");
    assert!(replay.status == 3 && replay.stderr.contains("--answer 0=JSON"), "{}", replay.stderr);
}

#[test]
fn a_pause_spells_out_what_would_not_show() {
    let script = r"await tools.mail('pay\u200b\u{e0041}\ufe00\u3164')";
    let paused = desk().fuelcell(&[&["run", "-e", script], &RUN[3..]].concat());
    assert!(paused.contains(r#"(ask): mail "pay\u200b\udb40\udc41\ufe00\u3164""#), "{paused}");
}

#[test]
fn only_the_user_can_open_the_folder_of_paused_runs() {
    use std::os::unix::fs::PermissionsExt;
    let desk = desk();
    let folder = desk.0.path().join("fuelcell");
    std::fs::create_dir(&folder).unwrap();
    desk.fuelcell(&RUN);
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_pause_that_cannot_be_saved_still_gives_its_report() {
    let desk = desk().with("fuelcell", "").with("both.json", r#"{"pay": [{}], "mail": [{}]}"#);
    let (script, flags) =
        ("await tools.pay(); await tools.mail()", ["--tools", "both.json", "--ask", "mail"]);
    let run = desk.run(&[&["run", "--json", "-e", script], &flags[..]].concat(), "");
    let lines = format!("{{\"code\": \"{script}\"}}\n{{\"code\": \"1\"}}");
    let batch = desk.run(&[&["batch"], &flags[..]].concat(), lines).json_lines();
    assert_eq!((run.status, &batch[1]["value"]), (1, &1.into()));
    for report in [&run.json_lines()[0], &batch[0]] {
        assert_eq!(report["calls"][0]["outcome"], "ok");
        assert!(
            report["error"]["message"].as_str().unwrap().ends_with("File exists (os error 17)")
        );
    }
}

#[test]
fn an_ended_run_takes_no_other_answer() {
    let desk = desk();
    desk.fuelcell(&[&RUN[..], &["--journal", "j"]].concat());
    let resume = |answer: [&str; 2]| {
        desk.run(&[&["resume", "j", "--deny", "1"], &answer[..]].concat(), "").status
    };
    let answers =
        [["--answer", "0=1"], ["--answer", "0=1"], ["--answer", "0=2"], ["--fail", "0=no"]];
    assert_eq!(answers.map(resume), [0, 0, 2, 2]);
}
