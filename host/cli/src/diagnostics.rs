//! Shows errors and warnings as annotated source.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use fuelcell::RunError;
use fuelcell::guard::{Issue, Position, Severity};

use crate::input::Script;
use crate::terminal::escape_controls;

/// The most that is shown of the details of a tool's error. `--json` has them all.
const MAX_DATA_CHARS: usize = 1000;

/// The error as one line, for one that concerns no script.
pub fn as_usage_error(error: impl AsRef<RunError>) -> anyhow::Error {
    let error = error.as_ref();
    let help = error.help.as_ref().map(|help| format!(": {help}"));
    anyhow::anyhow!("{}{}", error.message, help.unwrap_or_default())
}

pub fn show_error(error: &RunError, script: &Script) {
    let with_flag = |help: &Option<String>| match (help, error.limit) {
        (Some(help), Some(limit)) => Some(format!("{help}, or raise --{}", limit.name.flag())),
        _ => help.clone(),
    };
    if !error.issues.is_empty() {
        let code = error.code.to_string();
        for issue in &error.issues {
            show_as(
                &Issue { help: with_flag(&issue.help), ..issue.clone() },
                if issue.severity == Severity::Error { &code } else { &issue.code },
                script,
            );
        }
        return;
    }
    let message = match error.name.as_str() {
        "Error" => error.message.clone(),
        name => format!("{name}: {}", error.message),
    };
    let data = error.data.as_ref().map(|data| format!(" {}", data.shortened(MAX_DATA_CHARS)));
    let message = message + &data.unwrap_or_default();
    let (help, position) = (with_flag(&error.help), error.position.clone());
    show_issue(
        &Issue { code: error.code.to_string(), severity: Severity::Error, message, help, position },
        script,
    );
}

pub fn show_issue(issue: &Issue, script: &Script) {
    show_as(issue, &issue.code, script);
}

fn show_as(issue: &Issue, code: &str, script: &Script) {
    let level = match issue.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let mut group = Group::with_title(
        level.primary_title(escape_controls(&issue.message)).id(escape_controls(code)),
    );
    if let Some(snippet) = issue.position.as_ref().and_then(|at| snippet(at, script)) {
        group = group.element(snippet);
    }
    if let Some(help) = &issue.help {
        group = group.element(Level::HELP.message(escape_controls(help)));
    }
    // `anstream` drops the colours unless this is a terminal that wants them.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}

fn snippet<'a>(
    at: &Position,
    script: &'a Script,
) -> Option<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let line = at.line_in(&script.text)?;
    let start = line
        .char_indices()
        .nth((at.column as usize).saturating_sub(1))
        .map_or(line.len(), |(i, _)| i);
    let end = line.ceil_char_boundary(start + at.span.len().max(1));
    let [start, end] = [start, end].map(|offset| escape_controls(&line[..offset]).len());
    let source = Snippet::source(escape_controls(line))
        .line_start(at.line as usize)
        .path(escape_controls(&script.name));
    Some(source.annotation(AnnotationKind::Primary.span(start..end)))
}
