//! Describes what the script's author wrote at the place where the engine failed.

use oxc::{
    ast::{
        AstKind,
        ast::{Expression, StaticMemberExpression},
    },
    span::{GetSpan, Span},
};

use crate::{
    Position, STANDARD_GLOBALS,
    source::{Shapes, Source},
    syntax::{self, Script},
};

/// A place in the text as sent, with what helps to explain a failure there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The place.
    pub position: Position,
    /// The text of what is being called or constructed there, such as `rows.filter`.
    pub callee: Option<String>,
    /// The text of a value used there that is evidently a promise, and was not awaited.
    pub unawaited: Option<String>,
    /// The names that are read there from a standard global, as in `crypto.subtle.digest`.
    pub global_path: Option<String>,
}

/// Finds a place in a script that no transformer has changed.
pub(crate) fn in_plain_script(source: &Source, line: u32, column: u32) -> Option<Location> {
    let offset = offset_of(source.text(), line, column)?;
    let described = syntax::read(source, Shapes::Plain, |script| {
        Ok(describe(script, (offset + syntax::OPENING.len()) as u32))
    });
    // With the validator off, the failure may be that the script does not parse.
    let position = source.position(offset..offset);
    let bare = Location { position, callee: None, unawaited: None, global_path: None };
    Some(described.unwrap_or(bare))
}

/// The offset of a line and a column in `text`. Both count from 1, and the column counts bytes.
pub(crate) fn offset_of(text: &str, line: u32, column: u32) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
    let length = lines.next()?.trim_end_matches('\n').len();
    Some(start + (column.saturating_sub(1) as usize).min(length))
}

/// Describes what the script has at `offset`.
pub(crate) fn describe<'a>(script: &Script<'a>, offset: u32) -> Location {
    let nodes = script.semantic.nodes();
    let holds = |span: Span| span.start <= offset && offset < span.end;
    // Parents come before their children, so the last node that holds the offset is the innermost.
    let innermost = nodes.iter().filter(|node| holds(node.span())).last();
    let enclosing = innermost
        .into_iter()
        .flat_map(|node| std::iter::once(node.kind()).chain(nodes.ancestor_kinds(node.id())));

    let (mut span, mut callee, mut unawaited) = (Span::empty(offset), None, None);
    let access = enclosing.clone().find(|&kind| {
        matches!(kind, AstKind::StaticMemberExpression(_)) || callee_of(kind).is_some()
    });
    let global_path = access.into_iter().flat_map(chain).find_map(|link| match link {
        AstKind::StaticMemberExpression(member) => path_from_global(script, member),
        _ => None,
    });
    for kind in enclosing {
        if kind.span().start == offset && span.is_empty() {
            span = kind.span();
        }
        callee = callee.or(callee_of(kind).map(GetSpan::span));
        // In `a.b.c()` the promise may be any link of the chain, as each gives `undefined`.
        let used =
            chain(kind).filter_map(syntax::value_used_by).find(|value| script.is_promise(value));
        unawaited = unawaited.or(used.map(GetSpan::span));
        if kind.is_statement() || kind.is_function_like() {
            break;
        }
    }
    // At a call's own brackets, the name of what is called is the thing to point at.
    if let Some(called) = innermost.and_then(|node| callee_of(node.kind())) {
        span = match called {
            Expression::StaticMemberExpression(member) => member.property.span,
            other => other.span(),
        };
    }
    let text = |span: Span| span.source_text(script.text()).to_owned();
    Location {
        position: script.position(span),
        callee: callee.map(text),
        unawaited: unawaited.map(text),
        global_path,
    }
}

/// The links of a chain such as `a.b.c()`, from the whole of it to `a`.
fn chain<'a>(kind: AstKind<'a>) -> impl Iterator<Item = AstKind<'a>> {
    std::iter::successors(Some(kind), |&kind| {
        callee_of(kind).or_else(|| syntax::value_used_by(kind)).map(AstKind::from_expression)
    })
}

fn path_from_global<'a>(script: &Script<'a>, last: &StaticMemberExpression<'a>) -> Option<String> {
    let (mut names, mut object) = (vec![last.property.name.as_str()], &last.object);
    let global = loop {
        match (script.global_name(object), object) {
            (Some(global), _) => break global,
            (None, Expression::StaticMemberExpression(member)) => {
                names.push(member.property.name.as_str());
                object = &member.object;
            }
            (None, _) => return None,
        }
    };
    names.push(global);
    names.reverse();
    // A missing member of `tools` is left out here, because it has a help message of its own.
    (global != "tools" && STANDARD_GLOBALS.binary_search(&global).is_ok()).then(|| names.join("."))
}

fn callee_of<'a>(kind: AstKind<'a>) -> Option<&'a Expression<'a>> {
    match kind {
        AstKind::CallExpression(call) => Some(&call.callee),
        AstKind::NewExpression(new) => Some(&new.callee),
        AstKind::TaggedTemplateExpression(template) => Some(&template.tag),
        _ => None,
    }
}
