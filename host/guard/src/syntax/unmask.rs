//! Puts back the divisions and regexes that the parser saw only as masks.

use oxc::{
    ast::ast::*,
    ast_visit::{VisitMut, walk_mut},
    span::GetSpan,
};

use super::{CLOSING, OPENING, Reader, in_source};

pub(super) fn restore<'a>(program: &mut Program<'a>, reader: Reader<'a>) {
    let parts = [OPENING, reader.source.text(), CLOSING];
    program.source_text = reader.allocator.alloc_concat_strs_array(parts);
    Unmask(reader).visit_program(program);
}

struct Unmask<'a>(Reader<'a>);

impl Unmask<'_> {
    fn is_guess_between(&self, left: Span, right: Span) -> bool {
        self.0.nesting.guesses.within(in_source(Span::new(left.end, right.start))).is_some()
    }
}

impl<'a> VisitMut<'a> for Unmask<'a> {
    fn visit_binary_expression(&mut self, it: &mut BinaryExpression<'a>) {
        if self.is_guess_between(it.left.span(), it.right.span()) {
            it.operator = BinaryOperator::Division;
        }
        walk_mut::walk_binary_expression(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &mut AssignmentExpression<'a>) {
        if self.is_guess_between(it.left.span(), it.right.span()) {
            it.operator = AssignmentOperator::Division;
        }
        walk_mut::walk_assignment_expression(self, it);
    }

    fn visit_reg_exp_literal(&mut self, it: &mut RegExpLiteral<'a>) {
        let literal = &self.0.source.text()[in_source(it.span)];
        it.regex.pattern.text = literal[1..=it.regex.pattern.text.len()].into();
        it.raw = Some(literal.into());
    }
}
