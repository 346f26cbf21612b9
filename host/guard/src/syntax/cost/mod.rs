//! Refuses a tree that is too deep or too slow for the passes after the parser.
//!
//! The parser builds chains such as `a.b.c` and `1 + 2 + 3` in a loop, so its own stack says
//! nothing about them. And wherever a later pass does more for a node than a fixed amount, that work
//! is counted here first, against one budget that grows with the text.

mod names;

use std::cell::Cell;

use oxc::{
    allocator::ArenaVec,
    ast::{AstKind, ast::*},
    ast_visit::{Visit, walk},
    semantic::{ScopeFlags, ScopeId},
    span::GetSpan,
};

use super::Reader;
use crate::{
    Issue, Position, Refusal, RefusalKind,
    source::{MAX_DEPTH, too_deep},
};
use names::{NameList, NameTable};

/// The steps that any script may take: about ten milliseconds' worth. A step is one name looked up
/// in one scope.
const SPARE_STEPS: usize = 4_000_000;
const STEPS_PER_TOKEN: usize = 64;
/// A `var` is recorded in each scope that it is hoisted through.
const STEPS_PER_VAR: usize = 64;
/// The validator follows a name through this many constants, and the parentheses around each.
const STEPS_PER_PARENTHESIS: usize = 32;
/// A text shorter than this is not checked if it also has few tokens, as it cannot cost much.
const MIN_BYTES: usize = 2048;

pub(super) fn check(program: &Program, reader: Reader) -> Result<(), Refusal> {
    let tokens = reader.nesting.tokens;
    // No token adds more than two levels.
    if tokens * 2 < MAX_DEPTH && program.source_text.len() < MIN_BYTES {
        return Ok(());
    }
    let mut cost = Cost::new(SPARE_STEPS + tokens * STEPS_PER_TOKEN);
    cost.visit_program(program);
    cost.spend_on_totals(program);
    cost.excess.map_or(Ok(()), |(span, refuse)| Err(refuse(reader.position(span))))
}

/// The refusal for running out of steps. A flat script can do that too, so the message does not
/// blame depth alone.
fn too_slow(position: Position) -> Refusal {
    Issue::error("NESTING_TOO_DEEP", "the script would take too long to check")
        .help("nest less, and put long runs of like names or parameters in an array or an object")
        .at(position)
        .refuse(RefusalKind::SourceLimit)
}

type Refuse = fn(Position) -> Refusal;

struct Cost<'a> {
    spare_steps: usize,
    /// Where the depth or the steps ran out, and the refusal to give for it.
    excess: Option<(Span, Refuse)>,
    enclosing: Enclosing<'a>,
    totals: Totals,
    names: NameTable<'a>,
}

/// What encloses the current node.
#[derive(Default)]
struct Enclosing<'a> {
    levels: usize,
    scopes: usize,
    /// Parameter lists and types. At the end of each, the names in it are looked up again.
    signatures: usize,
    /// Parentheses with nothing between them.
    parentheses: usize,
    is_var: bool,
    labels: NameList<'a>,
    members: NameList<'a>,
}

#[derive(Default)]
struct Totals {
    references: usize,
    /// Statements, and the names that they declare.
    declarations: usize,
    listed_exports: usize,
    most_parentheses: usize,
}

impl<'a> Cost<'a> {
    fn new(spare_steps: usize) -> Self {
        let (enclosing, totals) = Default::default();
        Self { spare_steps, excess: None, enclosing, totals, names: NameTable::new() }
    }

    fn spend(&mut self, steps: usize, span: Span) {
        self.spare_steps = self.spare_steps.saturating_sub(steps);
        if self.spare_steps == 0 {
            self.excess.get_or_insert((span, too_slow));
        }
    }

    fn spend_on_totals(&mut self, program: &Program) {
        let Totals { references, declarations, listed_exports, most_parentheses } = self.totals;
        let parentheses = most_parentheses.saturating_sub(2) * STEPS_PER_PARENTHESIS;
        self.spend(references.saturating_mul(parentheses), program.span);
        // To tell whether an export is only a type, oxc goes through the declarations.
        if program.source_type.is_typescript() {
            self.spend(listed_exports.saturating_mul(declarations), program.span);
        }
    }

