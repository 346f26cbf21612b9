//! What a script will find around it when it runs.

use crate::{
    DEFAULT_MAX_CODE_LENGTH, Issue, Refusal, RefusalKind,
    source::{Shapes, Source},
    syntax,
};

/// The prefix of the runtime names unless told otherwise.
pub const DEFAULT_PREFIX: &str = "__safe_";

/// The globals that every script may read, in byte order.
#[rustfmt::skip]
pub const STANDARD_GLOBALS: &[&str] = &[
    "AbortController", "AbortSignal", "AggregateError", "Array", "ArrayBuffer",
    "AsyncDisposableStack", "BigInt", "BigInt64Array", "BigUint64Array", "Blob", "Boolean",
    "Buffer", "CompressionStream", "DOMException", "DataView", "Date", "DecompressionStream",
    "DisposableStack", "Error", "EvalError", "FinalizationRegistry", "Float16Array", "Float32Array",
    "Float64Array", "Function", "Infinity", "Int16Array", "Int32Array", "Int8Array", "Intl",
    "Iterator", "JSON", "Map", "Math", "NaN", "Number", "Object", "Promise", "Proxy", "RangeError",
    "ReadableStream", "ReferenceError", "Reflect", "RegExp", "Response", "Set", "SharedArrayBuffer",
    "String", "SuppressedError", "Symbol", "SyntaxError", "TextDecoder", "TextDecoderStream",
    "TextEncoder", "TextEncoderStream", "TransformStream", "TypeError", "URIError", "URL",
    "URLSearchParams", "Uint16Array", "Uint32Array", "Uint8Array", "Uint8ClampedArray", "WeakMap",
    "WeakRef", "WeakSet", "WritableStream", "atob", "btoa", "callTool", "clearImmediate",
    "clearInterval", "clearTimeout", "console", "crypto", "decodeURI", "decodeURIComponent",
    "encodeURI", "encodeURIComponent", "escape", "globalThis", "isFinite", "isNaN", "load",
    "parallel", "parseFloat", "parseInt", "performance", "queueMicrotask", "setImmediate",
    "setInterval", "setTimeout", "store", "structuredClone", "tools", "undefined", "unescape",
];

/// The facts about one run that the guard checks a script against.
#[derive(Clone, Copy, Debug)]
pub struct Environment<'a> {
    /// Names that the embedder provides beyond [`STANDARD_GLOBALS`].
    pub globals: &'a [String],
    /// The tools that exist. With `None`, tool names are not checked.
    pub tools: Option<&'a [&'a str]>,
    /// The longest script accepted, in bytes.
    pub max_code_length: usize,
}

impl Default for Environment<'_> {
    fn default() -> Self {
        Self { globals: &[], tools: None, max_code_length: DEFAULT_MAX_CODE_LENGTH }
    }
}

impl Environment<'_> {
    /// Whether the embedder supplies its own global of this name.
    pub fn provides(&self, name: &str) -> bool {
        self.globals.iter().any(|global| global == name)
    }

    /// Checks the script's length, and takes its code out of any Markdown around it.
    pub(crate) fn checked_source<'s>(&self, script: &'s str) -> Result<Source<'s>, Refusal> {
        self.check_length(script)?;
        self.source(script, Shapes::Any)
    }

    pub(crate) fn source<'s>(
        &self,
        script: &'s str,
        shapes: Shapes,
    ) -> Result<Source<'s>, Refusal> {
        let mut source = Source::new(script, shapes)?;
        source.has_own_tools = self.provides("tools");
        Ok(source)
    }

    pub(crate) fn check_length(&self, script: &str) -> Result<(), Refusal> {
        let (length, cap) = (script.len(), self.max_code_length);
        if length <= cap {
            return Ok(());
        }
        let message = format!("the script is {length} bytes long, over the limit of {cap}");
        Err(Issue::error("SOURCE_TOO_LONG", message)
            .help("fetch data with a tool instead of writing it into the script, or split the work")
            .refuse(RefusalKind::SourceLimit))
    }
}

/// The globals that a trusted prelude declares or assigns, sorted, for [`Environment::globals`].
///
/// ```
/// let names = fuelcell_guard::declared_globals("const a = 1; globalThis.b = () => { let c }")?;
/// assert_eq!(names, ["a", "b"]);
/// # Ok::<(), fuelcell_guard::Refusal>(())
/// ```
///
/// # Errors
/// If the prelude is not JavaScript, or is nested too deeply.
pub fn declared_globals(prelude: &str) -> Result<Vec<String>, Refusal> {
    let source = Source::new(prelude, Shapes::Plain)?;
    syntax::read(&source, Shapes::Plain, |script| {
        let scoping = script.semantic.scoping();
        let declared = scoping.get_bindings(scoping.root_scope_id()).keys();
        let mut names: Vec<String> = declared.map(|name| name.to_string()).collect();
        names.extend(script.assigned_globals());
        names.sort_unstable();
        names.dedup();
        Ok(names)
    })
}
