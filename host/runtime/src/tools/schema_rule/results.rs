//! The fields that a script reads from a tool's result, against the tool's output schema.

use std::collections::HashSet;

use fuelcell_guard::oxc::ast::AstKind;
use fuelcell_guard::oxc::ast::ast::{BindingPattern, CallExpression, Expression, ForStatementLeft};
use fuelcell_guard::oxc::semantic::{NodeId, SymbolId};
use fuelcell_guard::oxc::span::{GetSpan, Span};
use fuelcell_guard::{Context, Finding, ToolCall};

use super::STEPS_TO_REPORT;
use crate::tools::check::{Meter, ShapeId, Shapes, Stop};
use crate::tools::schema::Schema;

/// The methods of an array whose callback takes an item first.
const VISITORS: [&str; 8] =
    ["every", "filter", "find", "findIndex", "flatMap", "forEach", "map", "some"];

/// What holds for the results of all of a script's calls.
#[derive(Default)]
pub(super) struct Reads {
    /// The keys that the script assigns to, on any object.
    assigned: Option<HashSet<String>>,
}

impl Reads {
    pub fn check<'a>(
        &mut self,
        call: &ToolCall<'_, 'a>,
        schema: &Schema,
        meter: &mut Meter,
        cx: &mut Context<'_, 'a>,
    ) {
        let (awaited, _) = cx.holder(call.call.node_id.get());
        let is_awaited = matches!(cx.semantic().nodes().kind(awaited), AstKind::AwaitExpression(_));
        let Some(shapes) = is_awaited.then(|| schema.shapes(meter)).flatten() else { return };
        let (read, passed) = (HashSet::new(), HashSet::new());
        let mut search =
            Search { cx, shapes, meter, pending: Vec::new(), misses: Vec::new(), read, passed };
        if search.run(awaited).is_err() {
            return;
        }
        let Search { misses, read, passed, .. } = search;
        for Miss { node, span, mut path, key, meant, is_optional } in misses {
            let assigned = self.assigned.get_or_insert_with(|| assigned_keys(cx));
            let may_be_changed = (0..=path.len()).any(|end| passed.contains(&path[..end]));
            path.push(meant.to_owned());
            let reads_both = read.contains(&path);
            if assigned.contains(&key)
                || is_optional && reads_both
                || meter.spend(STEPS_TO_REPORT).is_err()
            {
                continue;
            }
            let message = format!("the result of `{}` has no field {key:?} here", call.tool);
            let finding = Finding::new("UNKNOWN_FIELD", message)
                .at(span)
                .help(format!("did you mean {meant:?}?"));
            let may_work = is_optional || reads_both || may_be_changed || !cx.always_runs(node);
            if may_work { cx.warn(finding) } else { cx.report(finding) }
        }
    }
}

/// A part of a result: its shape, and the keys that lead to it, with none for an array's items.
#[derive(Clone)]
struct Part {
    shape: ShapeId,
    path: Vec<String>,
}

/// A read of a key that is a near miss of a declared one.
struct Miss<'g> {
    /// The expression that does the read, or that is destructured.
    node: NodeId,
    span: Span,
    /// That of the object.
    path: Vec<String>,
    key: String,
    meant: &'g str,
    /// Whether the script allows for `undefined` there.
    is_optional: bool,
}

/// Follows one result through members, constants, loops and callbacks.
struct Search<'s, 'c, 'a, 'g> {
    cx: &'s Context<'c, 'a>,
    shapes: Shapes<'g>,
    meter: &'s mut Meter,
    /// Expressions still to follow, each with the part that it gives.
    pending: Vec<(NodeId, Part)>,
    misses: Vec<Miss<'g>>,
    /// The paths of the keys that are read.
    read: HashSet<Vec<String>>,
    /// The paths of the parts that go where they may be given more keys.
    passed: HashSet<Vec<String>>,
}

