//! Refuses a tree that is too deep for the recursive passes after the parser.
//!
//! The parser builds chains such as `a.b.c` and `1 + 2 + 3` in a loop, so its own stack says
//! nothing about them.

use oxc::{
    ast::ast::{
        AssignmentTarget, BindingPattern, Expression, Program, Statement, TSImportTypeQualifier,
        TSNamespaceDeclaration, TSType, TSTypeName,
    },
    ast_visit::{Visit, walk},
    span::{GetSpan, Span},
};

use super::Reader;
use crate::{
    Refusal,
    source::{MAX_DEPTH, too_deep},
};

pub(super) fn check(program: &Program, reader: Reader) -> Result<(), Refusal> {
    // No token adds more than two levels.
    if reader.tokens * 2 < MAX_DEPTH {
        return Ok(());
    }
    let mut depth = Depth::default();
    depth.visit_program(program);
    depth.too_deep.map_or(Ok(()), |span| Err(too_deep(reader.position(span))))
}

#[derive(Default)]
struct Depth {
    current: usize,
    too_deep: Option<Span>,
}

/// Counts a level for each kind of node that can hold itself.
macro_rules! count_levels {
    ($($visit:ident $walk:ident $node:ident,)*) => {$(
        fn $visit(&mut self, node: &$node<'a>) {
            if self.current == MAX_DEPTH {
                self.too_deep.get_or_insert(node.span());
            } else if self.too_deep.is_none() {
                self.current += 1;
                walk::$walk(self, node);
                self.current -= 1;
            }
        }
    )*};
}

impl<'a> Visit<'a> for Depth {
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
