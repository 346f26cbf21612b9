//! Recognises a shell command that was sent as a script.

use oxc::syntax::keyword::is_reserved_keyword;

pub(crate) const SHELL_HELP: &str = "scripts are JavaScript, not shell commands; to run a command \
    or read a file, call a tool that does, as in `await tools.name(args)`";

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "apt", "awk", "aws", "bash", "brew", "cargo", "cat", "cd", "chmod", "cp", "curl", "date", "df",
    "diff", "docker", "du", "echo", "env", "find", "gh", "git", "go", "grep", "head", "jq",
    "kubectl", "ls", "make", "mkdir", "mv", "node", "npm", "npx", "pip", "pnpm", "printf", "ps",
    "psql", "pwd", "pytest", "python", "python3", "rg", "rm", "sed", "set", "sh", "sort", "ssh",
    "sudo", "tail", "tar", "touch", "tree", "uname", "uv", "wc", "wget", "which", "whoami", "yarn",
];

/// Whether a text that is not a valid script starts as a shell command does.
pub(crate) fn is_shell(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    let line = lines.next().unwrap_or_default();
    let mut words = line.strip_prefix("$ ").unwrap_or(line).split_whitespace();
    let (command, mut arguments) = (words.next().unwrap_or_default(), words.peekable());
    if arguments.peek().is_some_and(|it| it.starts_with(['=', '(', '?', ':']) || it.ends_with('='))
    {
        return false;
    }
    let is_option =
        |word: &str| word.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_alphabetic));
    COMMANDS.contains(&command.trim_end_matches(';'))
        || command.starts_with("./")
        || !line.contains(['(', '{', ';', '/', '`'])
            && !is_reserved_keyword(command)
            && arguments.any(is_option)
}
