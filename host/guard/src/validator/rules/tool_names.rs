//! Checks the names of tools, so that a wrong one is found before any other call has taken effect.

use std::{cell::LazyCell, collections::HashSet};

use oxc::{
    ast::{AstKind, ast::Statement},
    span::{GetSpan, Span},
};

use crate::{
    Context, Finding, Rule,
    issue::MAX_ISSUES,
    syntax::{Key, Role, Target, ToolUse},
    validator::{
        nearest::{Form, Names},
        suggest::help_for_agent_tool,
        tool_calls::Resolution,
    },
};

/// `tool-names`: checks a literal name in `callTool`, and a member of `tools`, against the tools of
/// the [`Environment`](crate::Environment), when they are known, and against an allow-list.
#[derive(Clone, Debug, Default)]
pub struct ToolNames {
    /// Refuses a name that is not a literal, and passing on `callTool`, `tools` or a namespace.
    pub require_literal: bool,
    /// The only names allowed. It binds computed names only together with `require_literal`.
    pub allowed: Option<Vec<String>>,
}

impl Rule for ToolNames {
    fn name(&self) -> &str {
        "tool-names"
    }

    fn check(&self, cx: &mut Context) {
        let script = cx.script;
        if self.require_literal
            && let Some(span) = read_before_replaced(cx)
        {
            let finding = Finding::new("DYNAMIC_TOOL_NAME", "`tools` is both read and replaced");
            cx.report(finding.at(span).help("declare your own with `const` or `let`"));
        }
        if script.tool_uses().is_empty() {
            return;
        }
        let tested = tested_keys(cx);
        let allowed: Vec<&str> = self.allowed.iter().flatten().map(String::as_str).collect();
        let allowed = LazyCell::new(|| Names::new(&allowed));
        // `Object.keys(tools)` is refused under an allow-list, because the script could have
        // replaced that function in a way that the guard cannot see.
        let may_list = self.require_literal && self.allowed.is_none() && is_object_intact(cx);
        // An allow-list must not rest on a guess that a member is `undefined`.
        let inspects_tools =
            self.allowed.is_none() && script.tool_uses().iter().any(|it| is_inspection(it, cx));
        let (mut reported, mut warnings) = (HashSet::new(), 0);
        for usage in script.tool_uses() {
            if cx.is_full() {
                return;
            }
            let keys = match &usage.target {
                Target::CallTool(name) => name.as_slice(),
                Target::Member(keys) => keys,
            };
            let is_tested = |key: &Key| key.text.is_some_and(|it| tested.contains(it));
            let is_restricted = self.require_literal || self.allowed.is_some();
            let may_call = match usage.role {
                Role::Called(_) | Role::Passed | Role::Assigned => true,
                Role::Listed { is_by_function } => is_by_function && !may_list,
                Role::Named | Role::Tested => false,
            };
            // A key that has been reported is skipped, since a constant's uses share its keys.
            if keys.iter().any(|key| reported.contains(&key.span))
                || matches!(usage.target, Target::Member(_))
                    && keys.iter().all(is_tested)
                    && !(is_restricted && may_call)
            {
                continue;
            }
            let form = if let Target::Member(_) = usage.target { Form::Member } else { Form::Name };
            let last = keys.last().map_or(usage.span, |key| key.span);
            let (finding, span) = match cx.resolve(usage) {
                Resolution::Nothing(index) if !is_tested(&keys[index]) => {
                    let throws = index + 1 < keys.len() || needs_value(usage, cx);
                    // A constant is judged by its uses.
                    if !throws && matches!(usage.role, Role::Named)
                        || inspects_tools && warnings >= MAX_ISSUES
                    {
                        continue;
                    }
                    let (finding, span) = (unknown_member(keys, cx), keys[index].span);
                    // A script that inspects `tools` may avoid the missing member, so it only gets
                    // a warning.
                    if inspects_tools && !(throws && cx.always_runs(usage.node)) {
                        warnings += 1;
                        cx.warn(finding.at(span));
                        continue;
                    }
                    (finding, span)
                }
                Resolution::Tool(name) | Resolution::FunctionOf(name)
                    if may_call && self.allowed.as_ref().is_some_and(|it| !has(it, &name)) =>
                {
                    let message = format!("the tool {name:?} is not allowed here");
                    let help = cx.nearest(&allowed, &name, form);
                    (Finding::new("TOOL_NOT_ALLOWED", message).help(help), last)
                }
                Resolution::Tool(name)
                    if form == Form::Name
                        && cx.environment().tools.is_some_and(|it| !has(it, &name)) =>
                {
                    (unknown(&format!("named {name:?}"), &name, form, cx), last)
                }
                resolution if self.require_literal && is_dynamic(usage, &resolution, may_call) => {
                    let computed = keys.iter().find(|key| key.text.is_none());
                    (
                        dynamic(usage, computed.is_none(), may_list, cx),
                        computed.map_or(usage.span, |key| key.span),
                    )
                }
                _ => continue,
            };
            reported.insert(span);
            cx.report(finding.at(span));
        }
    }
}

fn has(names: &[impl AsRef<str>], name: &str) -> bool {
    names.iter().any(|it| it.as_ref() == name)
}

