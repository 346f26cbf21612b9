//! The command in a terminal, which Python makes.

use std::io::{BufReader, Read, Write};

use crate::{BINARY, Desk, Output};

const IN_A_TERMINAL: &str =
    "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

impl Desk {
    /// Types each of `answers` at the next question, and gives the screen as standard output.
    /// `None` if there is no Python.
    pub fn in_terminal(&self, command: &[&str], answers: &[&str]) -> Option<Output> {
        let mut python = self.command("python3");
        python.args(["-c", IN_A_TERMINAL]).args(command);
        python.env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR");
        let Ok(mut child) = python.spawn() else {
            assert!(std::env::var_os("CI").is_none(), "this test needs python3");
            return None;
        };
        let (mut keys, mut answers, mut screen) = (child.stdin.take()?, answers.iter(), Vec::new());
        for byte in BufReader::new(child.stdout.take()?).bytes() {
            screen.push(byte.unwrap());
            if screen.ends_with(b"[y/N] ") {
                keys.write_all(answers.next().expect("no more questions").as_bytes()).unwrap();
            }
        }
        Some(Output { stdout: String::from_utf8(screen).unwrap(), ..Output::of(child) })
    }

    /// What a shell command, in which `$0` is fuelcell, leaves on the screen.
    fn screen(&self, command: &str) -> Option<String> {
        Some(self.in_terminal(&["sh", "-c", command, BINARY], &[])?.stdout)
    }
}

#[test]
fn a_batch_shows_a_count_while_its_reports_go_elsewhere() {
    let desk = Desk::new().with("requests", "{\"code\": \"1\"}\n".repeat(3));
    let Some(screen) = desk.screen(r#""$0" batch --jobs 1 <requests >reports"#) else { return };
    assert!(screen.contains("1 done in ") && screen.ends_with("\r\x1b[2K"), "{screen:?}");
    let reports = std::fs::read_to_string(desk.0.path().join("reports")).unwrap();
    assert_eq!(reports.lines().filter(|line| line.starts_with(r#"{"id":null,"#)).count(), 3);

    let screen = desk.screen(r#""$0" batch <requests"#).unwrap();
    assert!(screen.lines().count() == 3 && !screen.contains("done in"), "{screen:?}");
    assert_eq!(desk.screen(r#""$0" batch <requests 2>&1 >reports | cat"#).unwrap(), "");
}

#[test]
fn errors_are_coloured_unless_no_color_is_set() {
    let desk = Desk::new();
    let Some(coloured) = desk.screen(r#""$0" run -e nope"#) else { return };
    let plain = desk.screen(r#"NO_COLOR=1 "$0" run -e nope"#).unwrap();
    assert!(coloured.contains('\x1b') && plain.starts_with("error[") && !plain.contains('\x1b'));
}

#[test]
fn the_guest_goes_to_standard_output_unless_that_is_a_terminal() {
    let desk = Desk::new();
    let piped = desk.spawn(&["guest", "--out", "-"]).wait_with_output().unwrap();
    assert!(piped.status.success() && piped.stdout == fuelcell::GUEST_COMPONENT);
    let Some(screen) = desk.screen(r#""$0" guest --out -; echo $?; ls"#) else { return };
    assert!(screen.starts_with("error: ") && screen.ends_with("a pipe\r\n2\r\n"), "{screen:?}");
}
