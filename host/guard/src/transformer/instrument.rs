//! The edits that count loops, rename the runtime's globals and give the script its value.

use oxc::{
    ast::{
        AstKind,
        ast::{
            DoWhileStatement, ForInStatement, ForOfStatement, ForStatement, IdentifierReference,
            ObjectProperty, Statement, WhileStatement,
        },
    },
    ast_visit::{Visit, walk},
    span::{GetSpan, Span},
    syntax::{identifier::is_identifier_part, operator::UnaryOperator},
};

use super::TransformOptions;
use crate::{
    Environment,
    source::Edits,
    syntax::{Entry, Script},
};

/// Adds the edits in source order, and gives the statement to put at the end, if one is needed.
pub(super) fn add(
    script: &Script,
    options: &TransformOptions,
    env: &Environment,
    edits: &mut Edits,
) -> Option<String> {
    let renames = |name| !env.provides(name) && is_untouched(script, name);
    let mut instrument = Instrument {
        script,
        edits,
        prefix: &options.prefix,
        counts_loops: options.transform_loops,
        renames_call_tool: options.transform_call_tool && renames("callTool"),
        renames_console: options.transform_console && renames("console"),
    };
    let entry = Entry::of(script);
    entry.edit_directives(script, instrument.edits);
    for statement in &script.program.body {
        entry.open(statement, instrument.edits);
        instrument.visit_statement(statement);
        entry.close(statement, instrument.edits);
    }
    entry.final_statement(script)
}

/// Whether a global is used, and every use surely means what the runtime put there.
fn is_untouched(script: &Script, name: &str) -> bool {
    let scoping = script.semantic.scoping();
    let globals = scoping.root_unresolved_references();
    let Some(uses) = globals.get(name) else { return false };
    !globals.contains_key("globalThis")
        && !uses.iter().any(|&id| scoping.get_reference(id).is_write())
        && !script.semantic.nodes().iter().any(|node| match node.kind() {
            AstKind::WithStatement(_) => true,
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Delete => {
                unary.argument.is_specific_id(name)
            }
            // In a sloppy function, `this` may be the global object.
            AstKind::StaticMemberExpression(member) => member.property.name == name,
            AstKind::StringLiteral(string) => string.value == name,
            _ => false,
        })
}

struct Instrument<'i, 'a> {
    script: &'i Script<'a>,
    edits: &'i mut Edits,
    prefix: &'i str,
    counts_loops: bool,
    renames_call_tool: bool,
    renames_console: bool,
}

impl<'a> Visit<'a> for Instrument<'_, 'a> {
    fn visit_identifier_reference(&mut self, ident: &IdentifierReference<'a>) {
        if self.is_renamed(ident) {
            self.edits.replace(range(ident.span), &[self.prefix, &ident.name]);
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        if property.shorthand
            && let Some(ident) = property.value.get_identifier_reference()
            && self.is_renamed(ident)
        {
            self.edits.insert(ident.span.start as usize, &[&ident.name, ": "]);
        }
        walk::walk_object_property(self, property);
    }

    fn visit_export_named_declaration(&mut self, _: &oxc::ast::ast::ExportNamedDeclaration<'a>) {}

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        self.visit_for_statement_left(&it.left);
        if it.r#await || !self.counts_loops {
            self.visit_expression(&it.right);
            return self.visit_loop_body(&it.body);
        }
        let right = range(it.right.span());
        let follows_keyword = self.script.text()[..right.start].ends_with(is_identifier_part);
        let space = if follows_keyword { " " } else { "" };
        self.edits.insert(right.start, &[space, self.prefix, "forOf("]);
        self.visit_expression(&it.right);
        self.edits.insert(right.end, &[")"]);
        self.visit_statement(&it.body);
    }

    fn visit_for_in_statement(&mut self, it: &ForInStatement<'a>) {
        self.visit_for_statement_left(&it.left);
        self.visit_expression(&it.right);
        self.visit_loop_body(&it.body);
    }

    fn visit_for_statement(&mut self, it: &ForStatement<'a>) {
        it.init.iter().for_each(|init| self.visit_for_statement_init(init));
        it.test.iter().chain(&it.update).for_each(|part| self.visit_expression(part));
        self.visit_loop_body(&it.body);
    }

    fn visit_while_statement(&mut self, it: &WhileStatement<'a>) {
        self.visit_expression(&it.test);
        self.visit_loop_body(&it.body);
    }

    fn visit_do_while_statement(&mut self, it: &DoWhileStatement<'a>) {
        self.visit_loop_body(&it.body);
        self.visit_expression(&it.test);
    }
}

impl<'a> Instrument<'_, 'a> {
    fn is_renamed(&self, ident: &IdentifierReference) -> bool {
        let is_runtime_name = match ident.name.as_str() {
            "callTool" => self.renames_call_tool,
            "console" => self.renames_console,
            _ => false,
        };
        is_runtime_name && self.script.is_global(ident)
    }

    fn visit_loop_body(&mut self, body: &Statement<'a>) {
        let span = range(body.span());
        if !self.counts_loops {
            self.visit_statement(body);
        } else if let Statement::BlockStatement(block) = body {
            self.edits.insert(span.start + 1, &[" ", self.prefix, "tick();"]);
            self.visit_block_statement(block);
        } else {
            self.edits.insert(span.start, &["{ ", self.prefix, "tick(); "]);
            self.visit_statement(body);
            self.edits.insert(span.end, &[" }"]);
        }
    }
}

pub(super) fn range(span: Span) -> std::ops::Range<usize> {
    span.start as usize..span.end as usize
}
