//! Finds each place where a script uses a tool, through `callTool` or through `tools`.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, BindingPattern, CallExpression, Expression, PropertyKey},
    },
    semantic::NodeId,
    span::{GetSpan, Span},
    syntax::operator::{BinaryOperator, LogicalOperator},
};

use super::Script;

/// One use of `callTool`, or of `tools` or a member of it, directly or through a constant.
#[derive(Clone)]
pub(crate) struct ToolUse<'a> {
    pub target: Target<'a>,
    pub role: Role<'a>,
    /// The expression that is used, such as `tools.users.list`, or the constant that it is given to.
    pub span: Span,
    /// That expression, or the one that the constant is taken from.
    pub node: NodeId,
    /// Whether the script allows for its being `undefined`.
    pub is_optional: bool,
}

#[derive(Clone)]
pub(crate) enum Target<'a> {
    /// `callTool`, with its first argument if it is called with one.
    CallTool(Option<Key<'a>>),
    /// `tools`, with the keys that follow it. There are at most two.
    Member(Vec<Key<'a>>),
}

/// A tool's name, or a part of one.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    /// `None` if it is computed.
    pub text: Option<&'a str>,
    pub span: Span,
}

/// What a script does with the expression of a [`ToolUse`].
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    Called(&'a CallExpression<'a>),
    /// The expression is assigned to a constant, whose uses are listed too.
    Named,
    /// Only its type or its truth is looked at.
    Tested,
    /// Its keys are looked at, by an operator or by a function of `Object`.
    Listed {
        is_by_function: bool,
    },
    Assigned,
    /// The expression is passed to somewhere that the search cannot follow.
    Passed,
}

impl Key<'_> {
    /// Appends this key to those before it. Each use of a constant repeats them, so a huge key
    /// counts as computed.
    fn after(self, keys: &[Self]) -> Vec<Self> {
        const MAX_KEY_BYTES: usize = 512;
        let text = self.text.filter(|text| text.len() <= MAX_KEY_BYTES);
        [keys, &[Self { text, ..self }]].concat()
    }
}

impl ToolUse<'_> {
    /// Whether calling this expression calls a tool, as far as can be told without the names of the
    /// tools.
    fn is_function(&self) -> bool {
        let Target::Member(keys) = &self.target else { return true };
        keys.last().is_some_and(|key| !key.text.is_some_and(|it| it == "bind" || is_inherited(it)))
    }
}

/// Whether any object has this key, or is asked for it when it is awaited or printed.
pub(crate) fn is_inherited(key: &str) -> bool {
    key.starts_with("__") && key.ends_with("__")
        || matches!(key, "constructor" | "hasOwnProperty" | "isPrototypeOf" | "then" | "toJSON")
        || matches!(key, "propertyIsEnumerable" | "toLocaleString" | "toString" | "valueOf")
}

impl<'a> Script<'a> {
    /// Every use, in source order. A `tools` that is the script's or the embedder's own has none.
    pub fn tool_uses(&self) -> &[ToolUse<'a>] {
        self.tool_uses.get_or_init(|| {
            let mut search = Search { script: self, pending: Vec::new(), found: Vec::new() };
            for ident in self.uses_of_global("callTool") {
                search.call_tool(ident.node_id.get());
            }
            let roots = self.uses_of_global("tools").map(|it| (it.node_id.get(), Vec::new()));
            search.pending.extend(roots);
            if search.pending.is_empty() || self.reader.source.has_own_tools || self.assigns_tools()
            {
                search.pending.clear();
            }
            while let Some((node, keys)) = search.pending.pop() {
                search.member(node, keys);
            }
            search.found.sort_by_key(|it| it.span);
            search.found
        })
    }

    /// Whether the expression at `span` is a function that calls a tool.
    pub fn is_tool_function(&self, span: Span) -> bool {
        let uses = self.tool_uses();
        uses.binary_search_by_key(&span, |it| it.span).is_ok_and(|index| uses[index].is_function())
    }

    /// Whether the script puts something of its own in the global `tools`.
    pub fn assigns_tools(&self) -> bool {
        self.assigned_globals().contains("tools")
    }

    /// The node that holds an expression, and the span of the expression with its parentheses.
    pub fn holder(&self, mut node: NodeId) -> (NodeId, Span) {
        let nodes = self.semantic.nodes();
        while let AstKind::ParenthesizedExpression(_) | AstKind::ChainExpression(_) =
            nodes.parent_kind(node)
        {
            node = nodes.parent_id(node);
        }
        (nodes.parent_id(node), nodes.kind(node).span())
    }
}

struct Search<'s, 'a> {
    script: &'s Script<'a>,
    /// Names still to follow, each with the keys of the member that it holds.
    pending: Vec<(NodeId, Vec<Key<'a>>)>,
    found: Vec<ToolUse<'a>>,
}

impl<'a> Search<'_, 'a> {
    fn call_tool(&mut self, node: NodeId) {
        let (role, is_optional) = self.role(node);
        let name = match role {
            Role::Called(call) => call.arguments.first().map(|first| Key {
                text: first.as_expression().and_then(literal),
                span: first.span(),
            }),
            _ => None,
        };
        let span = self.script.semantic.nodes().kind(node).span();
        self.found.push(ToolUse { target: Target::CallTool(name), role, span, node, is_optional });
    }

