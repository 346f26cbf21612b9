//! Finds the code in a Markdown answer.

use std::ops::Range;

use super::{Edits, Kind, Lexer, Source};
use crate::{Issue, Refusal, RefusalKind};

const CODE_LANGUAGES: [&str; 14] = [
    "",
    "agentscript",
    "cjs",
    "ecmascript",
    "es6",
    "javascript",
    "js",
    "jsx",
    "mjs",
    "node",
    "nodejs",
    "ts",
    "tsx",
    "typescript",
];

/// A line that opens or closes a fenced block.
struct Fence<'t> {
    /// The whole line, with its line break.
    line: Range<usize>,
    indent: usize,
    marker: &'t str,
    info: &'t str,
}

/// The edits that leave only the fenced code. There are none if the text is not Markdown.
pub(super) fn unfence(source: &Source) -> Result<Edits, Refusal> {
    let text = source.text();
    if !text.contains("```") && !text.contains("~~~") {
        return Ok(Edits::default());
    }
    let fences: Vec<Fence> = lines(text, 0).filter_map(|line| Fence::on(line, text)).collect();
    if outside_code(text, 0, &fences).next().is_none() {
        return Ok(Edits::default());
    }

    // A reply whose prompt opened the block only closes it.
    if let [only] = &fences[..]
        && only.info.is_empty()
        && text[only.line.end..].trim().is_empty()
    {
        return Ok(keep_only(0..only.line.start, 0, text));
    }

    let refuse = |fence: &Fence, code, message: &str, help| {
        let position = source.position(fence.start()..fence.start() + fence.marker.len());
        Issue::error(code, message).help(help).at(position).refuse(RefusalKind::Syntax)
    };
    let mut found = None;
    let mut rest = &fences[..];
    while let [opening, after @ ..] = rest {
        let closes = |index: &usize| after[*index].closes(opening);
        let mut closing = (0..after.len()).find(closes);
        if opening.holds_code() {
            closing = outside_code(text, opening.line.end, after).find(closes).or(closing);
            let code = opening.line.end..closing.map_or(text.len(), |i| after[i].line.start);
            let is_stray = closing.is_none() && text[code.clone()].trim().is_empty();
            if !is_stray && found.replace((opening, code, closing.is_some())).is_some() {
                let message = "there are several code fences, so it is ambiguous which one to run";
                return Err(refuse(opening, "AMBIGUOUS_FENCES", message, "send one block of code"));
            }
        }
        rest = closing.map_or(&[], |index| &after[index + 1..]);
    }
    let Some((opening, mut code, is_closed)) = found else {
        let message = "no fenced block holds JavaScript or TypeScript";
        return Err(refuse(
            &fences[0],
            "NO_CODE_FENCE",
            message,
            "send the script in a ```js block",
        ));
    };
    if !is_closed && let Some(kept) = text[code.clone()].trim_end().strip_suffix(opening.marker) {
        code.end = code.start + kept.len();
    }
    Ok(keep_only(code, opening.indent, text))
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
        let at = fences[index].start() - start;
        while tokens.next_if(|token| token.end <= at).is_some() {}
        !tokens.peek().is_some_and(|token| {
            token.kind != Kind::Unclosed && token.end - token.text.len() < at && at + 3 <= token.end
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

impl<'t> Fence<'t> {
    fn on(line: Range<usize>, text: &'t str) -> Option<Self> {
        let indent = indentation(&text[line.clone()]);
        let content = &text[line.start + indent..line.end];
        let symbol = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = content.trim_start_matches(symbol);
        let marker = &content[..content.len() - info.len()];
        let is_fence = marker.len() >= 3 && !info.contains('`');
        is_fence.then(|| Self { line, indent, marker, info: info.trim() })
    }

    fn start(&self) -> usize {
        self.line.start + self.indent
    }

    fn closes(&self, opening: &Self) -> bool {
        self.marker.starts_with(opening.marker) && self.info.is_empty()
    }

    fn holds_code(&self) -> bool {
        let mut words = self.info.split(|c: char| !c.is_alphanumeric());
        let language = words.find(|word| !word.is_empty()).unwrap_or_default();
        CODE_LANGUAGES.iter().any(|known| known.eq_ignore_ascii_case(language))
    }
}
