//! Finds the code in a Markdown answer.

use std::ops::Range;

use super::{Edits, Kind, Lexer, Source};
use crate::{Issue, Refusal, RefusalKind};

#[rustfmt::skip]
const SCRIPT_LABELS: &[&str] = &[
    "agentscript", "cjs", "ecmascript", "es6", "javascript", "js", "jsx", "mjs", "node", "nodejs",
    "ts", "tsx", "typescript",
];

/// A block with one of these labels is no script, even if it is the only one.
#[rustfmt::skip]
const FOREIGN_LABELS: &[&str] = &[
    "bash", "c", "console", "cpp", "csharp", "css", "csv", "diff", "go", "html", "java", "json",
    "markdown", "md", "output", "php", "powershell", "py", "python", "python3", "ruby", "rust", "sh",
    "shell", "sql", "toml", "xml", "yaml", "yml", "zsh",
];

/// A run of backticks or tildes that may open or close a block.
struct Fence<'t> {
    start: usize,
    marker: &'t str,
    /// The width of the space before it, if it is the first thing on its line.
    indent: Option<usize>,
    /// The rest of its line, line break included, or as far as the next fence on it.
    info: &'t str,
    is_last_on_line: bool,
}

/// How surely a block is the script.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Foreign,
    /// It counts only if there is no other block.
    UnknownLabel,
    Unlabelled,
    LabelledOnOneLine,
    Labelled,
}

/// The edits that leave only the fenced code. There are none if the text is not Markdown.
pub(super) fn unfence(source: &Source) -> Result<Edits, Refusal> {
    let text = source.text();
    let mut marks = memchr::memchr2_iter(b'`', b'~', text.as_bytes());
    if !marks.any(|at| text[at..].starts_with("```") || text[at..].starts_with("~~~")) {
        return Ok(Edits::default());
    }
    let fences = Fence::all(text);
    // As in ``const s = ```…``` ``, which is a mistaken string and holds no script.
    let is_operand = |fence: &Fence| {
        fence.indent.is_none() && text[..fence.start].trim_end().ends_with(['=', '(', '[', ','])
    };
    let first = outside_code(text, 0, &fences).next();
    if fences.is_empty()
        || (first.is_none_or(|i| is_operand(&fences[i])) && !opens_with_prose(text))
    {
        return Ok(Edits::default());
    }

    // A reply whose prompt opened the block only closes it.
    if let [only] = &fences[..]
        && text[only.end()..].trim().is_empty()
    {
        return Ok(keep_only(0..only.code_end(), 0, text));
    }

    let refuse = |fence: &Fence, code, message: &str, help| {
        let position = source.position(fence.start..fence.end());
        Issue::error(code, message).help(help).at(position).refuse(RefusalKind::Syntax)
    };
    let (mut best, mut found, mut rival, mut blocks) = (Claim::Foreign, None, None, 0);
    let mut rest = &fences[..];
    while let [opening, after @ ..] = rest {
        rest = after;
        if !opening.opens(after.first()) {
            continue;
        }
        let (claim, start) = opening.claim();
        let closes = |index: &usize| after[*index].closes(opening);
        // Only a block that may be the script is read as code, so the text is read a few times at most.
        let in_code = (claim > best).then(|| outside_code(text, start, after).find(closes));
        let closing = in_code.flatten().or_else(|| {
            (0..after.len()).filter(closes).find(|&index| {
                let fence = &after[index];
                !opening.is_last_on_line || fence.indent.is_some() || fence.info.trim().is_empty()
            })
        });
        rest = closing.map_or(&[], |index| &after[index + 1..]);
        let code = start..closing.map_or(text.len(), |index| after[index].code_end());
        if closing.is_none() && text[code.clone()].trim().is_empty() {
            continue;
        }
        blocks += 1;
        if claim > best {
            (best, found, rival) = (claim, Some((opening, code)), None);
        } else if claim == best {
            rival = rival.or(Some(opening));
        }
    }
    match (found.filter(|_| best > Claim::UnknownLabel || blocks == 1), rival) {
        (Some((opening, code)), None) => Ok(keep_only(code, opening.indent.unwrap_or(0), text)),
        (Some(_), Some(rival)) => {
            let message = "there are several code fences, so it is ambiguous which one to run";
            Err(refuse(rival, "AMBIGUOUS_FENCES", message, "send one block of code"))
        }
        (None, _) => {
            let message = "no fenced block holds JavaScript or TypeScript";
            Err(refuse(&fences[0], "NO_CODE_FENCE", message, "send the script in a ```js block"))
        }
    }
}

