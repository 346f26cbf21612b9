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
