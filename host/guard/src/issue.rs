//! What the guard reports.

use std::{fmt, ops::Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most findings of one severity that are kept. A longer list helps nobody, and finding the
/// position of each costs a pass over the text.
pub(crate) const MAX_ISSUES: usize = 50;

/// One finding about a script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    /// A stable name for the kind of finding, such as `UNKNOWN_GLOBAL`.
    pub code: String,
    /// Whether it stops the script.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Where it is, unless it concerns the script as a whole.
    #[serde(flatten)]
    pub position: Option<Position>,
}

/// How much an [`Issue`] matters. The most severe sorts first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The script is refused.
    Error,
    /// The script runs, but is probably wrong.
    Warning,
    /// The script runs.
    Info,
}

/// A place in the text as sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters from 1. A byte-order mark does not count.
    pub column: u32,
    /// The bytes concerned.
    #[serde(skip)]
    pub span: Range<usize>,
}

/// Why a script may not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .issues[0])]
pub struct Refusal {
    /// The stage that refused it.
    pub kind: RefusalKind,
    /// The findings, errors first. Never empty.
    pub issues: Vec<Issue>,
}

/// The stage that refused a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// It cannot be read as a script.
    Syntax,
    /// It breaks a validator rule, or uses a reserved name.
    Validation,
    /// It matches a blocking text rule.
    RuleBlocked,
    /// It is too long or too deeply nested.
    SourceLimit,
}

/// A part of the guard was set up wrongly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// A text rule's pattern does not compile.
    #[error("text rule `{rule}` has a bad pattern: {reason}")]
    BadPattern {
        /// The rule's name.
        rule: String,
        /// What the regex compiler said.
        reason: String,
    },
    /// A text rule's replacement names a group that its pattern lacks.
    #[error(
        "text rule `{rule}` has no group `{group}`; write `${{1}}x` for a group before a letter, and `$$` for a dollar sign"
    )]
    UnknownGroup {
        /// The rule's name.
        rule: String,
        /// The name or number in the replacement.
        group: String,
    },
    /// The transformer's prefix cannot start an identifier.
    #[error(
        "the prefix {0:?} must be ASCII letters, digits, `_` or `$`, and not start with a digit"
    )]
    BadPrefix(String),
    /// The validator has no rule of this name.
    #[error("the validator has no rule named `{0}`")]
    UnknownRule(String),
}

impl Issue {
    pub(crate) fn error(code: &str, message: impl Into<String>) -> Self {
        let (code, message) = (code.to_owned(), message.into());
        Self { code, severity: Severity::Error, message, help: None, position: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    pub(crate) fn refuse(self, kind: RefusalKind) -> Refusal {
        Refusal { kind, issues: vec![self] }
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { line, column, .. }) = self.position {
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl Position {
    pub(crate) fn of(span: Range<usize>, text: &str) -> Self {
        let start = text.floor_char_boundary(span.start);
        let end = text.ceil_char_boundary(span.end).max(start);
        let before = text[..start].trim_start_matches('\u{feff}');
        let (line, start_of_line) =
            (1..).zip(lines(before)).last().expect("there is always a line");
        Self { line, column: start_of_line.chars().count() as u32 + 1, span: start..end }
    }

    /// The line of `script` that this place is on.
    pub fn line_in<'s>(&self, script: &'s str) -> Option<&'s str> {
        lines(script.trim_start_matches('\u{feff}')).nth(self.line.checked_sub(1)? as usize)
    }
}

/// The lines of a text. As in an editor, a line ends with a line feed, a carriage return, or both.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split("\r\n").flat_map(|part| part.split(['\n', '\r']))
}
