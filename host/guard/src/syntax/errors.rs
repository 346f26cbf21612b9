//! Turns oxc's diagnostics into issues.

use oxc::{
    diagnostics::OxcDiagnostic,
    span::{SourceType, Span},
};

use super::{
    Language, OPENING, Reader, SHELL_HELP, is_shell,
    python::{PYTHON_HELP, is_python},
};
use crate::{Issue, Refusal, RefusalKind, issue::MAX_ISSUES};

const AWAIT_HELP: &str = "mark the enclosing function `async`; for an array callback, write \
    `await Promise.all(items.map(async item => …))` or use a `for…of` loop";

/// The refusal for a text that does not parse as a function body.
pub(super) fn unparsable(
    reader: Reader,
    language: Language,
    errors: Vec<OxcDiagnostic>,
) -> Refusal {
    let text = reader.source.text();
    if is_shell(text) {
        let start = text.len() - text.trim_start().len();
        let issue = Issue::error("SYNTAX_ERROR", "this is a shell command").help(SHELL_HELP);
        return issue.at(reader.source.position(start..start)).refuse(RefusalKind::Syntax);
    }
    let offset = (first_offset(&errors).unwrap_or(0) as usize).saturating_sub(OPENING.len());
    // A missing semicolon is reported ahead of the space before a token.
    let offset = text.len() - text.get(offset..).unwrap_or_default().trim_start().len();
    if let Some(slash) = reader.nesting.guesses.disproved_at(offset) {
        return Issue::error(
            "SYNTAX_ERROR",
            "cannot tell whether this `/` divides or opens a regex",
        )
        .help("put the regex, or what is divided, in parentheses on one line")
        .at(reader.source.position(slash..slash + 1))
        .refuse(RefusalKind::Syntax);
    }
    // With a brace too many or too few, the parser blames the wrapper. Without the wrapper, as a
    // module, it finds the real place.
    let blames_wrapper = |error| span(error).end as usize > OPENING.len() + text.len();
    let module = SourceType::mjs().with_typescript(language == Language::TypeScript);
    if errors.iter().any(blames_wrapper)
        && let Err(errors) = reader.parse_as(reader.safe_text(), module)
    {
        return refusal(reader, errors, 0);
    }
    refusal(reader, errors, OPENING.len())
}

/// The refusal for these errors. `opening` is the length of what was parsed ahead of the script's
/// text.
pub(super) fn refusal(reader: Reader, mut errors: Vec<OxcDiagnostic>, opening: usize) -> Refusal {
    errors.sort_by_cached_key(|error| span(error).start);
    let offset = (first_offset(&errors).unwrap_or(0) as usize).saturating_sub(opening);
    let is_python = is_python(reader.source.text(), offset);
    let issues = errors.iter().take(MAX_ISSUES).map(|error| {
        let issue = Issue::error("SYNTAX_ERROR", error.message.as_ref());
        let is_about_await = error.message.contains("only allowed within async functions");
        let help = match &error.help {
            _ if is_python => Some(PYTHON_HELP),
            _ if is_about_await => Some(AWAIT_HELP),
            own => own.as_deref(),
        };
        Issue { help: help.map(str::to_owned), ..issue }
            .at(reader.position_after(opening, span(error)))
    });
    Refusal { kind: RefusalKind::Syntax, issues: issues.collect() }
}

/// How far a reading got before its first error.
pub(super) fn first_offset(errors: &[OxcDiagnostic]) -> Option<u32> {
    errors.iter().map(|error| span(error).start).min()
}

/// The place of an error. Of two labels, the later marks the mistake and the earlier what it
/// clashes with.
pub(super) fn span(error: &OxcDiagnostic) -> Span {
    let label = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
    label.map(|label| label.span()).unwrap_or_default()
}
