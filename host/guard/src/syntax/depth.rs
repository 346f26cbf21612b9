//! Refuses a tree that is too deep for the recursive passes after the parser.
//!
//! The parser builds chains such as `a.b.c` and `1 + 2 + 3` in a loop, so its own stack says
//! nothing about them. Resolving names has costs of its own, which are bounded here too: it looks
//! through every enclosing scope, and compares repeated parameters with each other.

use std::cell::Cell;

use oxc::{
    ast::AstKind,
    ast::ast::{
        AssignmentTarget, BindingPattern, Expression, Program, Statement, TSImportTypeQualifier,
        TSNamespaceDeclaration, TSType, TSTypeName, VariableDeclaration,
    },
    ast_visit::{Visit, walk},
    semantic::{ScopeFlags, ScopeId},
    span::{GetSpan, Span},
};

use super::Reader;
use crate::{
    Refusal,
    source::{MAX_DEPTH, too_deep},
};

/// A step is one name looked up in one scope. This many take about ten milliseconds.
const SPARE_STEPS: usize = 4_000_000;
/// A `var` is recorded in each scope that it is hoisted through.
const STEPS_PER_VAR: usize = 64;

pub(super) fn check(program: &Program, reader: Reader) -> Result<(), Refusal> {
    // No token adds more than two levels.
    if reader.tokens * 2 < MAX_DEPTH {
        return Ok(());
    }
    let spare_steps = SPARE_STEPS + reader.tokens * STEPS_PER_VAR;
    let mut depth = Depth { current: 0, scopes: 0, in_var: false, spare_steps, too_deep: None };
    depth.visit_program(program);
    depth.too_deep.map_or(Ok(()), |span| Err(too_deep(reader.position(span))))
}

struct Depth {
    current: usize,
    scopes: usize,
    in_var: bool,
    spare_steps: usize,
    too_deep: Option<Span>,
}

impl Depth {
    fn spend(&mut self, steps: usize, span: Span) {
        self.spare_steps = self.spare_steps.saturating_sub(steps);
        if self.spare_steps == 0 {
            self.too_deep.get_or_insert(span);
        }
    }
}

/// Counts a level for each kind of node that can hold itself.
macro_rules! count_levels {
    ($($visit:ident $walk:ident $node:ident,)*) => {$(
        fn $visit(&mut self, node: &$node<'a>) {
            if self.current == MAX_DEPTH {
                self.too_deep.get_or_insert(node.span());
            } else if self.too_deep.is_none() {
                self.spend(self.scopes, node.span());
self.current += 1;
                walk::$walk(self, node);
                self.current -= 1;
            }
        }
    )*};
}

impl<'a> Visit<'a> for Depth {
    fn enter_scope(&mut self, _: ScopeFlags, _: &Cell<Option<ScopeId>>) {
        self.scopes += 1;
    }

    fn leave_scope(&mut self) {
        self.scopes -= 1;
    }

    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::BindingIdentifier(it) if self.in_var => {
                self.spend(self.scopes * STEPS_PER_VAR, it.span)
            }
            AstKind::FormalParameters(it) => {
                self.spend(it.items.len().saturating_pow(2) / 2, it.span)
            }
            _ => {}
        }
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        let outer = std::mem::replace(&mut self.in_var, it.kind.is_var());
        walk::walk_variable_declaration(self, it);
        self.in_var = outer;
    }

    count_levels! {
        visit_statement walk_statement Statement,
        visit_expression walk_expression Expression,
        visit_binding_pattern walk_binding_pattern BindingPattern,
        visit_assignment_target walk_assignment_target AssignmentTarget,
        visit_ts_type walk_ts_type TSType,
        visit_ts_type_name walk_ts_type_name TSTypeName,
        visit_ts_import_type_qualifier walk_ts_import_type_qualifier TSImportTypeQualifier,
        visit_ts_namespace_declaration walk_ts_namespace_declaration TSNamespaceDeclaration,
    }
}
