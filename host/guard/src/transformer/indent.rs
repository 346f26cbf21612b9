//! Indents a script under its wrapper, for people to read.

use oxc::{ast::AstKind, span::GetSpan};

use crate::{
    source::Edits,
    syntax::{OPENING, Script},
};

pub(super) fn add(script: &Script, end: usize, edits: &mut Edits) {
    // These nodes are not indented: spaces would change a template, a string or a directive, and an
    // export is replaced whole.
    let mut verbatim: Vec<_> = (script.semantic.nodes().iter())
        .filter(|node| {
            matches!(
                node.kind(),
                AstKind::TemplateLiteral(_)
                    | AstKind::StringLiteral(_)
                    | AstKind::Directive(_)
                    | AstKind::ExportNamedDeclaration(_)
            )
        })
        .map(GetSpan::span)
        .collect();
    verbatim.extend(script.program.body.iter().filter_map(super::entry::export_keywords));
    verbatim.sort_unstable_by_key(|span| span.start);

    let mut verbatim = verbatim.into_iter().peekable();
    let (mut start, mut verbatim_until) = (OPENING.len(), 0);
    for line in script.text()[start..end].split_inclusive('\n') {
        while let Some(span) = verbatim.next_if(|span| (span.start as usize) < start) {
            verbatim_until = verbatim_until.max(span.end as usize);
        }
        if start >= verbatim_until && !line.trim().is_empty() {
            edits.insert(start, &["  "]);
        }
        start += line.len();
    }
}
