//! The part of an entry that starts a child process.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Program;
use super::credentials::regex;
use super::keys::{Key, Keys};
use super::variables::Variables;

const SHELLS: &[&str] = &["ash", "bash", "dash", "fish", "ksh", "powershell", "pwsh", "sh", "zsh"];
/// Programs that give all their arguments to a shell on another system.
const REMOTE_SHELLS: &[&str] = &["ssh", "wsl"];
/// The flag before a shell's script.
static SCRIPT_FLAG: LazyLock<Regex> = LazyLock::new(|| regex("^-([a-z]*c[a-z]?|[Cc]ommand)$"));
static SHELL_VARIABLE: LazyLock<Regex> = LazyLock::new(|| regex(r"\$\{?([A-Za-z][[:word:]]*)"));

type Env = BTreeMap<String, Option<String>>;

pub(super) fn read(keys: &mut Keys, variables: &mut Variables) -> Result<Program, String> {
    let command = keys.first(&["command"]).filter(|key| !key.is_empty());
    let command = command.ok_or("it has neither `command` nor `url`")?;
    let line = command_line(command)?;
    let mut words: Vec<Key> = line.iter().map(|value| Key { value, ..command }).collect();
    words.extend(keys.first(&["args"]).map(Key::items).transpose()?.unwrap_or_default());

    let mut env = Env::new();
    let mut args = expand(&words, variables, &mut env)?;
    env.extend(variables.loaded.iter().map(|(name, value)| (name.clone(), Some(value.clone()))));
    for key in keys.all(&["env_vars"]).into_iter().flat_map(Key::one_or_more) {
        if key.value["source"] == "remote" {
            return Err(key.unsupported());
        }
        let name = Key { value: key.value.get("name").unwrap_or(key.value), ..key }.scalar()?;
        env.extend(variables.get(&name).map(|value| (name, Some(value))));
    }
    for key in keys.all(&["env"]) {
        for (name, value) in key.object()? {
            let value = (!value.is_null()).then(|| variables.named(Key { value, ..key }, name));
            env.insert(name.clone(), value.transpose()?);
        }
    }
    // The child inherits these, and they may hold a password.
    for name in ["all_proxy", "http_proxy", "https_proxy"] {
        let proxies = [name.into(), name.to_uppercase()].into_iter().flat_map(env::var::<String>);
        proxies.for_each(|proxy| variables.settings.add("", &proxy));
    }

    let cwd = keys.first(&["cwd", "workingDirectory"]).filter(|key| !key.is_empty());
    let cwd = cwd.map(|key| variables.text(key)).transpose()?;
    let project = variables.document.project.clone();
    let cwd = cwd.map(|cwd| project.clone().unwrap_or_default().join(cwd)).or(project);
    Ok(Program { command: args.remove(0), args, env, cwd, ancestry: String::new() })
}

/// Splits a command into words, since Cursor's files may have `npx -y server` as one. A path with
/// spaces stays one word.
fn command_line(command: Key) -> Result<Vec<Value>, String> {
    let line = command.scalar()?;
    let is_path = |word: &str| word.contains(['/', '\\', '$']) && !word.starts_with(['"', '\'']);
    if line.split_once(' ').is_none_or(|(first, _)| is_path(first)) {
        return Ok(vec![line.into()]);
    }
    // A backslash is part of a Windows path, and no escape.
    let words = shlex::split(&if cfg!(windows) { line.replace('\\', "/") } else { line });
    let words = words.filter(|it| !it.is_empty()).ok_or(command.problem("is no command line"))?;
    Ok(words.into_iter().map(Value::from).collect())
}

/// Expands the command's words. A shell expands `$NAME` in its script itself, so `env` gets the
/// variables that a script names.
fn expand(words: &[Key], variables: &mut Variables, env: &mut Env) -> Result<Vec<String>, String> {
    let is_in = |programs: &[&str], word: &str| {
        Path::new(word).file_stem().is_some_and(|stem| programs.iter().any(|it| stem == *it))
    };
    let (mut expanded, mut has_shell) = (Vec::<String>::new(), false);
    for &word in words {
        let (before, written) = (expanded.last().map_or("", |it| it), word.scalar()?);
        let is_script = has_shell && SCRIPT_FLAG.is_match(before);
        let is_remote = expanded.first().is_some_and(|command| is_in(REMOTE_SHELLS, command));
        // A value is named by the flag before it, as in `--token abc`.
        let is_flag =
            before.starts_with('-') && !before.contains('=') && !written.starts_with("--");
        let text = match is_script || is_remote && !is_flag {
            true => variables.script(word)?,
            false => variables.named(word, if is_flag { before } else { "" })?,
        };
        if is_script && !variables.document.is_toml {
            let names = SHELL_VARIABLE.captures_iter(&written).map(|it| it.extract::<1>().1[0]);
            env.extend(names.filter_map(|name| Some((name.into(), Some(variables.get(name)?)))));
        }
        has_shell |= is_in(SHELLS, &text);
        expanded.push(text);
    }
    Ok(expanded)
}
