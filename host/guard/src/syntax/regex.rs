//! Parses the regex literals of a tree.
//!
//! oxc's parser could do this, but would repeat the work each time that it backtracks.

use oxc::{
    allocator::ArenaBox,
    ast::ast::{Program, RegExpLiteral},
    ast_visit::VisitMut,
    diagnostics::OxcDiagnostic,
};

use super::Reader;

/// Gives each literal its pattern, and returns the errors.
pub(super) fn parse_all<'a>(program: &mut Program<'a>, reader: Reader<'a>) -> Vec<OxcDiagnostic> {
    let mut patterns = Patterns { reader, errors: Vec::new() };
    if reader.nesting.may_have_regex {
        patterns.visit_program(program);
    }
    patterns.errors
}

struct Patterns<'a> {
    reader: Reader<'a>,
    errors: Vec<OxcDiagnostic>,
}

impl<'a> VisitMut<'a> for Patterns<'a> {
    fn visit_reg_exp_literal(&mut self, it: &mut RegExpLiteral<'a>) {
        let allocator = self.reader.allocator;
        match it.parse_pattern(allocator) {
            Ok(pattern) => it.regex.pattern.pattern = Some(ArenaBox::new_in(pattern, &allocator)),
            Err(error) => self.errors.push(error),
        }
    }
}
