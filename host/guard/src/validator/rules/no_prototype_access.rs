//! Refuses prototypes and constructors, which are the usual first step out of a JavaScript sandbox.

use oxc::{ast::AstKind, span::GetSpan};

use crate::{Context, Finding, Rule};

/// `no-prototype-access`: refuses the properties `__proto__`, `constructor` and `prototype`, in
/// destructuring and as constant computed keys too. Strings and keys of object literals pass, but
/// for `__proto__: value`, which sets the prototype.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoPrototypeAccess;

impl Rule for NoPrototypeAccess {
    fn name(&self) -> &str {
        "no-prototype-access"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let key = match node.kind() {
                AstKind::ObjectProperty(it)
                    if !it.computed
                        && !it.shorthand
                        && it.key.is_specific_static_name("__proto__") =>
                {
                    Some(("__proto__".into(), it.key.span()))
                }
                kind => cx.accessed_key(kind),
            };
            if let Some((key, span)) = key
                && matches!(&*key, "__proto__" | "constructor" | "prototype")
            {
                let message = format!("the property `{key}` is not allowed here");
                let help =
                    "use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead";
                cx.report(Finding::new("NO_PROTOTYPE_ACCESS", message).at(span).help(help));
            }
        }
    }
}
