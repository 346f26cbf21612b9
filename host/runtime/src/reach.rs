//! Which namespaces a script may call, as far as its text tells without a parse.

use std::collections::BTreeSet;

use fuelcell_guard::Spelling;

/// The namespaces that a run may call, so that a front need wait for no others' tools.
///
/// It errs towards too many: a script that computes a name, or passes `tools` or `callTool` on,
/// reaches every namespace.
///
/// ```
/// let sandbox = fuelcell::Sandbox::builder().build()?;
/// let reach = sandbox.run("await tools.my_files.read({ path: 'a' })").reach();
/// assert!(reach.includes("my-files") && !reach.includes("mail"));
/// # Ok::<(), fuelcell::BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reach(Option<BTreeSet<String>>);

/// What follows one `tools` or `callTool` in a text.
enum Use<'a> {
    Names(&'a str),
    Unknown,
    /// The word is part of a longer name, or of a sentence in a comment.
    None,
}

impl Reach {
    pub(crate) fn of<'a>(sources: impl IntoIterator<Item = &'a str>) -> Self {
        let uses = sources.into_iter().flat_map(|source| {
            let after = move |word| {
                let found = source.match_indices(word);
                let whole = found.filter(|(at, _)| !source[..*at].ends_with(is_name_part));
                whole.map(|(at, word): (_, &str)| &source[at + word.len()..])
            };
            after("tools").map(member).chain(after("callTool").map(argument))
        });
        let keys = uses.filter_map(|it| match it {
            Use::Names(name) => Some(Some(name.into())),
            Use::Unknown => Some(None),
            Use::None => None,
        });
        Self(keys.collect())
    }

    /// Whether the run may call a tool whose name starts with `namespace:`.
    pub fn includes(&self, namespace: &str) -> bool {
        let tool = [format!("{namespace}:")];
        let spells = |key: &String| Spelling(&tool).find(None, key).namespace.is_some();
        self.0.as_ref().is_none_or(|keys| keys.iter().any(spells))
    }
}

fn member(rest: &str) -> Use<'_> {
    let next = rest.trim_start();
    let next = next.strip_prefix('?').unwrap_or(next);
    match next.strip_prefix('.').map(str::trim_start) {
        Some(key) if key.starts_with(is_name_part) => {
            Use::Names(key.split(|c| !is_name_part(c)).next().unwrap_or(key))
        }
        key => key.unwrap_or(next).strip_prefix('[').map_or_else(|| other(rest), literal),
    }
}

fn argument(rest: &str) -> Use<'_> {
    rest.trim_start().strip_prefix('(').map_or_else(|| other(rest), literal)
}

/// Classifies a use with no `.`, `[` or `(` after it. If a word other than an operator follows on
/// the same line, the text is prose and not code.
fn other(rest: &str) -> Use<'_> {
    let next = rest.trim_start_matches(' ');
    let is_operator = ["as ", "satisfies "].iter().any(|word| next.starts_with(word));
    if next.starts_with(is_name_part) && !is_operator { Use::None } else { Use::Unknown }
}

/// The namespace at the start of a string literal, if the literal spells all of it as plain text.
fn literal(rest: &str) -> Use<'_> {
    let text = rest.trim_start().strip_prefix(['\'', '"', '`']).unwrap_or_default();
    let Some(end) = text.find([':', '\'', '"', '`', '\\', '{']) else { return Use::Unknown };
    let is_whole = text[end..].starts_with(':')
        || text[end..].starts_with(['\'', '"', '`'])
            && text[end + 1..].trim_start().starts_with([']', ')', ',']);
    if is_whole { Use::Names(&text[..end]) } else { Use::Unknown }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

#[test]
fn a_script_reaches_what_it_names_or_else_everything() {
    let reach = |script| {
        let reach = Reach::of([script]);
        ["a", "my-b"].map(|namespace| reach.includes(namespace))
    };
    for (script, expected) in [
        ("1 + 1", [false, false]),
        ("// Uses the tools of a.\nconst toolset = mytools", [false, false]),
        ("await callTool('a:x')", [true, false]),
        ("await callTool(`a:${name}`)", [true, false]),
        ("await tools\n  .a.x()", [true, false]),
        ("await tools?.my_b.x()", [false, true]),
        ("await tools['my-b'].x(); await tools?.[\"a:x\"]()", [true, true]),
        ("await callTool(name)", [true, true]),
        ("await callTool('my' + '-b:x')", [true, true]),
        ("await callTool(`${server}:x`)", [true, true]),
        ("await callTool<Row>('a:x')", [true, true]),
        ("names.map(callTool)", [true, true]),
        ("Object.keys(tools)", [true, true]),
        ("const { a } = tools\nawait a.x()", [true, true]),
        ("(tools as any).a.x()", [true, true]),
    ] {
        assert_eq!(reach(script), expected, "{script}");
    }
}
