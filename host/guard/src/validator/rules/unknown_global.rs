//! Finds misspelt and missing names before any tool has been called.

use std::cell::LazyCell;

use oxc::{
    ast::AstKind,
    semantic::{NodeId, ScopeFlags},
    span::GetSpan,
};

use crate::{
    Context, Finding, Rule, STANDARD_GLOBALS,
    syntax::{SHELL_HELP, is_shell},
    validator::{
        nearest::Form,
        suggest::{did_you_mean, help_for_agent_tool},
    },
};

/// The globals with which scripts reach the outside world in other runtimes.
const IO_GLOBALS: &[&str] = &[
    "Bun",
    "Deno",
    "EventSource",
    "Request",
    "WebSocket",
    "XMLHttpRequest",
    "__dirname",
    "__filename",
    "child_process",
    "document",
    "fetch",
    "fs",
    "http",
    "https",
    "localStorage",
    "navigator",
    "os",
    "sessionStorage",
];

/// Libraries and platform classes that scripts expect to find.
#[rustfmt::skip]
const MISSING_GLOBALS: &[&str] = &[
    "$", "CustomEvent", "DOMParser", "Decimal", "Event", "EventEmitter", "EventTarget", "File",
    "FileReader", "FormData", "Papa", "Temporal", "WebAssembly", "Worker", "_", "cheerio",
    "dateFns", "dayjs", "lodash", "luxon", "moment",
];

/// Bounds on the declared names that help may suggest, since each is compared with every unknown
/// name.
const MAX_CANDIDATES: usize = 500;
const MAX_CANDIDATE_BYTES: usize = 8192;

/// `unknown-global`: refuses reading a name that is neither provided, declared nor assigned, unless
/// the script tests it with `typeof`.
#[derive(Clone, Debug)]
pub struct UnknownGlobal {
    /// Whether the [`STANDARD_GLOBALS`] are provided. They are by default.
    pub standard: bool,
    /// More provided names, beside those of the [`Environment`](crate::Environment).
    pub allowed: Vec<String>,
    /// Whether help may suggest `setTimeout`. It may by default.
    pub suggest_timers: bool,
}

impl Default for UnknownGlobal {
    fn default() -> Self {
        Self { standard: true, allowed: Vec::new(), suggest_timers: true }
    }
}

impl Rule for UnknownGlobal {
    fn name(&self) -> &str {
        "unknown-global"
    }

    fn check(&self, cx: &mut Context) {
        let (script, scoping, nodes) = (cx.script, cx.semantic().scoping(), cx.semantic().nodes());
        let mut unknown: Vec<_> = (scoping.root_unresolved_references().iter())
            .filter(|(name, _)| !self.provides(name, cx) && !cx.is_tested_with_typeof(name))
            .collect();
        unknown.sort_unstable_by_key(|(_, uses)| uses.first());

        // A shell command such as `ls -la` parses as a subtraction, so it gets as far as this rule.
        if let Some((name, uses)) = unknown.first()
            && let text = script.reader.source.text()
            && text.trim_start().starts_with(name.as_str())
            && is_shell(text)
            && !script.assigned_globals().contains(name.as_str())
        {
            let span = nodes.kind(scoping.get_reference(uses[0]).node_id()).span();
            let finding = Finding::new("UNKNOWN_GLOBAL", format!("`{name}` is not defined"));
            return cx.report(finding.at(span).help(SHELL_HELP));
        }
        let assigned = LazyCell::new(|| script.assigned_globals());
        // Inside `with`, any name may be a property.
        let is_with = |scope| scoping.scope_flags(scope).contains(ScopeFlags::With);
        for (name, uses) in unknown {
            let mut uses = uses.iter().map(|&id| scoping.get_reference(id));
            if !cx.is_full()
                && !assigned.contains(name.as_str())
                && let Some(read) =
                    uses.find(|it| !scoping.scope_ancestors(it.scope_id()).any(is_with))
            {
                let finding = Finding::new("UNKNOWN_GLOBAL", format!("`{name}` is not defined"));
                let node = read.node_id();
                cx.report(finding.at(nodes.kind(node).span()).help(self.help(name, node, cx)));
            }
        }
    }
}

impl UnknownGlobal {
    fn provides(&self, name: &str, cx: &Context) -> bool {
        (self.standard && STANDARD_GLOBALS.binary_search(&name).is_ok())
            || name == "arguments"
            || cx.environment().provides(name)
            || self.allowed.iter().any(|allowed| allowed == name)
    }

