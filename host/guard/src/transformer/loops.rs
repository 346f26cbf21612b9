//! The edits that count every loop body entered.

use oxc::{
    ast::{AstKind, ast::Statement},
    span::GetSpan,
    syntax::identifier::is_identifier_part,
};

use super::range;
use crate::{source::Edits, syntax::Script};

pub(super) fn count(script: &Script, prefix: &str, edits: &mut Edits) {
    for node in script.semantic.nodes().iter() {
        let body = match node.kind() {
            AstKind::ForOfStatement(it) if !it.r#await => {
                let items = range(it.right.span());
                let follows_keyword = script.text()[..items.start].ends_with(is_identifier_part);
                let space = if follows_keyword { " " } else { "" };
                edits.insert(items.start, &[space, prefix, "forOf("]);
                edits.insert(items.end, &[")"]);
                continue;
            }
            AstKind::ForOfStatement(it) => &it.body,
            AstKind::ForInStatement(it) => &it.body,
            AstKind::ForStatement(it) => &it.body,
            AstKind::WhileStatement(it) => &it.body,
            AstKind::DoWhileStatement(it) => &it.body,
            _ => continue,
        };
        let span = range(body.span());
        if let Statement::BlockStatement(_) = body {
            edits.insert(span.start + 1, &[" ", prefix, "tick();"]);
        } else {
            edits.insert(span.start, &["{ ", prefix, "tick(); "]);
            edits.insert(span.end, &[" }"]);
        }
    }
}
