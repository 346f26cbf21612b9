//! Turns a script into a function body whose loops are counted.
//!
//! JavaScript is edited as text, so all that is not touched reaches the engine as it was written.
//! Only a tree that no longer matches its text, after types or a visitor, is printed first.

mod entry;
mod globals;
mod indent;
mod loops;
mod print;
mod visitor;

use std::{ops::Range, sync::Arc};

use oxc::span::Span;
use serde::Deserialize;

pub use visitor::Visitor;

use crate::{
    ConfigError, DEFAULT_PREFIX, Environment, Location, Refusal, RefusalKind, location,
    source::{Edits, Shapes, Source},
    syntax::{self, CLOSING, Language, OPENING, Script},
    validator::reserved_names,
};

/// JavaScript that defines `installRuntime`, which provides the runtime names in another engine.
pub const REFERENCE_RUNTIME: &str = include_str!("runtime.js");

/// Rewrites scripts for an engine. Cheap to clone.
///
/// ```
/// let transformed = fuelcell_guard::Transformer::default().transform("while (more()) n++")?;
/// assert_eq!(
///     transformed.code,
///     "async function __ag_main() {\n  while (more()) { __safe_tick(); n++ }\n}"
/// );
/// # Ok::<(), fuelcell_guard::Refusal>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Transformer(Arc<TransformOptions>);

/// What a [`Transformer`] does. Everything is on by default.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TransformOptions {
    /// Puts the script in `async function __ag_main() {…}`. Without it the output is the body alone.
    pub wrap_in_main: bool,
    /// Renames the global `callTool`.
    pub transform_call_tool: bool,
    /// Counts every loop body entered.
    pub transform_loops: bool,
    /// Renames the global `console`.
    pub transform_console: bool,
    /// Starts each runtime name, and no name of the script's. `__safe_` by default.
    pub prefix: String,
    /// Run in order, after types are stripped and before the changes above.
    #[serde(skip)]
    pub additional_transforms: Vec<Visitor>,
}

/// The output of [`Transformer::transform`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transformed {
    /// Plain JavaScript.
    pub code: String,
}

/// Who the output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// An engine that takes a function body, and wraps it itself.
    Body,
    /// A reader, or an engine that will call `__ag_main`.
    Declaration,
}

impl Default for TransformOptions {
    fn default() -> Self {
        Self {
            wrap_in_main: true,
            transform_call_tool: true,
            transform_loops: true,
            transform_console: true,
            prefix: DEFAULT_PREFIX.to_owned(),
            additional_transforms: Vec::new(),
        }
    }
}

impl Transformer {
    /// A transformer with these options.
    ///
    /// # Errors
    /// If the prefix cannot start an identifier.
    pub fn new(options: TransformOptions) -> Result<Self, ConfigError> {
        let is_letter = |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$');
        let prefix = &options.prefix;
        if prefix.starts_with(is_letter)
            && prefix.chars().all(|c| is_letter(c) || c.is_ascii_digit())
        {
            Ok(Self(Arc::new(options)))
        } else {
            Err(ConfigError::BadPrefix(options.prefix))
        }
    }

    /// The options in force.
    pub fn options(&self) -> &TransformOptions {
        &self.0
    }

    /// Transforms a script in the default [`Environment`].
    ///
    /// # Errors
    /// If the script does not parse, is over a source limit, or uses a reserved name.
    pub fn transform(&self, script: &str) -> Result<Transformed, Refusal> {
        self.transform_in(script, &Environment::default())
    }

    /// Transforms a script.
    ///
    /// # Errors
    /// As for [`transform`](Self::transform).
    pub fn transform_in(&self, script: &str, env: &Environment) -> Result<Transformed, Refusal> {
        let source = env.checked_source(script)?;
        let rewrite = |script: &Script| self.rewrite(script, env, Layout::Declaration);
        syntax::read(&source, Shapes::Any, rewrite).map(|code| Transformed { code })
    }

