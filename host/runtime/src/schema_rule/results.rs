//! Checks the fields that a script reads from a tool's result against the tool's output schema.

use std::collections::HashSet;

use fuelcell_guard::oxc::ast::AstKind;
use fuelcell_guard::oxc::ast::ast::{BindingPattern, CallExpression, Expression, ForStatementLeft};
use fuelcell_guard::oxc::semantic::NodeId;
use fuelcell_guard::oxc::span::{GetSpan, Span};
use fuelcell_guard::{Context, Finding, ToolCall};

use super::STEPS_TO_REPORT;
use super::uses::{
    assigned_keys, call_of, index_in, is_fixed, only_reads, throwing_use, throwing_use_of_name,
};
use super::wrapped::{self, Wrapped};
use crate::tools::check::{CheckFailure, Meter, ShapeId, Shapes};
use crate::tools::schema::Schema;

/// Facts about the whole script, each worked out once for all of its calls.
#[derive(Default)]
pub(super) struct Reads {
    /// The keys that the script assigns to, on any object.
    assigned: Option<HashSet<String>>,
    /// Whether the script reads `result`, of any object.
    unwraps: Option<bool>,
}

impl Reads {
    pub fn check<'a>(
        &mut self,
        call: &ToolCall<'_, 'a>,
        schema: &Schema,
        meter: &mut Meter,
        cx: &mut Context<'_, 'a>,
    ) {
        let Some(shapes) = schema.shapes(meter) else { return };
        let (pending, misses, open) = Default::default();
        let wrapped = Wrapped::of(&schema.json);
        let mut search = Search { cx, shapes, meter, pending, misses, open, wrapped };
        if search.run(call.call.node_id.get()).is_err() {
            return;
        }
        let Search { misses, open, wrapped, .. } = search;
        if let Some(wrapped) = wrapped.filter(|_| misses.is_empty()) {
            wrapped.report(
                call,
                |cx| *self.unwraps.get_or_insert_with(|| wrapped::reads_key(cx)),
                cx,
            );
        }
        for Miss { span, path, key, meant, throws_at } in misses {
            let assigned = self.assigned.get_or_insert_with(|| assigned_keys(cx));
            if assigned.contains(&key) || meter.spend(STEPS_TO_REPORT).is_err() {
                continue;
            }
            let message = format!("the result of `{}` declares no field {key:?} here", call.tool);
            let finding = Finding::new("UNKNOWN_FIELD", message)
                .at(span)
                .help(format!("did you mean {meant:?}?"));
            let may_be_there = (0..=path.len()).any(|end| open.contains(&path[..end]));
            let is_fatal = !may_be_there && throws_at.is_some_and(|it| cx.always_runs(it));
            if is_fatal { cx.report(finding) } else { cx.warn(finding) }
        }
    }
}

/// A part of a result, as an expression gives it.
#[derive(Clone)]
struct Part {
    shape: ShapeId,
    /// The keys that lead to it, with none for an array's items.
    path: Vec<String>,
    /// The part's index, if the expression gives the array of a `Promise.all` that holds it.
    index: Option<usize>,
    /// Whether the expression gives a promise of it, or of that array.
    is_promised: bool,
}

impl Part {
    fn plain(shape: ShapeId, path: Vec<String>) -> Self {
        Self { shape, path, index: None, is_promised: false }
    }

    fn is_plain(&self) -> bool {
        !self.is_promised && self.index.is_none()
    }
}

/// A read of a key that is a near miss of a declared one.
struct Miss<'g> {
    span: Span,
    /// The path of the object that is read.
    path: Vec<String>,
    key: String,
    meant: &'g str,
    /// A use of what is read that throws if it is `undefined`.
    throws_at: Option<NodeId>,
}

/// Follows one result through promises, members, constants, loops and the methods of arrays.
struct Search<'s, 'c, 'a, 'g> {
    cx: &'s Context<'c, 'a>,
    shapes: Shapes<'g>,
    meter: &'s mut Meter,
    /// Expressions still to follow, each with the part that it gives.
    pending: Vec<(NodeId, Part)>,
    misses: Vec<Miss<'g>>,
    /// The paths of the parts in which an undeclared key may be no mistake: the schema allows it,
    /// or the script may add it, or use something else in place of the part.
    open: HashSet<Vec<String>>,
    wrapped: Option<Wrapped>,
}