    /// The steps that one node takes, beyond those that every node does.
    #[inline(always)]
    fn steps(&mut self, kind: AstKind<'a>) -> usize {
        let Self { enclosing, totals, names, .. } = self;
        match kind {
            AstKind::IdentifierReference(it) => {
                totals.references += 1;
                let lookups = enclosing.scopes * (1 + enclosing.signatures);
                let ancestors = if matches!(it.name.as_str(), "arguments" | "eval") {
                    enclosing.levels
                } else {
                    0
                };
                lookups + names.look_up(it.name, lookups) + ancestors
            }
            AstKind::BindingIdentifier(it) => {
                totals.declarations += 1;
                let scopes = if enclosing.is_var { enclosing.scopes } else { 1 };
                scopes * STEPS_PER_VAR * usize::from(enclosing.is_var)
                    + names.look_up(it.name, scopes)
            }
            AstKind::TSEnumMember(it) => names.look_up(it.id.static_name().into(), 1),
            AstKind::PrivateFieldExpression(it) => enclosing.members.look_up(it.field.name),
            AstKind::PrivateInExpression(it) => enclosing.members.look_up(it.left.name),
            AstKind::BreakStatement(BreakStatement { label, .. })
            | AstKind::ContinueStatement(ContinueStatement { label, .. }) => {
                enclosing.levels + label.as_ref().map_or(0, |it| enclosing.labels.look_up(it.name))
            }
            // oxc checks these nodes against each node that encloses them.
            AstKind::AwaitExpression(_)
            | AstKind::ReturnStatement(_)
            | AstKind::Super(_)
            | AstKind::ThisExpression(_)
            | AstKind::TSInferType(_)
            | AstKind::YieldExpression(_) => enclosing.levels,
            // Repeated parameters are compared with each other, as are a regex's named groups.
            AstKind::FormalParameters(it) => it.items.len().saturating_pow(2) / 2,
            AstKind::RegExpLiteral(it) => {
                let text = it.regex.pattern.text;
                let pairs = text.matches("(?<").count().saturating_pow(2) / 2;
                pairs.saturating_mul(1 + text.matches('(').count() / 64)
            }
            // oxc's error for a JSDoc type quotes the whole type.
            AstKind::JSDocNullableType(_) | AstKind::JSDocNonNullableType(_) => {
                kind.span().size() as usize
            }
            AstKind::ExportSpecifier(_) => {
                totals.listed_exports += 1;
                0
            }
            _ => 0,
        }
    }
}

fn is_signature(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::CatchParameter(_)
            | AstKind::FormalParameters(_)
            | AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeParameterDeclaration(_)
    )
}

/// Counts a level for each kind of node that can hold itself.
macro_rules! count_levels {
    ($($visit:ident $walk:ident $node:ident,)*) => {$(
        fn $visit(&mut self, node: &$node<'a>) {
            if self.enclosing.levels == MAX_DEPTH {
                self.excess.get_or_insert((node.span(), too_deep));
            } else if self.excess.is_none() {
                self.spend(self.enclosing.scopes, node.span());
                self.enclosing.levels += 1;
                walk::$walk(self, node);
                self.enclosing.levels -= 1;
            }
        }
    )*};
}

impl<'a> Visit<'a> for Cost<'a> {
    fn enter_scope(&mut self, _: ScopeFlags, _: &Cell<Option<ScopeId>>) {
        self.enclosing.scopes += 1;
    }

    fn leave_scope(&mut self) {
        self.enclosing.scopes -= 1;
    }

    // Inlined, the match on the kind is gone from each node's walk.
    #[inline(always)]
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.enclosing.signatures += usize::from(is_signature(kind));
        if self.excess.is_none()
            && let steps @ 1.. = self.steps(kind)
        {
            self.spend(steps, kind.span());
        }
    }

    #[inline(always)]
    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.enclosing.signatures -= usize::from(is_signature(kind));
    }

    fn visit_statements(&mut self, it: &ArenaVec<'a, Statement<'a>>) {
        self.totals.declarations += it.len();
        walk::walk_statements(self, it);
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        let outer = std::mem::replace(&mut self.enclosing.is_var, it.kind.is_var());
        walk::walk_variable_declaration(self, it);
        self.enclosing.is_var = outer;
    }

    fn visit_parenthesized_expression(&mut self, it: &ParenthesizedExpression<'a>) {
        let run = self.enclosing.parentheses + 1;
        self.totals.most_parentheses = self.totals.most_parentheses.max(run);
        let goes_on = matches!(it.expression, Expression::ParenthesizedExpression(_));
        self.enclosing.parentheses = if goes_on { run } else { 0 };
        walk::walk_parenthesized_expression(self, it);
    }

    fn visit_labeled_statement(&mut self, it: &LabeledStatement<'a>) {
        self.enclosing.labels.0.push(Some(it.label.name));
        walk::walk_labeled_statement(self, it);
        self.enclosing.labels.0.pop();
    }

    fn visit_class_body(&mut self, it: &ClassBody<'a>) {
        let outer = self.enclosing.members.0.len();
        self.enclosing.members.0.extend(it.body.iter().map(|it| it.property_key()?.private_name()));
        walk::walk_class_body(self, it);
        self.enclosing.members.0.truncate(outer);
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
