//! What a rule can ask about a script, and how it reports.

use std::{borrow::Cow, cell::OnceCell, collections::HashMap};

use oxc::{
    ast::{
        AstKind,
        ast::{Expression, IdentifierReference},
    },
    semantic::{AstNode, NodeId, Semantic},
    span::Span,
};

use super::{nearest::Names, tool_calls::MemberCache};
use crate::{Environment, Issue, Severity, ToolPath, issue::MAX_ISSUES, syntax::Script};

/// The script that a [`Rule`](super::Rule) is checking.
pub struct Context<'c, 'a> {
    pub(super) script: &'c Script<'a>,
    pub(super) transformer_prefix: Option<&'c str>,
    /// The severity of the rule that is running.
    pub(super) severity: Severity,
    env: &'c Environment<'c>,
    findings: Vec<(Severity, Finding)>,
    counts: [usize; 3],
    // These three are worked out from the names of the tools, each when it is first needed.
    pub(super) members: MemberCache<'c>,
    pub(super) names: OnceCell<Names<'c>>,
    pub(super) paths: OnceCell<HashMap<&'c str, ToolPath>>,
}

/// What a rule found. The validator adds the severity, and maps the span to the text as sent.
#[derive(Clone, Debug)]
pub struct Finding {
    code: Cow<'static, str>,
    message: String,
    help: Option<String>,
    span: Option<Span>,
}

impl Finding {
    /// A finding about the script as a whole. `message` says what is wrong.
    pub fn new(code: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), help: None, span: None }
    }

    /// Points at a node.
    #[must_use]
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Says what to write instead.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl<'c, 'a> Context<'c, 'a> {
    pub(super) fn new(
        script: &'c Script<'a>,
        env: &'c Environment,
        prefix: Option<&'c str>,
    ) -> Self {
        let severity = Severity::Error;
        Self {
            script,
            env,
            transformer_prefix: prefix,
            severity,
            findings: Vec::new(),
            counts: [0; 3],
            members: MemberCache::default(),
            names: OnceCell::new(),
            paths: OnceCell::new(),
        }
    }

    /// Records a finding. Where two rules of one severity object to the same span, the first is kept.
    pub fn report(&mut self, finding: Finding) {
        let repeats = |(severity, other): &(Severity, Finding)| {
            *severity == self.severity && other.span.is_some() && other.span == finding.span
        };
        if !self.is_full() && !self.findings.iter().any(repeats) {
            self.counts[self.severity as usize] += 1;
            self.findings.push((self.severity, finding));
        }
    }

    /// Records a finding that is at most a warning, whatever the severity of its rule.
    pub fn warn(&mut self, finding: Finding) {
        let own = self.severity;
        self.severity = own.max(Severity::Warning);
        self.report(finding);
        self.severity = own;
    }

    /// Whether further findings of this rule would be dropped, so that it can skip costly work.
    pub fn is_full(&self) -> bool {
        self.counts[self.severity as usize] >= MAX_ISSUES
    }

    /// Every node of the tree, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = &'c AstNode<'a>> + use<'c, 'a> {
        self.semantic().nodes().iter()
    }

    /// The tree, its scopes and its symbols.
    pub fn semantic(&self) -> &'c Semantic<'a> {
        &self.script.semantic
    }

    /// The globals and tools that the script will have.
    pub fn environment(&self) -> &'c Environment<'c> {
        self.env
    }

    /// The text of a node.
    pub fn text(&self, span: Span) -> &'a str {
        span.source_text(self.script.text())
    }

    /// Whether a name refers to nothing that the script declares.
    pub fn is_global(&self, ident: &IdentifierReference) -> bool {
        self.script.is_global(ident)
    }

    /// The name of the global that an expression is, be it `name` or `globalThis.name`.
    pub fn global_name(&self, expression: &Expression<'a>) -> Option<&'a str> {
        self.script.global_name(expression)
    }

    /// The node that holds this one, parentheses aside.
    pub fn parent(&self, node: NodeId) -> AstKind<'a> {
        let nodes = self.semantic().nodes();
        let is_parentheses = |kind: &AstKind| matches!(kind, AstKind::ParenthesizedExpression(_));
        nodes.ancestor_kinds(node).find(|kind| !is_parentheses(kind)).unwrap_or(nodes.kind(node))
    }

    /// The node that holds an expression, and the span that it holds. Parentheses and the wrapper
    /// of an optional chain count as part of the expression.
    pub fn holder(&self, expression: NodeId) -> (NodeId, Span) {
        self.script.holder(expression)
    }

    pub(super) fn is_typeof_operand(&self, node: NodeId) -> bool {
        matches!(self.parent(node), AstKind::UnaryExpression(it) if it.operator.is_typeof())
    }

    /// Whether the script checks that a global exists, and so knows that it may not.
    pub(super) fn is_tested_with_typeof(&self, name: &str) -> bool {
        self.script.uses_of_global(name).any(|ident| self.is_typeof_operand(ident.node_id.get()))
    }

    pub(super) fn into_issues(mut self) -> Vec<Issue> {
        self.findings
            .sort_by_key(|(severity, it)| (*severity, it.span.map_or(u32::MAX, |s| s.start)));
        let issue = |(severity, Finding { code, message, help, span })| {
            let position = span.map(|span| self.script.position(span));
            Issue { code: Cow::into_owned(code), severity, message, help, position }
        };
        self.findings.into_iter().map(issue).collect()
    }
}
