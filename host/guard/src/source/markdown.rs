//! Finds the code in a Markdown answer.

use std::ops::Range;

use super::{
    Edits, Kind, Lexer, Source,
    fence::{Fence, Likelihood, lines},
};
use crate::{Issue, Refusal, RefusalKind};

/// The edits that leave only the fenced code. There are none if the text is not Markdown.
pub(super) fn unfence(source: &Source) -> Result<Edits, Refusal> {
    let text = source.text();
    let mut marks = memchr::memchr2_iter(b'`', b'~', text.as_bytes());
    if !marks.any(|at| text[at..].starts_with("```") || text[at..].starts_with("~~~")) {
        return Ok(Edits::default());
    }
    let fences = Fence::all(text);
    // A fence after an operator, as in ``const s = ```…``` ``, is a mistaken string and holds no
    // script.
    let is_operand = |fence: &Fence| {
        !fence.is_first_on_line && text[..fence.start].trim_end().ends_with(['=', '(', '[', ','])
    };
    let first = outside_code(text, 0, &fences).next();
    if fences.is_empty()
        || (first.is_none_or(|i| is_operand(&fences[i])) && !opens_with_prose(text))
    {
        return Ok(Edits::default());
    }

    // A model whose prompt opened the block writes only the closing fence.
    if let [only] = &fences[..]
        && text[only.end()..].trim().is_empty()
    {
        return Ok(keep_only(0..only.code_end(), "", text));
    }

    let refuse = |fence: &Fence, code, message: &str, help| {
        let position = source.position(fence.start..fence.end());
        Issue::error(code, message).help(help).at(position).refuse(RefusalKind::Syntax)
    };
    let (mut best, mut found, mut tied, mut blocks) = (Likelihood::Foreign, None, None, 0);
    let mut rest = &fences[..];
    while let [opening, after @ ..] = rest {
        rest = after;
        if !opening.opens(after.first()) {
            continue;
        }
        let (likelihood, start) = opening.likelihood();
        let closes = |index: &usize| after[*index].closes(opening);
        // Only a block that may be the script is read as code, so the text is read a few times at most.
        let in_code = (likelihood > best).then(|| outside_code(text, start, after).find(closes));
        let closing = in_code.flatten().or_else(|| {
            (0..after.len()).filter(closes).find(|&index| {
                let fence = &after[index];
                !opening.is_last_on_line || fence.is_first_on_line || fence.info.trim().is_empty()
            })
        });
        rest = closing.map_or(&[], |index| &after[index + 1..]);
        let code = start..closing.map_or(text.len(), |index| after[index].code_end());
        if closing.is_none() && text[code.clone()].trim().is_empty() {
            continue;
        }
        blocks += 1;
        if likelihood > best {
            (best, found, tied) = (likelihood, Some((opening, code)), None);
        } else if likelihood == best {
            tied = tied.or(Some(opening));
        }
    }
    match (found.filter(|_| best > Likelihood::UnknownLabel || blocks == 1), tied) {
        (Some((opening, code)), None) => Ok(keep_only(code, opening.code_margin(), text)),
        (Some(_), Some(tied)) => {
            let message = "there are several code fences, so it is ambiguous which one to run";
            Err(refuse(tied, "AMBIGUOUS_FENCES", message, "send one block of code"))
        }
        (None, _) => {
            let message = "no fenced block holds JavaScript or TypeScript";
            let help = "scripts are JavaScript, in a ```js block; to run a command, call a tool \
                that does, as in `await tools.name(args)`";
            Err(refuse(&fences[0], "NO_CODE_FENCE", message, help))
        }
    }
}

/// Whether a text starts as a sentence does and no script can: `Reads src`, or `Sure, it's`. In
/// such a text, quotes and slashes open no strings or comments.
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

/// The edits that remove all but `code`. As in CommonMark, the fence's margin is removed from each
/// line, also inside templates.
fn keep_only(code: Range<usize>, margin: &str, text: &str) -> Edits {
    let mut edits = Edits::default();
    edits.replace(0..code.start, &[]);
    for line in lines(&text[..code.end], code.start) {
        let width = margin_width(&text[line.clone()], margin);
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
            match fences[index].is_first_on_line {
                true => token.kind == Kind::Unclosed || at <= token_start || token.end < at + 3,
                // Within a line, backticks are most often in a string, so there must be no doubt.
                false => at == token_start && !token.is_uncertain,
            }
        })
    })
}

/// How much of `margin` a line starts with. Its spaces are optional.
fn margin_width(line: &str, margin: &str) -> usize {
    let mut rest = line;
    for mark in margin.bytes().take(line.len()) {
        let stripped = match mark {
            b'>' => rest.trim_start_matches(' ').strip_prefix('>'),
            _ => rest.strip_prefix([' ', '\t']),
        };
        match stripped {
            Some(after) => rest = after,
            None if mark == b'>' => break,
            None => {}
        }
    }
    line.len() - rest.len()
}