    fn member(&mut self, node: NodeId, keys: Vec<Key<'a>>) {
        let nodes = self.script.semantic.nodes();
        let (span, (holder, outer)) = (nodes.kind(node).span(), self.script.holder(node));
        let (key, is_optional) = match nodes.kind(holder) {
            AstKind::StaticMemberExpression(it) if keys.len() < 2 => {
                (Key { text: Some(it.property.name.as_str()), span: it.property.span }, it.optional)
            }
            AstKind::ComputedMemberExpression(it)
                if keys.len() < 2 && it.object.span() == outer =>
            {
                (Key { text: literal(&it.expression), span: it.expression.span() }, it.optional)
            }
            AstKind::VariableDeclarator(it) => return self.bind(&it.id, node, keys, false),
            _ => {
                let (role, is_optional) = self.role(node);
                return self.add(keys, role, (node, span), is_optional);
            }
        };
        if is_optional {
            self.add(keys.clone(), Role::Tested, (node, span), true);
        }
        self.member(holder, key.after(&keys));
    }

    fn bind(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        node: NodeId,
        keys: Vec<Key<'a>>,
        is_optional: bool,
    ) {
        let scoping = self.script.semantic.scoping();
        let role = match pattern {
            BindingPattern::AssignmentPattern(it) => return self.bind(&it.left, node, keys, true),
            // A `var` may also be a parameter, or a property of the object of a `with`.
            BindingPattern::BindingIdentifier(it)
                if scoping.symbol_flags(it.symbol_id()).is_block_scoped()
                    && !scoping.symbol_is_mutated(it.symbol_id()) =>
            {
                let uses = scoping.get_resolved_references(it.symbol_id());
                self.pending.extend(uses.map(|it| (it.node_id(), keys.clone())));
                Role::Named
            }
            BindingPattern::ObjectPattern(it) if keys.len() < 2 => {
                for property in &it.properties {
                    let text = match &property.key {
                        PropertyKey::StaticIdentifier(name) => Some(name.name.as_str()),
                        other => other.as_expression().and_then(literal),
                    };
                    let key = Key { text, span: property.key.span() };
                    self.bind(&property.value, node, key.after(&keys), false);
                }
                if it.rest.is_some() { Role::Passed } else { Role::Named }
            }
            _ => Role::Passed,
        };
        self.add(keys, role, (node, pattern.span()), is_optional);
    }

    fn add(
        &mut self,
        keys: Vec<Key<'a>>,
        role: Role<'a>,
        (node, span): (NodeId, Span),
        is_optional: bool,
    ) {
        self.found.push(ToolUse { target: Target::Member(keys), role, span, node, is_optional });
    }

    /// What is done with an expression, and whether that allows for `undefined`.
    fn role(&self, node: NodeId) -> (Role<'a>, bool) {
        let (holder, span) = self.script.holder(node);
        let is = |expression: &Expression| expression.span() == span;
        let tested = (Role::Tested, true);
        match self.script.semantic.nodes().kind(holder) {
            AstKind::CallExpression(call) if is(&call.callee) => {
                (Role::Called(call), call.optional)
            }
            AstKind::CallExpression(call) if self.lists_keys(call, span) => {
                (Role::Listed { is_by_function: true }, false)
            }
            AstKind::BinaryExpression(it) if it.operator == BinaryOperator::In && is(&it.right) => {
                (Role::Listed { is_by_function: false }, false)
            }
            AstKind::ForInStatement(it) if is(&it.right) => {
                (Role::Listed { is_by_function: false }, false)
            }
            AstKind::UnaryExpression(it) if it.operator.is_typeof() || it.operator.is_not() => {
                tested
            }
            AstKind::BinaryExpression(it) if it.operator.is_equality() => tested,
            AstKind::IfStatement(_) => tested,
            AstKind::ConditionalExpression(it) if is(&it.test) => tested,
            AstKind::LogicalExpression(it)
                if is(&it.left) && it.operator == LogicalOperator::And =>
            {
                tested
            }
            // In `a && tools.x`, the member has the role of the whole expression.
            AstKind::LogicalExpression(it) => match self.script.holder(holder) {
                (outer, whole) if is_test(self.script.semantic.nodes().kind(outer), whole) => {
                    tested
                }
                _ => (Role::Passed, is(&it.left)),
            },
            AstKind::AssignmentExpression(it) if it.left.span() == span => (Role::Assigned, true),
            _ => (Role::Passed, false),
        }
    }

    fn lists_keys(&self, call: &CallExpression<'a>, argument: Span) -> bool {
        matches!(&call.callee, Expression::StaticMemberExpression(it)
            if matches!(it.property.name.as_str(), "keys" | "hasOwn" | "getOwnPropertyNames")
                && self.script.global_name(&it.object) == Some("Object"))
            && call.arguments.first().map(Argument::span) == Some(argument)
    }
}

/// Whether a node takes only the truth of its part at `span`.
fn is_test(holder: AstKind, span: Span) -> bool {
    match holder {
        AstKind::IfStatement(_) => true,
        AstKind::UnaryExpression(it) => it.operator.is_not(),
        AstKind::ConditionalExpression(it) => it.test.span() == span,
        AstKind::LogicalExpression(it) => {
            it.operator == LogicalOperator::And && it.left.span() == span
        }
        _ => false,
    }
}

fn literal<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.without_parentheses() {
        Expression::StringLiteral(string) => Some(string.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|it| it.as_str()),
        _ => None,
    }
}
