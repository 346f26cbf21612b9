//! Runs each `console` block of the manual, in order, and compares the output.
//!
//! A command follows `$ `, and goes on over lines that start with `> `. In the expected output
//! `[..]` stands for any text within a line.

use std::fs;
use std::path::Path;

use crate::{BINARY, Desk, Output, repository};

fn commands(page: &str) -> Vec<(String, String)> {
    let mut commands: Vec<(String, String)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| *line != "```") {
            match (line.strip_prefix("$ "), line.strip_prefix("> "), commands.last_mut()) {
                (Some(command), ..) => commands.push((command.into(), String::new())),
                (_, Some(more), Some((command, output))) if output.is_empty() => {
                    *command += &format!("\n{more}")
                }
                (.., last) => {
                    last.expect("a block starts with a command").1 += &format!("{line}\n")
                }
            }
        }
    }
    commands
}

fn matches(pattern: &str, line: &str) -> bool {
    let Some((head, tail)) = pattern.split_once("[..]") else { return pattern == line };
    let Some(rest) = line.strip_prefix(head) else { return false };
    (0..=rest.len()).any(|skipped| rest.get(skipped..).is_some_and(|rest| matches(tail, rest)))
}

#[test]
fn every_command_in_the_manual_does_what_it_shows() {
    let root = repository();
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]) {
        let desk = Desk::new();
        fs::create_dir(desk.0.path().join("examples")).unwrap();
        for example in
            fs::read_dir(root.join("examples")).unwrap().flatten().filter(|it| it.path().is_file())
        {
            fs::copy(example.path(), desk.0.path().join("examples").join(example.file_name()))
                .unwrap();
        }
        for (command, expected) in commands(&fs::read_to_string(&page).unwrap()) {
            let child = desk
                .command("sh")
                .args(["-c", &format!("exec 2>&1\n{command}")])
                .env("PATH", &path)
                .spawn();
            let actual = Output::of(child.unwrap()).stdout;
            let is_same = expected.lines().count() == actual.lines().count()
                && expected
                    .lines()
                    .zip(actual.lines())
                    .all(|(pattern, line)| matches(pattern.trim_end(), line.trim_end()));
            assert!(
                is_same,
                "{}: $ {command}\nexpected:\n{expected}\nactual:\n{actual}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count > 10);
}
