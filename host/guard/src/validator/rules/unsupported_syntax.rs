//! What oxc parses and the engine does not would otherwise fail with no position.

use std::collections::HashSet;

use oxc::{
    ast::AstKind,
    regular_expression::{
        ast::{CharacterClassContents, CharacterClassContentsKind},
        visit::{RegExpAstKind, Visit},
    },
};

use crate::{Context, Finding, Rule};

/// `unsupported-syntax`: refuses `accessor` in a class, and in a regex literal inline modifiers, a
/// repeated group name, and the sets and strings of the `v` flag.
#[derive(Clone, Copy, Debug, Default)]
pub struct UnsupportedSyntax;

impl Rule for UnsupportedSyntax {
    fn name(&self) -> &str {
        "unsupported-syntax"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let (span, (what, help)) = match node.kind() {
                AstKind::AccessorProperty(it) => (it.span, ("`accessor`", "use a plain field")),
                AstKind::RegExpLiteral(it) => {
                    let mut search = Search::default();
                    it.regex
                        .pattern
                        .pattern
                        .iter()
                        .for_each(|pattern| search.visit_pattern(pattern));
                    let Some(found) = search.found else { continue };
                    (it.span, found)
                }
                _ => continue,
            };
            let message = format!("{what} is not supported");
            cx.report(Finding::new("UNSUPPORTED_SYNTAX", message).at(span).help(help));
        }
    }
}

#[derive(Default)]
struct Search<'a> {
    group_names: HashSet<&'a str>,
    /// The first thing that is not supported, and what to write instead.
    found: Option<(&'static str, &'static str)>,
}

impl<'a> Visit<'a> for Search<'a> {
    fn enter_node(&mut self, kind: RegExpAstKind<'a>) {
        let is_nested = |it: &_| matches!(it, CharacterClassContents::NestedCharacterClass(_));
        let found = match kind {
            RegExpAstKind::IgnoreGroup(it) if it.modifiers.is_some() => (
                "an inline modifier in a regex",
                "put the flag on the whole regex, or spell out both cases, as in `[aA]`",
            ),
            RegExpAstKind::CapturingGroup(it)
                if it.name.is_some_and(|name| !self.group_names.insert(name.as_str())) =>
            {
                ("a repeated group name in a regex", "give each group a name of its own")
            }
            RegExpAstKind::CharacterClass(it)
                if it.kind != CharacterClassContentsKind::Union
                    || it.body.iter().any(is_nested) =>
            {
                (
                    "a set operation or nested class in a regex",
                    "use a flat class, after a lookahead if need be, as in `(?![a-z])\\p{L}`",
                )
            }
            RegExpAstKind::CharacterClassStringDisjunction(_) => {
                ("`\\q` in a regex", "use alternatives, as in `(?:ab|cd)`")
            }
            RegExpAstKind::UnicodePropertyEscape(it) if it.strings => (
                "a property of strings in a regex",
                "use a property of characters, such as `\\p{Extended_Pictographic}`",
            ),
            _ => return,
        };
        self.found.get_or_insert(found);
    }
}