    fn help(&self, name: &str, node: NodeId, cx: &Context) -> String {
        let (scoping, nodes, env) =
            (cx.semantic().scoping(), cx.semantic().nodes(), cx.environment());
        let scopes = scoping.scope_ancestors(nodes.get_node(node).scope_id());
        let visible = scopes.flat_map(|scope| scoping.iter_bindings_in(scope)).take(MAX_CANDIDATES);
        let mut bytes = 0;
        let candidates = (visible.map(|symbol| scoping.symbol_name(symbol)))
            .take_while(|name| {
                bytes += name.len();
                bytes <= MAX_CANDIDATE_BYTES
            })
            .chain(env.globals.iter().chain(&self.allowed).map(String::as_str))
            .chain(STANDARD_GLOBALS.iter().copied().filter(|_| self.standard));
        let is_function = matches!(nodes.parent_kind(node), AstKind::CallExpression(call)
            if call.callee.is_specific_id(name));

        match name {
            _ if IO_GLOBALS.contains(&name) => cx.suggest_tools(name),
            "process" => cx.help_for_process(node),
            "axios" | "Headers" => {
                format!("it is not provided; {}", cx.suggest_tools(name))
            }
            "module" | "exports" => "give the script's result with `return`".to_owned(),
            "window" | "global" | "self" => "use globals by their plain names".to_owned(),
            "sleep" | "delay" if !self.suggest_timers => {
                "remove it: a script cannot wait for a time here".to_owned()
            }
            "sleep" | "delay" => {
                "to wait, use `await new Promise(done => setTimeout(done, ms))`".to_owned()
            }
            "print" | "alert" => "use `console.log`".to_owned(),
            "True" | "False" => format!("did you mean `{}`?", name.to_lowercase()),
            "None" | "nil" => "did you mean `null`?".to_owned(),
            _ if scoping.symbol_names().any(|declared| declared == name) => {
                "it is declared in another block or function; declare it where both can see it"
                    .to_owned()
            }
            _ => match (
                help_for_foreign_global(name, is_function),
                help_for_bare_tool(name, node, is_function, cx),
            ) {
                (Some(help), Some(tool)) if is_function => format!("{help}; {tool}"),
                (_, Some(tool)) => tool,
                (Some(help), None) => help.to_owned(),
                _ if let Some(help) = help_for_agent_tool(name) => help.to_owned(),
                _ if MISSING_GLOBALS.contains(&name) => {
                    "it is not provided, and cannot be loaded; use plain JavaScript".to_owned()
                }
                _ => did_you_mean(name, candidates).unwrap_or_else(|| match name {
                    "api" | "mcp" => cx.suggest_tools(name),
                    _ => "declare it with `const` or `let`".to_owned(),
                }),
            },
        }
    }
}

/// Help for a tool or a namespace that is used without `tools`.
fn help_for_bare_tool(name: &str, node: NodeId, is_function: bool, cx: &Context) -> Option<String> {
    let written = match cx.parent(node) {
        _ if is_function => name.to_owned(),
        AstKind::StaticMemberExpression(it) => format!("{name}:{}", it.property.name),
        _ => return None,
    };
    let mut parts = cx.environment().tools?.iter().flat_map(|tool| tool.split([':', '.']));
    parts.any(|part| part.len() == name.len() && part.replace('-', "_") == name).then(|| {
        let nearest = cx.nearest(cx.tool_names(), &written, Form::Member);
        format!("tools are members of `tools`: {nearest}")
    })
}

/// Help for a global of another runtime for model-written scripts. Most are also likely names for
/// a variable, so they count only when called.
fn help_for_foreign_global(name: &str, is_called: bool) -> Option<&'static str> {
    Some(match name {
        "ALL_TOOLS" | "TOOLS" | "listTools" | "list_tools" | "searchTools" | "describeTool" => {
            "`Object.keys(tools)` lists the tools and their namespaces"
        }
        "call_tool" | "callMCPTool" | "codemode" | "functions" | "invokeTool" | "useTool" => {
            "call a tool as a member of `tools`, as in `await tools.name(args)`"
        }
        _ if !is_called => return None,
        "text" | "output" | "emit" | "notify" | "display" | "echo" | "puts" | "println" => {
            "give the script's result with `return`, and print with `console.log`"
        }
        "final_answer" | "finalAnswer" | "submit" => "give the script's result with `return`",
        "image" | "audio" | "generatedImage" => {
            "a script gives only JSON; `return` the data, or pass it to a tool"
        }
        "exit" | "quit" => "`return` to finish, or `throw` to fail",
        "yield_control" => "remove it: the result is given when the script ends",
        _ => return None,
    })
}
