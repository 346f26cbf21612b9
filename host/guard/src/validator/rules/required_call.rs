//! Requires calls to a given function, for embedders whose scripts are pointless or unsafe without
//! them.

use oxc::{ast::AstKind, span::GetSpan};

use crate::{Context, Finding, Rule};

/// `required-call`: refuses a script with too few or too many calls to a global function. It counts
/// places in the text, not calls at run time. Calls through `tools` count for `callTool`.
#[derive(Clone, Debug)]
pub struct RequiredCall {
    /// The function's name.
    pub function: String,
    /// The fewest calls allowed.
    pub min: usize,
    /// The most calls allowed.
    pub max: Option<usize>,
}

impl RequiredCall {
    /// Requires at least one call to `function`.
    pub fn new(function: impl Into<String>) -> Self {
        Self { function: function.into(), min: 1, max: None }
    }
}

impl Rule for RequiredCall {
    fn name(&self) -> &str {
        "required-call"
    }

    fn check(&self, cx: &mut Context) {
        let Self { function, min, max } = self;
        let is_required = |callee| {
            cx.global_name(callee) == Some(function)
                || function == "callTool"
                    && cx.script.is_tool_function(callee.without_parentheses().span())
        };
        let calls: Vec<_> = cx
            .nodes()
            .filter_map(|node| match node.kind() {
                AstKind::CallExpression(call) if is_required(&call.callee) => Some(call.span),
                _ => None,
            })
            .collect();
        let count = calls.len();
        if count < *min {
            let message =
                format!("the script has {count} calls to `{function}`, and needs at least {min}");
            cx.report(
                Finding::new("REQUIRED_CALL", message)
                    .help(format!("call `{function}` by that name")),
            );
        } else if let Some(max) = max
            && let Some(&extra) = calls.get(*max)
        {
            let message =
                format!("the script has {count} calls to `{function}`, and may have at most {max}");
            cx.report(Finding::new("TOO_MANY_CALLS", message).at(extra).help("remove this call"));
        }
    }
}
