//! Recognises Python that was sent as a script.

pub(super) const PYTHON_HELP: &str = "scripts are JavaScript, not Python; write it again in \
    JavaScript, with no imports, and give the result with `return`";

/// Whether the first line of a text, or the line of its syntax error, is one that only Python has.
/// Other lines may be inside a string.
pub(super) fn is_python(text: &str, offset: usize) -> bool {
    let first = text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    first.into_iter().chain(text[start..].lines().next()).any(|line| is_statement(line.trim()))
}

fn is_statement(line: &str) -> bool {
    let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_names = rest.chars().all(|c| c.is_alphanumeric() || "_., ".contains(c));
    match keyword {
        "import" => is_names && !rest.is_empty() && !rest.contains(" from"),
        "from" => is_names && rest.contains(" import "),
        "async" | "class" | "def" | "elif" | "for" | "if" | "while" | "with" => rest.ends_with(':'),
        _ => line == "try:",
    }
}