impl<'a> Search<'_, '_, 'a, '_> {
    fn run(&mut self, call: NodeId) -> Result<(), CheckFailure> {
        let root = self.shapes.root(self.meter)?.map(|shape| Part::plain(shape, Vec::new()));
        self.pending.extend(root.map(|root| (call, Part { is_promised: true, ..root })));
        while let Some((node, part)) = self.pending.pop() {
            if part.is_plain() { self.follow(node, part)? } else { self.unwrap(node, part)? }
        }
        Ok(())
    }

    /// Follows a part that is still inside a promise, or the array of a `Promise.all`.
    fn unwrap(&mut self, node: NodeId, part: Part) -> Result<(), CheckFailure> {
        let (cx, (holder, span)) = (self.cx, self.cx.holder(node));
        match cx.semantic().nodes().kind(holder) {
            AstKind::VariableDeclarator(it) => self.bind(&it.id, part)?,
            AstKind::AwaitExpression(_) => {
                self.pending.push((holder, Part { is_promised: false, ..part }));
            }
            AstKind::ArrayExpression(array)
                if part.index.is_none()
                    && let AstKind::CallExpression(all) = cx.parent(holder)
                    && all.callee.is_specific_member_access("Promise", "all") =>
            {
                self.meter.spend(array.elements.len() / 8)?;
                match index_in(array, span) {
                    None => _ = self.open.insert(part.path),
                    index => self.pending.push((all.node_id.get(), Part { index, ..part })),
                }
            }
            AstKind::StaticMemberExpression(it) if let Some(call) = call_of(holder, cx) => {
                self.open.insert(part.path.clone());
                match it.property.name.as_str() {
                    "then" => self.bind_parameter(call, 0, Part { is_promised: false, ..part })?,
                    "catch" | "finally" => self.pending.push((call.node_id.get(), part)),
                    _ => {}
                }
            }
            _ => _ = self.open.insert(part.path),
        }
        Ok(())
    }

    fn follow(&mut self, node: NodeId, part: Part) -> Result<(), CheckFailure> {
        let (cx, (holder, span)) = (self.cx, self.cx.holder(node));
        let kind = cx.semantic().nodes().kind(holder);
        if let Some(wrapped) = self.wrapped.as_mut().filter(|_| part.path.is_empty()) {
            wrapped.note(node, cx);
        }
        match kind {
            AstKind::ComputedMemberExpression(it) if it.object.span() != span => {}
            AstKind::ComputedMemberExpression(_) | AstKind::StaticMemberExpression(_) => {
                let (key, call) = (cx.accessed_key(kind), call_of(holder, cx));
                let is_index = matches!(kind, AstKind::ComputedMemberExpression(it)
                    if it.expression.is_number_literal());
                if call.is_some() || key.is_none() && !is_index || !cx.needs_value(node) {
                    self.open.insert(part.path.clone());
                }
                let inner = match (key, call) {
                    (Some((name, _)), Some(call)) => return self.method(&name, call, part),
                    (Some((key, span)), None) => {
                        self.member(&part, &key, span, || throwing_use(holder, cx))?
                    }
                    (None, _) => self.item(&part)?,
                };
                self.pending.extend(inner.map(|inner| (holder, inner)));
            }
            AstKind::VariableDeclarator(it) => self.bind(&it.id, part)?,
            AstKind::ForOfStatement(it) => match (&it.left, self.item(&part)?) {
                (ForStatementLeft::VariableDeclaration(it), Some(item)) => {
                    self.bind(&it.declarations[0].id, item)?;
                }
                _ => _ = self.open.insert(part.path),
            },
            AstKind::LogicalExpression(it) if it.left.span() == span && !it.operator.is_and() => {
                self.open.insert(part.path.clone());
                self.pending.push((holder, part));
            }
            AstKind::SpreadElement(_)
                if let AstKind::ArrayExpression(copy) = cx.parent(holder)
                    && copy.elements.len() == 1 =>
            {
                self.pending.push((copy.node_id.get(), part));
            }
            AstKind::CallExpression(call) if only_reads(call, cx) => {}
            AstKind::ExpressionStatement(_)
            | AstKind::IfStatement(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::UnaryExpression(_) => {}
            _ => _ = self.open.insert(part.path),
        }
        Ok(())
    }

    /// Follows the items of an array into the callback of a method, and into what it gives.
    fn method(
        &mut self,
        name: &str,
        call: &'a CallExpression<'a>,
        array: Part,
    ) -> Result<(), CheckFailure> {
        let Some(item) = self.item(&array)? else { return Ok(()) };
        let (parameters, given) = match name {
            "every" | "findIndex" | "findLastIndex" | "flatMap" | "forEach" | "map" | "some" => {
                (0..1, None)
            }
            "reduce" | "reduceRight" => (1..2, None),
            "filter" => (0..1, Some(array)),
            "sort" | "toSorted" => (0..2, Some(array)),
            "reverse" | "slice" | "toReversed" => (0..0, Some(array)),
            "find" | "findLast" => (0..1, Some(item.clone())),
            "at" | "pop" | "shift" => (0..0, Some(item.clone())),
            _ => return Ok(()),
        };
        self.pending.extend(given.map(|part| (call.node_id.get(), part)));
        parameters.into_iter().try_for_each(|index| self.bind_parameter(call, index, item.clone()))
    }

    fn bind_parameter(
        &mut self,
        call: &'a CallExpression<'a>,
        index: usize,
        part: Part,
    ) -> Result<(), CheckFailure> {
        let parameters = match call.arguments.first().and_then(|it| it.as_expression()) {
            Some(Expression::ArrowFunctionExpression(it)) => &it.params,
            Some(Expression::FunctionExpression(it)) => &it.params,
            _ => return Ok(()),
        };
        parameters.items.get(index).map_or(Ok(()), |it| self.bind(&it.pattern, part))
    }

    fn bind(&mut self, pattern: &'a BindingPattern<'a>, part: Part) -> Result<(), CheckFailure> {
        let cx = self.cx;
        match pattern {
            BindingPattern::BindingIdentifier(name) if is_fixed(name.symbol_id(), cx) => {
                for usage in cx.semantic().symbol_references(name.symbol_id()) {
                    self.meter.spend(4 + part.path.len())?;
                    self.pending.push((usage.node_id(), part.clone()));
                }
            }
            BindingPattern::AssignmentPattern(it) => {
                self.open.insert(part.path.clone());
                self.bind(&it.left, part)?;
            }
            BindingPattern::ArrayPattern(array) if !part.is_promised => {
                if array.rest.is_some() {
                    self.open.insert(part.path.clone());
                }
                let (elements, item) = match part.index {
                    Some(at) => (array.elements.get(at..=at), Some(Part { index: None, ..part })),
                    None => (Some(&array.elements[..]), self.item(&part)?),
                };
                if let (Some(elements), Some(item)) = (elements, item) {
                    elements.iter().flatten().try_for_each(|it| self.bind(it, item.clone()))?;
                }
            }
            BindingPattern::ObjectPattern(object) if object.rest.is_none() && part.is_plain() => {
                for property in &object.properties {
                    let Some(key) = property.key.static_name() else {
                        self.open.insert(part.path.clone());
                        continue;
                    };
                    let throws_at = || throwing_use_of_name(&property.value, cx);
                    if let Some(inner) = self.member(&part, &key, property.key.span(), throws_at)? {
                        self.bind(&property.value, inner)?;
                    }
                }
            }
            _ => _ = self.open.insert(part.path),
        }
        Ok(())
    }

    fn member(
        &mut self,
        part: &Part,
        key: &str,
        span: Span,
        throws_at: impl FnOnce() -> Option<NodeId>,
    ) -> Result<Option<Part>, CheckFailure> {
        self.meter.spend(8 + 4 * part.path.len())?;
        if let Some(wrapped) = self.wrapped.as_mut().filter(|_| part.path.is_empty()) {
            wrapped.is_unwrapped |= key == wrapped::KEY;
        }
        if !self.shapes.is_closed(part.shape) {
            self.open.insert(part.path.clone());
        }
        // A string or an array has a `length` of its own.
        if let Some(meant) =
            self.shapes.meant(part.shape, key, self.meter)?.filter(|_| key != "length")
        {
            let (path, key) = (part.path.clone(), key.to_owned());
            self.misses.push(Miss { span, path, key, meant, throws_at: throws_at() });
        }
        let path = [&part.path[..], &[key.to_owned()]].concat();
        Ok(self.shapes.member(part.shape, key, self.meter)?.map(|shape| Part::plain(shape, path)))
    }

    fn item(&mut self, part: &Part) -> Result<Option<Part>, CheckFailure> {
        Ok(self.shapes.item(part.shape, self.meter)?.map(|shape| Part { shape, ..part.clone() }))
    }
}
