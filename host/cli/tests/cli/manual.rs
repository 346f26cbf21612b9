//! Runs the manual. What follows a block's opening fence says how it is checked:
//!
//! | Fence | Check |
//! |---|---|
//! | `console` | A page's commands run in one shell, in a scratch folder, and print what is shown |
//! | `json FILE`, `js FILE` | It is that file for those commands, or equals it if it is an example |
//! | `sh` | Each line builds, tests or measures, and the Makefile or `tests/package/check` runs it |
//! | `rust` | The page is a doctest of `tests/manual` |
//! | `python` | `host/python/tests/adapters/test_manual.py` runs it |
//! | `ts` | `host/node/test/node24/manual.test.mjs` checks its types, and runs it |
//! | `text` | None, as it is a diagram. In the tutorial it is what the Python before it prints |
//!
//! A command follows `$ `, and goes on over lines that start with `> `. In its output `[..]` stands
//! for any text within a line. `/home/me` stands for the scratch folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::{BINARY, Desk, Output, repository};

const MCP: &str = "docs/mcp.md";
const SERVERS: &str = "docs/servers.md";
const PORTABLE: &str = "docs/portable.md";
const SERVICE: &str = "docs/service.md";
/// Its two `js` blocks are a script before and after the transformer.
const GUARD: &str = "docs/guard.md";

#[test]
fn the_commands_that_need_only_rust_print_what_is_shown() {
    let pages =
        pages().into_iter().filter(|page| ![MCP, SERVERS, PORTABLE, SERVICE].contains(&&**page));
    assert!(pages.map(|page| run(&page)).sum::<usize>() > 10);
}

#[test]
#[ignore = "needs what `make interop` installs"]
fn the_commands_that_need_more_print_what_is_shown() {
    for page in [MCP, SERVERS, SERVICE, PORTABLE] {
        assert!(run(page) > 0);
    }
}

#[test]
fn the_transformer_prints_what_is_shown() {
    let page = read(GUARD);
    let scripts: Vec<_> = blocks(&page).filter(|block| block.language == "js").collect();
    let [before, after] = &scripts[..] else { panic!("{GUARD} has other scripts") };
    assert_eq!(Desk::new().run(&["transform", "-"], before.text).stdout.trim(), after.text.trim());
}

