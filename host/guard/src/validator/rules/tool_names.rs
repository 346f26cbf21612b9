//! A call to a tool that does not exist is better found before any other has taken effect.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, Expression, IdentifierReference},
    },
    span::GetSpan,
};

use crate::{
    Context, Finding, Rule,
    validator::suggest::{did_you_mean, list_tools},
};

/// `tool-names`: checks a literal name in `callTool` against the tools of the
/// [`Environment`](crate::Environment), when they are known, and against an allow-list.
#[derive(Clone, Debug, Default)]
pub struct ToolNames {
    /// Refuses a name that is not a literal, and any use of `callTool` but a direct call.
    pub require_literal: bool,
    /// The only names allowed. It binds computed names only together with `require_literal`.
    pub allowed: Option<Vec<String>>,
}

impl Rule for ToolNames {
    fn name(&self) -> &str {
        "tool-names"
    }

    fn check(&self, cx: &mut Context) {
        for ident in cx.script.uses_of_global("callTool") {
            if !cx.is_full()
                && let Some(finding) = self.check_use(ident, cx)
            {
                cx.report(finding);
            }
        }
    }
}

impl ToolNames {
    fn check_use(&self, ident: &IdentifierReference, cx: &Context) -> Option<Finding> {
        let call = match cx.parent(ident.node_id.get()) {
            AstKind::CallExpression(call) if call.callee.span().contains_inclusive(ident.span) => {
                Some(call)
            }
            _ => None,
        };
        let argument = call.and_then(|call| call.arguments.first());
        let span = argument.map_or(ident.span, GetSpan::span);
        let literal = argument.and_then(Argument::as_expression).and_then(|it| {
            match it.without_parentheses() {
                Expression::StringLiteral(string) => Some(string.value),
                Expression::TemplateLiteral(template) => template.single_quasi(),
                _ => None,
            }
        });
        let finding = match literal {
            Some(name) => self.check_name(&name, cx),
            None if self.require_literal && !cx.is_typeof_operand(ident.node_id.get()) => Some(
                Finding::new("DYNAMIC_TOOL_NAME", "a tool's name must be a literal string here")
                    .help("write each call out, as in `callTool('users:list', args)`"),
            ),
            None => None,
        };
        Some(finding?.at(span))
    }

    fn check_name(&self, name: &str, cx: &Context) -> Option<Finding> {
        let help = |tools: &[&str]| {
            did_you_mean(name, tools.iter().copied()).unwrap_or_else(|| list_tools(tools))
        };
        if let Some(allowed) =
            self.allowed.as_ref().filter(|list| !list.iter().any(|it| it == name))
        {
            let allowed: Vec<&str> = allowed.iter().map(String::as_str).collect();
            let message = format!("the tool {name:?} is not allowed here");
            return Some(Finding::new("TOOL_NOT_ALLOWED", message).help(help(&allowed)));
        }
        let tools = cx.environment().tools.filter(|tools| !tools.contains(&name))?;
        Some(
            Finding::new("UNKNOWN_TOOL", format!("there is no tool named {name:?}"))
                .help(help(tools)),
        )
    }
}
