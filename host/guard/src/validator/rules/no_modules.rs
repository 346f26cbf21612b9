//! Refuses imports, because a script is one text and has nothing to load.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, Expression},
    },
    span::{GetSpan, Span},
};

use crate::{Context, Finding, Rule};

/// What to write in place of Node's `crypto` module.
pub const INSTEAD_OF_NODE_CRYPTO: &str = "use the global `crypto`: `crypto.randomUUID()`, \
`Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(text))).toString('hex')`, or its \
`importKey`, `sign` and `verify` for HMAC; there is no MD5, and no cipher";

const INSTEAD_OF_ZLIB: &str = "use `DecompressionStream` or `CompressionStream`, as in `await new \
Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text()`";

/// `no-modules`: refuses `import` in every form but `import type`, and the global `require`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoModules;

impl Rule for NoModules {
    fn name(&self) -> &str {
        "no-modules"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let (what, module) = match node.kind() {
                AstKind::ImportDeclaration(it) => ("import", Some(it.source.value.as_str())),
                AstKind::ImportExpression(it) => ("import", literal(Some(&it.source))),
                AstKind::ImportMeta(_) => ("import", None),
                AstKind::ExportAllDeclaration(_) | AstKind::ExportFromDeclaration(_) => {
                    ("export … from", None)
                }
                _ => continue,
            };
            report(cx, what, module, node.span());
        }
        if !cx.environment().provides("require") && !cx.is_tested_with_typeof("require") {
            for ident in cx.script.uses_of_global("require") {
                let module = match cx.parent(ident.node_id.get()) {
                    AstKind::CallExpression(call) => call.arguments.first(),
                    _ => None,
                };
                report(
                    cx,
                    "require",
                    literal(module.and_then(Argument::as_expression)),
                    ident.span,
                );
            }
        }
    }
}

fn literal<'a>(expression: Option<&Expression<'a>>) -> Option<&'a str> {
    match expression? {
        Expression::StringLiteral(literal) => Some(literal.value.as_str()),
        _ => None,
    }
}

fn report(cx: &mut Context, what: &str, module: Option<&str>, span: Span) {
    let message = format!("`{what}` is not available: scripts cannot load modules");
    let help = match module.map(|name| name.trim_start_matches("node:")) {
        Some("crypto") => INSTEAD_OF_NODE_CRYPTO.to_owned(),
        Some("zlib" | "pako") => INSTEAD_OF_ZLIB.to_owned(),
        _ => format!("{}; `Buffer`, `URL` and `crypto` are globals", cx.suggest_tools("")),
    };
    cx.report(Finding::new("NO_MODULES", message).at(span).help(help));
}