/// Whether a use may call a tool that the text does not name. An assignment counts, because a
/// function that is stored in `tools` gets all of it as `this`.
fn is_dynamic(usage: &ToolUse, resolution: &Resolution, may_call: bool) -> bool {
    matches!(usage.role, Role::Assigned) || may_call && matches!(resolution, Resolution::Many)
}

fn needs_value(usage: &ToolUse, cx: &Context) -> bool {
    let is_expression = cx.semantic().nodes().kind(usage.node).span() == usage.span;
    matches!(usage.role, Role::Listed { .. }) || is_expression && cx.needs_value(usage.node)
}

/// Whether a use may tell the script which tools there are.
fn is_inspection<'a>(usage: &ToolUse<'a>, cx: &Context<'_, 'a>) -> bool {
    let Target::Member(keys) = &usage.target else { return false };
    match usage.role {
        Role::Called(_) => keys.last().is_some_and(|key| key.text == Some("hasOwnProperty")),
        Role::Named => false,
        Role::Passed => {
            !needs_value(usage, cx) && !matches!(cx.resolve(usage), Resolution::Tool(_))
        }
        Role::Tested | Role::Listed { .. } | Role::Assigned => true,
    }
}

fn dynamic(usage: &ToolUse, is_written_out: bool, may_list: bool, cx: &Context) -> Finding {
    let (holder, _) = cx.holder(usage.node);
    let is_variable =
        matches!(cx.parent(holder), AstKind::VariableDeclaration(it) if !it.kind.is_const());
    let is_argument = matches!(cx.parent(usage.node), AstKind::CallExpression(_));
    let help = match (&usage.target, usage.role) {
        (Target::CallTool(_), _) => "write each call out, as in `callTool('users:list', args)`",
        (_, Role::Passed) if is_written_out && is_variable => "declare it with `const`",
        (_, Role::Passed) if is_written_out && is_argument && may_list => {
            "to see the names, use `Object.keys(tools)`, or the same on a namespace; write each \
             call out, as in `tools.users.list(args)`"
        }
        _ => "write each call out, as in `tools.users.list(args)`",
    };
    Finding::new("DYNAMIC_TOOL_NAME", "a tool's name must be a literal string here").help(help)
}

fn unknown_member(keys: &[Key], cx: &Context) -> Finding {
    let keys: Vec<&str> = keys.iter().map_while(|key| key.text).collect();
    let written = crate::validator::nearest::member(keys.iter().copied());
    unknown(&format!("`{written}`"), &keys.join(":"), Form::Member, cx)
}

fn unknown(shown: &str, name: &str, form: Form, cx: &Context) -> Finding {
    let help = help_for_agent_tool(name)
        .map_or_else(|| cx.nearest(cx.tool_names(), name, form), str::to_owned);
    Finding::new("UNKNOWN_TOOL", format!("there is no tool {shown}")).help(help)
}

/// The keys that the script knows may be missing, as in `typeof tools.x` or `'x' in tools`.
fn tested_keys<'a>(cx: &Context<'_, 'a>) -> HashSet<&'a str> {
    let (mut tested, mut is_listed) = (HashSet::new(), false);
    for usage in cx.script.tool_uses() {
        let Target::Member(keys) = &usage.target else { continue };
        let last = keys.last().and_then(|key| key.text);
        tested.extend(last.filter(|_| usage.is_optional));
        is_listed |= matches!(usage.role, Role::Listed { .. }) || last == Some("hasOwnProperty");
    }
    if is_listed {
        tested.extend(cx.nodes().filter_map(|node| match (node.kind(), cx.parent(node.id())) {
            (
                AstKind::StringLiteral(it),
                AstKind::BinaryExpression(_) | AstKind::CallExpression(_),
            ) => Some(it.value.as_str()),
            _ => None,
        }));
    }
    tested
}

/// Whether the script does nothing with `Object` but call its functions.
fn is_object_intact(cx: &Context) -> bool {
    cx.script.uses_of_global("Object").all(|ident| {
        let (member, _) = cx.script.holder(ident.node_id.get());
        matches!(cx.semantic().nodes().kind(member), AstKind::StaticMemberExpression(it)
            if it.property.name != "valueOf"
                && matches!(cx.parent(member), AstKind::CallExpression(_)))
    })
}

/// In a script that assigns to the global `tools`, a use that may still get the real one.
fn read_before_replaced(cx: &Context) -> Option<Span> {
    let mut uses = cx.script.uses_of_global("tools").peekable();
    uses.peek().filter(|_| !cx.environment().provides("tools") && cx.script.assigns_tools())?;
    let (target, end) = (cx.script.program.body.iter())
        .find_map(|statement| {
            let Statement::ExpressionStatement(it) = statement else { return None };
            let AstKind::AssignmentExpression(it) = AstKind::from_expression(&it.expression) else {
                return None;
            };
            let is_ours = it.operator.is_assign() && cx.text(it.left.span()) == "tools";
            is_ours.then(|| (it.left.span(), it.span.end))
        })
        .unwrap_or((Span::default(), u32::MAX));
    let is_hoisted = |node| {
        let mut ancestors = cx.semantic().nodes().ancestor_kinds(node);
        ancestors.any(|kind| matches!(kind, AstKind::Function(it) if it.is_declaration()))
    };
    let early =
        uses.find(|it| it.span != target && (it.span.start < end || is_hoisted(it.node_id.get())));
    early.map(|it| it.span)
}