impl<'a> Search<'_, '_, 'a, '_> {
    fn run(&mut self, result: NodeId) -> Result<(), Stop> {
        let root = self.shapes.root(self.meter)?;
        self.pending.extend(root.map(|shape| (result, Part { shape, path: Vec::new() })));
        while let Some((node, part)) = self.pending.pop() {
            self.follow(node, part)?;
        }
        Ok(())
    }

    fn follow(&mut self, node: NodeId, part: Part) -> Result<(), Stop> {
        let (cx, (holder, span)) = (self.cx, self.cx.holder(node));
        let kind = cx.semantic().nodes().kind(holder);
        match kind {
            AstKind::ComputedMemberExpression(it) if it.object.span() != span => {}
            AstKind::ComputedMemberExpression(it) if it.expression.is_number_literal() => {
                let item = self.item(&part)?;
                self.pending.extend(item.map(|item| (holder, item)));
            }
            AstKind::ComputedMemberExpression(_) | AstKind::StaticMemberExpression(_) => {
                match (cx.accessed_key(kind), cx.parent(holder)) {
                    (Some((key, _)), AstKind::CallExpression(call))
                        if call.callee.span() == kind.span() =>
                    {
                        if VISITORS.contains(&&*key) {
                            self.visit(call, node, &part)?;
                        }
                        self.passed.insert(part.path);
                    }
                    (Some((key, span)), _) => {
                        let inner =
                            self.member(&part, &key, (holder, span), is_optional(holder, cx))?;
                        self.pending.extend(inner.map(|inner| (holder, inner)));
                    }
                    (None, _) => _ = self.passed.insert(part.path),
                }
            }
            AstKind::VariableDeclarator(it) => self.bind(&it.id, node, part)?,
            AstKind::ForOfStatement(it) => match (&it.left, self.item(&part)?) {
                (ForStatementLeft::VariableDeclaration(it), Some(item)) => {
                    self.bind(&it.declarations[0].id, node, item)?;
                }
                _ => _ = self.passed.insert(part.path),
            },
            AstKind::CallExpression(call) if only_reads(call, cx) => {}
            AstKind::ExpressionStatement(_)
            | AstKind::IfStatement(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::UnaryExpression(_) => {}
            _ => _ = self.passed.insert(part.path),
        }
        Ok(())
    }

    fn visit(
        &mut self,
        call: &'a CallExpression<'a>,
        array: NodeId,
        part: &Part,
    ) -> Result<(), Stop> {
        if let Some(Expression::ArrowFunctionExpression(arrow)) =
            call.arguments.first().and_then(|it| it.as_expression())
            && let Some(first) = arrow.params.items.first()
            && let Some(item) = self.item(part)?
        {
            self.bind(&first.pattern, array, item)?;
        }
        Ok(())
    }

    fn bind(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        source: NodeId,
        part: Part,
    ) -> Result<(), Stop> {
        match pattern {
            BindingPattern::BindingIdentifier(name) if is_fixed(name.symbol_id(), self.cx) => {
                for usage in self.cx.semantic().symbol_references(name.symbol_id()) {
                    self.meter.spend(4 + part.path.len())?;
                    self.pending.push((usage.node_id(), part.clone()));
                }
            }
            BindingPattern::ObjectPattern(object) if object.rest.is_none() => {
                for property in &object.properties {
                    let Some(key) = property.key.static_name() else {
                        self.passed.insert(part.path.clone());
                        continue;
                    };
                    let is_optional = is_optional_binding(&property.value, self.cx);
                    if let Some(inner) =
                        self.member(&part, &key, (source, property.key.span()), is_optional)?
                    {
                        self.bind(&property.value, source, inner)?;
                    }
                }
            }
            _ => _ = self.passed.insert(part.path),
        }
        Ok(())
    }

    fn member(
        &mut self,
        part: &Part,
        key: &str,
        (node, span): (NodeId, Span),
        is_optional: bool,
    ) -> Result<Option<Part>, Stop> {
        self.meter.spend(8 + 4 * part.path.len())?;
        let path = [&part.path[..], &[key.to_owned()]].concat();
        self.read.insert(path.clone());
        // A string or an array has a `length` of its own.
        if let Some(meant) =
            self.shapes.meant(part.shape, key, self.meter)?.filter(|_| key != "length")
        {
            let (path, key) = (part.path.clone(), key.to_owned());
            self.misses.push(Miss { node, span, path, key, meant, is_optional });
        }
        Ok(self.shapes.member(part.shape, key, self.meter)?.map(|shape| Part { shape, path }))
    }

    fn item(&mut self, part: &Part) -> Result<Option<Part>, Stop> {
        Ok(self.shapes.item(part.shape, self.meter)?.map(|shape| Part { shape, ..part.clone() }))
    }
}

fn is_fixed(symbol: SymbolId, cx: &Context) -> bool {
    let scoping = cx.semantic().scoping();
    !scoping.symbol_is_mutated(symbol) && scoping.symbol_redeclarations(symbol).is_empty()
}

fn only_reads<'a>(call: &CallExpression<'a>, cx: &Context<'_, 'a>) -> bool {
    let object = call.callee.as_member_expression().and_then(|it| cx.global_name(it.object()));
    matches!(object, Some("console" | "JSON"))
}

/// Whether an expression is tested, has a fallback, or is given to a variable that is.
fn is_optional(node: NodeId, cx: &Context) -> bool {
    match cx.parent(cx.holder(node).0) {
        AstKind::VariableDeclaration(_)
            if let AstKind::VariableDeclarator(it) = cx.parent(node) =>
        {
            is_optional_binding(&it.id, cx)
        }
        _ => is_tested(node, cx),
    }
}

fn is_optional_binding(pattern: &BindingPattern, cx: &Context) -> bool {
    match pattern {
        BindingPattern::AssignmentPattern(_) => true,
        BindingPattern::BindingIdentifier(name) => {
            let mut uses = cx.semantic().symbol_references(name.symbol_id());
            uses.any(|it| it.is_write() || is_tested(it.node_id(), cx))
        }
        _ => false,
    }
}

fn is_tested(node: NodeId, cx: &Context) -> bool {
    match cx.semantic().nodes().kind(cx.holder(node).0) {
        AstKind::StaticMemberExpression(it) => it.optional,
        AstKind::ComputedMemberExpression(it) => it.optional,
        AstKind::CallExpression(it) => {
            it.callee.is_specific_member_access("Array", "isArray")
                || it.callee.is_specific_id("Boolean")
        }
        AstKind::UnaryExpression(it) => !it.operator.is_arithmetic(),
        AstKind::BinaryExpression(it) => it.operator.is_equality(),
        AstKind::ConditionalExpression(_)
        | AstKind::IfStatement(_)
        | AstKind::LogicalExpression(_) => true,
        _ => false,
    }
}

fn assigned_keys(cx: &Context) -> HashSet<String> {
    let is_target = |node: NodeId, span: Span| match cx.parent(node) {
        AstKind::AssignmentExpression(it) => it.left.span() == span,
        parent => matches!(
            parent,
            AstKind::ArrayAssignmentTarget(_)
                | AstKind::AssignmentTargetPropertyProperty(_)
                | AstKind::AssignmentTargetWithDefault(_)
        ),
    };
    let targets = cx.nodes().filter(|node| is_target(node.id(), node.span()));
    targets.filter_map(|node| Some(cx.accessed_key(node.kind())?.0.into_owned())).collect()
}
