//! The runs of backticks or tildes in a text, and what each says about its block.

use std::ops::Range;

#[rustfmt::skip]
const SCRIPT_LABELS: &[&str] = &[
    "agentscript", "cjs", "ecmascript", "es6", "javascript", "js", "jsx", "mjs", "node", "nodejs",
    "ts", "tsx", "typescript",
];

/// The labels of other languages. A block with one of these is not a script, even if it is the only
/// block.
#[rustfmt::skip]
const FOREIGN_LABELS: &[&str] = &[
    "bash", "c", "console", "cpp", "csharp", "css", "csv", "diff", "go", "html", "java", "json",
    "markdown", "md", "output", "php", "powershell", "py", "python", "python3", "ruby", "rust", "sh",
    "shell", "sql", "toml", "xml", "yaml", "yml", "zsh",
];

/// A run of backticks or tildes that may open or close a block.
pub(super) struct Fence<'t> {
    pub start: usize,
    marker: &'t str,
    /// The spaces and blockquote marks that start its line.
    margin: &'t str,
    pub is_first_on_line: bool,
    /// The rest of its line, line break included, or as far as the next fence on it.
    pub info: &'t str,
    pub is_last_on_line: bool,
}

/// How likely a block is to be the script, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likelihood {
    Foreign,
    /// A block with an unknown label counts only if there is no other block.
    UnknownLabel,
    Unlabelled,
    LabelledOnOneLine,
    Labelled,
}

impl<'t> Fence<'t> {
    pub fn all(text: &'t str) -> Vec<Self> {
        let mut fences = Vec::new();
        for line in lines(text, 0) {
            let content = line.end - text[line.clone()].trim_start_matches([' ', '\t', '>']).len();
            let find = |from: usize| text[from..line.end].find("```").map(|at| from + at);
            let mut next =
                if text[content..].starts_with("~~~") { Some(content) } else { find(content) };
            while let Some(start) = next {
                let symbol = char::from(text.as_bytes()[start]);
                let end = line.end - text[start..line.end].trim_start_matches(symbol).len();
                next = find(end);
                fences.push(Self {
                    start,
                    marker: &text[start..end],
                    margin: &text[line.start..content],
                    is_first_on_line: start == content,
                    info: &text[end..next.unwrap_or(line.end)],
                    is_last_on_line: next.is_none(),
                });
            }
        }
        fences
    }

    pub fn end(&self) -> usize {
        self.start + self.marker.len()
    }

    /// Where the block's code ends, if this fence closes it.
    pub fn code_end(&self) -> usize {
        self.start - if self.is_first_on_line { self.margin.len() } else { 0 }
    }

    /// The margin of the block's code, if this fence opens it.
    pub fn code_margin(&self) -> &'t str {
        if self.is_first_on_line || self.is_quoted() { self.margin } else { "" }
    }

    fn is_quoted(&self) -> bool {
        self.margin.contains('>')
    }

    /// The first word after the fence, and the text after that word.
    fn label(&self) -> (&'t str, &'t str) {
        let info = self.info.trim_start_matches([' ', '\t', '{', '.']);
        info.split_at(info.find(|c: char| !c.is_alphanumeric()).unwrap_or(info.len()))
    }

    fn is_labelled(&self, labels: &[&str]) -> bool {
        let (label, _) = self.label();
        labels.iter().any(|known| known.eq_ignore_ascii_case(label))
    }

    /// Whether a label is all that follows the fence on its line.
    fn has_only_label(&self) -> bool {
        let (label, rest) = self.label();
        !label.is_empty() && rest.trim().is_empty()
    }

    /// Whether the fence opens a block. One within a sentence may only be a mention of backticks.
    pub fn opens(&self, next: Option<&Self>) -> bool {
        let may_open =
            !self.is_last_on_line || self.has_only_label() || self.info.trim().is_empty();
        self.is_first_on_line || (may_open && next.is_none_or(|next| next.closes(self)))
    }

    pub fn closes(&self, opening: &Self) -> bool {
        let opens_another = self.is_labelled(SCRIPT_LABELS) || self.is_labelled(FOREIGN_LABELS);
        self.marker.starts_with(opening.marker)
            && (opening.is_quoted() || !self.is_quoted())
            && (self.info.starts_with(' ') || !opens_another)
    }

    /// How likely the block that this fence opens is to be the script, and where its code starts.
    pub fn likelihood(&self) -> (Likelihood, usize) {
        let (line_end, (_, rest)) = (self.end() + self.info.len(), self.label());
        let is_script = self.is_labelled(SCRIPT_LABELS);
        match self.is_last_on_line {
            _ if self.is_labelled(FOREIGN_LABELS) => (Likelihood::Foreign, line_end),
            false if is_script => (Likelihood::LabelledOnOneLine, line_end - rest.len()),
            true if is_script && is_metadata(rest) => (Likelihood::Labelled, line_end),
            true if is_script => (Likelihood::Labelled, line_end - rest.len()),
            true if self.info.trim().is_empty() => (Likelihood::Unlabelled, line_end),
            true if is_metadata(self.info) => (Likelihood::UnknownLabel, line_end),
            _ => (Likelihood::UnknownLabel, self.end()),
        }
    }
}

pub(super) fn lines(text: &str, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    text[start..].split_inclusive('\n').map(move |line| {
        start += line.len();
        start - line.len()..start
    })
}

/// Whether the text after a label is about the block, like `title="a.js"` or `{1,3}`, and not code.
fn is_metadata(text: &str) -> bool {
    let is_attribute = |word: &str| {
        word.split_once('=').is_some_and(|(key, _)| key.ends_with(char::is_alphanumeric))
    };
    let mut words = text.split_whitespace();
    let Some(first) = words.next() else { return true };
    !text.contains([';', '(', '`'])
        && !matches!(first, "const" | "let" | "return" | "var")
        && (first.starts_with('{')
            || words.next().is_none()
            || text.split_whitespace().any(is_attribute))
}