#[test]
fn no_block_goes_unchecked() {
    let makefile = read("Makefile").replace("$(RELEASE)", "target/release/fuelcell");
    let is_run = |page: &str, line: &str| {
        let command = line.split('#').next().unwrap().trim();
        makefile.lines().any(|recipe| recipe.strip_prefix('\t') == Some(command))
            // `tests/package/check` takes these from their pages.
            || page == "docs/install.md" && command.starts_with("cargo install")
            || page == "docs/library.md" && command.starts_with("cargo add")
            // `make package` builds the wheel, and installs it and a clone with pip.
            || page == "docs/python.md" && ["make wheel", "pip install ."].contains(&command)
            // `make package` builds these tarballs, and `tests/package/npm` takes the line that installs them.
            || page == "docs/node.md" && (command.ends_with(" npm") || command.starts_with("npm install"))
            // These need an outside test set, or minutes of fuzzing.
            || ["test262", "tests/fuzz/run"].iter().any(|word| command.contains(word))
    };
    for page in pages() {
        let text = read(&page);
        for Block { language, file, text: block } in blocks(&text) {
            let is_checked = match (language, file) {
                ("console" | "text", None) => true,
                ("python" | "ts", None) => page == "README.md" || page.starts_with("docs/"),
                ("js", None) => page == GUARD,
                ("rust", None) => read("tests/manual/src/lib.rs").contains(&format!("../{page}")),
                ("sh", None) => block.lines().all(|line| is_run(&page, line)),
                (_, Some(file)) if file.starts_with("examples/") => true,
                (_, Some(file)) => steps(&text).iter().any(|step| step.command.contains(file)),
                _ => false,
            };
            assert!(is_checked, "nothing runs this `{language}` block of {page}:\n{block}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        // Every other piece between backticks is code.
        let text: String = prose(&read(&page)).split('`').step_by(2).collect();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let page_path = repository().join(&page);
            let target = if file.is_empty() { page_path } else { page_path.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|it| it == anchor);
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

/// A page without its code blocks.
fn prose(page: &str) -> String {
    page.split("\n```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn pages() -> Vec<String> {
    let docs = fs::read_dir(repository().join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let others = ["README.md", "CHANGELOG.md", "tests/corpus/README.md"];
    docs.filter(|page| page.ends_with(".md")).chain(others.map(Into::into)).collect()
}

struct Block<'a> {
    language: &'a str,
    file: Option<&'a str>,
    text: &'a str,
}

fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    page.split("\n```").skip(1).step_by(2).map(|block| {
        let (fence, text) = block.split_once('\n').unwrap();
        let mut words = fence.split(' ');
        Block { language: words.next().unwrap(), file: words.next(), text }
    })
}

struct Step<'a> {
    command: String,
    shown: Vec<&'a str>,
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let mut steps: Vec<Step> = Vec::new();
    let consoles = blocks(page).filter(|block| block.language == "console");
    for line in consoles.flat_map(|block| block.text.lines()) {
        match (line.split_at_checked(2), steps.last_mut()) {
            (Some(("$ ", command)), _) => {
                steps.push(Step { command: command.into(), shown: Vec::new() })
            }
            (Some(("> ", more)), Some(step)) if step.shown.is_empty() => {
                step.command.extend(["\n", more])
            }
            (_, step) => step.expect("a block starts with a command").shown.push(line),
        }
    }
    steps
}

/// Gives the number of commands.
fn run(name: &str) -> usize {
    let desk = Desk::new();
    let (home, binaries) = (desk.0.path(), Path::new(BINARY).parent().unwrap());
    symlink(repository().join("examples"), home.join("examples")).unwrap();
    symlink(binaries.parent().unwrap(), home.join("target")).unwrap();
    // So that `npx` finds the servers that are pinned, and fetches none.
    symlink(repository().join("tests/mcp/node_modules"), home.join("node_modules")).unwrap();

    let page = read(name).replace("/home/me", home.to_str().unwrap());
    for Block { file, text, .. } in blocks(&page) {
        match file {
            Some(file) if file.starts_with("examples/") => assert_eq!(read(file).trim_end(), text),
            Some(file) => fs::write(home.join(file), text).unwrap(),
            None => {}
        }
    }

    let steps = steps(&page);
    let script = steps.iter().map(|step| format!("{}\nprintf '\\0'\n", step.command));
    let mut shell = desk.command("sh");
    shell.args(["-c", &format!("exec 2>&1\n{}", script.collect::<String>())]);
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    if name == MCP {
        // The page starts `fuelcell mcp` with a bare environment, in which it records under `HOME`.
        symlink(env!("CARGO_TARGET_TMPDIR"), home.join(".cache")).unwrap();
        shell.env("HOME", home).env("npm_config_update_notifier", "false");
    }
    let transcript = Output::of(shell.spawn().unwrap()).stdout;
    for (Step { command, shown }, printed) in steps.iter().zip(transcript.split('\0')) {
        let is_same = shown.len() == printed.lines().count()
            && shown.iter().zip(printed.lines()).all(|(shown, line)| fits(shown, line.trim_end()));
        assert!(is_same, "{name}: $ {command}\nshown:\n{}\nprinted:\n{printed}", shown.join("\n"));
    }
    assert_eq!(transcript.matches('\0').count(), steps.len(), "{name}: the shell stopped early");
    steps.len()
}

fn fits(pattern: &str, line: &str) -> bool {
    let Some((head, tail)) = pattern.split_once("[..]") else { return pattern == line };
    let Some(rest) = line.strip_prefix(head) else { return false };
    (0..=rest.len()).any(|skipped| rest.get(skipped..).is_some_and(|rest| fits(tail, rest)))
}