    /// Maps a place in [`Transformed::code`] back to the text as sent. `line` counts from 1, and
    /// `column` counts bytes from 1.
    pub fn locate(
        &self,
        script: &str,
        env: &Environment,
        line: u32,
        column: u32,
    ) -> Option<Location> {
        let source = env.checked_source(script).ok()?;
        self.map_back(&source, env, Layout::Declaration, line, column)
    }

    pub(crate) fn prefix(&self) -> &str {
        &self.0.prefix
    }

    pub(crate) fn rewrite(
        &self,
        script: &Script,
        env: &Environment,
        layout: Layout,
    ) -> Result<String, Refusal> {
        let issues = reserved_names(script, self.prefix());
        if !issues.is_empty() {
            return Err(Refusal { kind: RefusalKind::Validation, issues });
        }
        if self.edits_in_place(script) {
            return Ok(self.edits(script, env, layout).apply(script.text()));
        }
        let (printed, _) = print::reprint(script, &self.0.additional_transforms, false)?;
        Ok(self.edits(&printed, env, layout).apply(printed.text()))
    }

    /// Finds the place in `source` that produced a line and a column of the output.
    pub(crate) fn map_back(
        &self,
        source: &Source,
        env: &Environment,
        layout: Layout,
        line: u32,
        column: u32,
    ) -> Option<Location> {
        let found = syntax::read(source, Shapes::Any, |script| {
            let offset = self.trace(script, env, layout, line, column)?;
            Ok(offset.map(|offset| location::describe(script, offset)))
        });
        found.ok()?
    }

    /// The offset in `script` that produced a line and a column of the output.
    fn trace(
        &self,
        script: &Script,
        env: &Environment,
        layout: Layout,
        line: u32,
        column: u32,
    ) -> Result<Option<u32>, Refusal> {
        let trace = |script: &Script| {
            let edits = self.edits(script, env, layout);
            let in_output = location::offset_of(&edits.apply(script.text()), line, column)?;
            let offset = edits.byte_before(in_output).start;
            // The wrapper is nowhere in the script.
            (OPENING.len()..script.text().len() - CLOSING.len()).contains(&offset).then_some(offset)
        };
        if self.edits_in_place(script) {
            return Ok(trace(script).map(|offset| offset as u32));
        }
        let (printed, source_map) = print::reprint(script, &self.0.additional_transforms, true)?;
        Ok(trace(&printed).and_then(|offset| source_map.of(offset - OPENING.len())))
    }

    fn edits_in_place(&self, script: &Script) -> bool {
        script.language == Language::JavaScript && self.0.additional_transforms.is_empty()
    }

    fn edits(&self, script: &Script, env: &Environment, layout: Layout) -> Edits {
        let wraps = self.0.wrap_in_main && layout == Layout::Declaration;
        let (opening, closing) =
            if wraps { ("async function __ag_main() {\n", "\n}") } else { ("", "") };
        let text = script.text();
        let code = &text[OPENING.len()..text.len() - CLOSING.len()];
        let end = OPENING.len() + code.trim_end_matches([' ', '\t', '\r', '\n']).len();

        let mut edits = Edits::default();
        edits.replace(0..OPENING.len(), &[opening]);
        if wraps {
            indent::add(script, end, &mut edits);
        }
        if self.0.transform_loops {
            loops::count(script, self.prefix(), &mut edits);
        }
        let globals =
            [("callTool", self.0.transform_call_tool), ("console", self.0.transform_console)];
        for (name, is_on) in globals {
            if is_on && !env.provides(name) {
                globals::rename(script, name, self.prefix(), &mut edits);
            }
        }
        // The entry's edits come last, because a loop's closing brace goes ahead of a `return` at
        // the same place.
        if let Some(call) = entry::return_value(script, &mut edits) {
            edits.insert(end, &[if wraps { "\n  " } else { "\n" }, &call]);
        }
        edits.replace(end..text.len(), &[closing]);
        edits.sort();
        edits
    }
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}
