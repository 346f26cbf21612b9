//! A parsed script, and the questions about its names that several parts ask.

use std::{cell::OnceCell, collections::HashSet};

use oxc::{
    ast::{
        AstKind,
        ast::{Expression, FormalParameters, IdentifierReference, Program, ThisExpression},
    },
    semantic::{Semantic, SymbolId},
    span::Span,
};

use super::{Entry, Language, Reader, ToolUse};
use crate::{Position, Refusal};

/// A tree of plain JavaScript with its names resolved.
pub(crate) struct Script<'a> {
    pub program: &'a Program<'a>,
    pub semantic: Semantic<'a>,
    /// The language of the text. Types are gone from the tree.
    pub language: Language,
    pub reader: Reader<'a>,
    entry: OnceCell<Result<Entry<'a>, Refusal>>,
    pub(super) tool_uses: OnceCell<Vec<ToolUse<'a>>>,
}

impl<'a> Script<'a> {
    pub fn new(
        program: &'a Program<'a>,
        semantic: Semantic<'a>,
        language: Language,
        reader: Reader<'a>,
    ) -> Self {
        Self {
            program,
            semantic,
            language,
            reader,
            entry: OnceCell::new(),
            tool_uses: OnceCell::new(),
        }
    }

    /// Where the script's value comes from. Fails if the script offers code to run and does not say
    /// where it starts.
    pub fn entry(&self) -> Result<Entry<'a>, Refusal> {
        self.entry.get_or_init(|| Entry::of(self)).clone()
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &'a str {
        self.program.source_text
    }

    pub fn position(&self, span: Span) -> Position {
        self.reader.position(span)
    }

    pub fn symbol(&self, ident: &IdentifierReference) -> Option<SymbolId> {
        self.semantic.scoping().get_reference(ident.reference_id()).symbol_id()
    }

    pub fn is_global(&self, ident: &IdentifierReference) -> bool {
        self.symbol(ident).is_none()
    }

    /// The places that refer to a global by its plain name.
    pub fn uses_of_global<'s>(
        &'s self,
        name: &str,
    ) -> impl Iterator<Item = &'a IdentifierReference<'a>> + use<'s, 'a> {
        let (scoping, nodes) = (self.semantic.scoping(), self.semantic.nodes());
        let uses = scoping.root_unresolved_references().get(name).into_iter().flatten();
        uses.filter_map(|&id| {
            nodes.kind(scoping.get_reference(id).node_id()).as_identifier_reference()
        })
    }

    /// Whether a `this` is outside every function and class, where it is the global object.
    pub fn is_global_this(&self, this: &ThisExpression) -> bool {
        let mut ancestors = self.semantic.nodes().ancestor_kinds(this.node_id.get());
        !ancestors.any(|kind| matches!(kind, AstKind::Function(_) | AstKind::Class(_)))
    }

    /// The name of the global that an expression is, be it `name` or `globalThis.name`.
    pub fn global_name(&self, expression: &Expression<'a>) -> Option<&'a str> {
        let direct = |expression: &Expression<'a>| match expression.without_parentheses() {
            Expression::Identifier(ident) if self.is_global(ident) => Some(ident.name.as_str()),
            _ => None,
        };
        direct(expression).or_else(|| {
            let member = expression.without_parentheses().as_member_expression()?;
            member.static_property_name().filter(|_| direct(member.object()) == Some("globalThis"))
        })
    }

    /// What a name holds, if it is declared with a value and never assigned again.
    pub fn constant(&self, ident: &IdentifierReference) -> Option<&'a Expression<'a>> {
        self.sole_declaration(ident)?;
        self.initial_value(self.symbol(ident)?)
    }

    /// The expression that a variable is declared with.
    pub fn initial_value(&self, symbol: SymbolId) -> Option<&'a Expression<'a>> {
        let declarator =
            self.semantic.symbol_declaration(symbol).kind().as_variable_declarator()?;
        let init = declarator.init.as_ref().filter(|_| declarator.id.is_binding_identifier())?;
        Some(init.without_parentheses())
    }

    /// The parameters of the first function within `span`.
    pub fn parameters_in(&self, span: Span) -> Option<&'a FormalParameters<'a>> {
        self.semantic.nodes().iter().find_map(|node| match node.kind() {
            AstKind::FormalParameters(it) if span.contains_inclusive(it.span) => Some(it),
            _ => None,
        })
    }

    /// The declaration of a name that gets its value nowhere else.
    pub fn sole_declaration(&self, ident: &IdentifierReference) -> Option<AstKind<'a>> {
        let (symbol, scoping) = (self.symbol(ident)?, self.semantic.scoping());
        let mut references = scoping.get_resolved_references(symbol);
        // A variable with many uses is not checked, since looking through all of them for each
        // would be quadratic.
        let is_fixed = scoping.symbol_flags(symbol).is_const_variable()
            || (scoping.get_resolved_reference_ids(symbol).len() <= 64
                && scoping.symbol_redeclarations(symbol).is_empty()
                && !references.any(|reference| reference.is_write()));
        is_fixed.then(|| self.semantic.symbol_declaration(symbol).kind())
    }

    /// The globals that the script creates or overwrites.
    pub fn assigned_globals(&self) -> HashSet<String> {
        let mut names = HashSet::new();
        for node in self.semantic.nodes().iter() {
            self.globals_assigned_by(node.kind(), |name| _ = names.insert(name.to_owned()));
        }
        names
    }

    fn globals_assigned_by(&self, kind: AstKind<'a>, mut found: impl FnMut(&str)) {
        let is_global_object = |object: &Expression<'a>| match object {
            Expression::ThisExpression(this) => self.is_global_this(this),
            _ => self.global_name(object) == Some("globalThis"),
        };
        match kind {
            AstKind::IdentifierReference(ident) => {
                let reference = self.semantic.scoping().get_reference(ident.reference_id());
                // `count += 1` reads first, so it cannot create `count`.
                if reference.flags().is_write_only() && reference.symbol_id().is_none() {
                    found(&ident.name);
                }
            }
            AstKind::AssignmentExpression(assignment) => {
                if let Some(member) = assignment.left.as_member_expression()
                    && is_global_object(member.object().without_parentheses())
                    && let Some(name) = member.static_property_name()
                {
                    found(name);
                }
            }
            AstKind::CallExpression(call) => {
                let mut arguments = call.arguments.iter().filter_map(|it| it.as_expression());
                let calls = |method| call.callee.is_specific_member_access("Object", method);
                if !(calls("assign") || calls("defineProperties") || calls("defineProperty"))
                    || !arguments.next().is_some_and(is_global_object)
                {
                    return;
                }
                match arguments.next() {
                    Some(Expression::StringLiteral(name)) => found(&name.value),
                    Some(Expression::ObjectExpression(object)) => object
                        .properties
                        .iter()
                        .filter_map(|property| property.as_property()?.key.static_name())
                        .for_each(|name| found(&name)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