/// Whether a text starts as a sentence does and no script can: `Reads src`, or `Sure, it's`. What
/// look like strings and comments after that are not.
fn opens_with_prose(text: &str) -> bool {
    let is_operator = |word: &[u8]| matches!(word, b"as" | b"in" | b"instanceof" | b"satisfies");
    text.trim_start().starts_with(char::is_uppercase)
        && Lexer::new(text)
            .take_while(|it| {
                matches!(it.text, b"," | b"." | b"!" | [b'\'', ..])
                    || (it.kind == Kind::Word && !is_operator(it.text))
            })
            .enumerate()
            .take_while(|(index, it)| *index == 0 || !it.on_new_line)
            .any(|(_, it)| it.follows_operand() && it.kind != Kind::Punctuation)
}

/// As in CommonMark, the fence's indentation is no part of the code, nor of its templates.
fn keep_only(code: Range<usize>, indent: usize, text: &str) -> Edits {
    let mut edits = Edits::default();
    edits.replace(0..code.start, &[]);
    for line in lines(&text[..code.end], code.start) {
        let width = indentation(&text[line.clone()]).min(indent);
        if width > 0 {
            edits.replace(line.start..line.start + width, &[]);
        }
    }
    edits.replace(code.end..text.len(), &[]);
    edits
}

/// The indexes of the fences that are in no string or comment, reading `text` as code from `start`.
fn outside_code<'a>(
    text: &'a str,
    start: usize,
    fences: &'a [Fence],
) -> impl Iterator<Item = usize> + 'a {
    let mut tokens = Lexer::new(&text[start..]).peekable();
    (0..fences.len()).filter(move |&index| {
        let at = fences[index].start - start;
        while tokens.next_if(|token| token.end <= at).is_some() {}
        tokens.peek().is_none_or(|token| {
            let token_start = token.range().start;
            match fences[index].indent {
                Some(_) => token.kind == Kind::Unclosed || at <= token_start || token.end < at + 3,
                // Within a line, backticks are most often in a string, so there must be no doubt.
                None => at == token_start && !token.blind,
            }
        })
    })
}

fn lines(text: &str, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    text[start..].split_inclusive('\n').map(move |line| {
        start += line.len();
        start - line.len()..start
    })
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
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

impl<'t> Fence<'t> {
    fn all(text: &'t str) -> Vec<Self> {
        let mut fences = Vec::new();
        for line in lines(text, 0) {
            let indent = indentation(&text[line.clone()]);
            let content = line.start + indent;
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
                    indent: (start == content).then_some(indent),
                    info: &text[end..next.unwrap_or(line.end)],
                    is_last_on_line: next.is_none(),
                });
            }
        }
        fences
    }

    fn end(&self) -> usize {
        self.start + self.marker.len()
    }

    /// Where the code ends, if this closes it.
    fn code_end(&self) -> usize {
        self.start - self.indent.unwrap_or(0)
    }

    /// The first word after it, and the text after that.
    fn label(&self) -> (&'t str, &'t str) {
        let info = self.info.trim_start_matches([' ', '\t', '{', '.']);
        info.split_at(info.find(|c: char| !c.is_alphanumeric()).unwrap_or(info.len()))
    }

    fn is_labelled(&self, labels: &[&str]) -> bool {
        let (label, _) = self.label();
        labels.iter().any(|known| known.eq_ignore_ascii_case(label))
    }

    /// Whether a label is all that follows it on its line.
    fn has_only_label(&self) -> bool {
        let (label, rest) = self.label();
        !label.is_empty() && rest.trim().is_empty()
    }

    /// A fence within a sentence may only be mentioned there.
    fn opens(&self, next: Option<&Self>) -> bool {
        let may_open =
            !self.is_last_on_line || self.has_only_label() || self.info.trim().is_empty();
        self.indent.is_some() || (may_open && next.is_none_or(|next| next.closes(self)))
    }

    fn closes(&self, opening: &Self) -> bool {
        let opens_another = self.is_labelled(SCRIPT_LABELS) || self.is_labelled(FOREIGN_LABELS);
        self.marker.starts_with(opening.marker) && (self.info.starts_with(' ') || !opens_another)
    }

    /// The claim of the block that this opens, and where its code starts.
    fn claim(&self) -> (Claim, usize) {
        let (line_end, (_, rest)) = (self.end() + self.info.len(), self.label());
        let is_script = self.is_labelled(SCRIPT_LABELS);
        match self.is_last_on_line {
            _ if self.is_labelled(FOREIGN_LABELS) => (Claim::Foreign, line_end),
            false if is_script => (Claim::LabelledOnOneLine, line_end - rest.len()),
            true if is_script && is_metadata(rest) => (Claim::Labelled, line_end),
            true if is_script => (Claim::Labelled, line_end - rest.len()),
            true if self.info.trim().is_empty() => (Claim::Unlabelled, line_end),
            true if is_metadata(self.info) => (Claim::UnknownLabel, line_end),
            _ => (Claim::UnknownLabel, self.end()),
        }
    }
}
