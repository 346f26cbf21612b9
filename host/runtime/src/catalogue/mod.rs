//! What a model is told of its tools: search, declarations and a prompt.

mod declaration;
mod index;
mod prompt;
#[cfg(test)]
mod tests;
mod typescript;
mod words;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use fuelcell_guard::Spelling;
use index::Index;
pub(crate) use typescript::{key, one_line, quoted};

use crate::policy::{NameRules, globs};
use crate::{Sandbox, SandboxBuilder, Tool, Tools};

/// Tools, indexed for search. Build it once for each set of tools.
///
/// ```
/// use fuelcell::{Catalogue, Tool, Tools};
///
/// let add = Tool::described("math:add", "Adds two numbers", |(a, b): (f64, f64)| async move { Ok(a + b) });
/// let catalogue = Catalogue::new(&Tools::new().with(add));
/// assert_eq!(
///     catalogue.search("adding numbers")[0].declaration(),
///     "/** Adds two numbers */\n\
///      declare function callTool(name: \"math:add\", args: [number, number]): Promise<number>;\n",
/// );
/// ```
#[derive(Debug)]
pub struct Catalogue {
    /// The permitted tools, in order of name.
    tools: Vec<Tool>,
    /// For each tool, the expression that gives its function, unless only `callTool` reaches it.
    paths: Vec<Option<String>>,
    /// The index is built at the first search, as a few tools are never searched.
    index: OnceLock<Index>,
    rules: NameRules,
}

/// What a search gave.
pub(crate) struct Found<'a> {
    pub tools: Vec<&'a Tool>,
    /// Whether some tool fits the query well.
    pub is_close: bool,
}

impl Catalogue {
    /// Indexes the named tools.
    pub fn new(tools: &Tools) -> Self {
        Self::permitted([tools].into_iter(), &NameRules::default())
    }

    fn permitted<'a>(sets: impl Iterator<Item = &'a Tools>, rules: &NameRules) -> Self {
        let all: Tools = sets.flat_map(Tools::iter).cloned().collect();
        // Blocked tools get their paths too, since one can take a path that another tool would have
        // had.
        let names: Vec<&str> = all.iter().map(Tool::name).collect();
        let (tools, paths) = (all.iter().zip(Spelling(&names).paths()))
            .filter(|(tool, _)| rules.permits(tool.name()))
            .map(|(tool, path)| (tool.clone(), declaration::expression(&path)))
            .unzip();
        Self { tools, paths, index: OnceLock::new(), rules: rules.clone() }
    }

    /// The catalogue of runs that are also given [`consent`](crate::Run::consent).
    pub(crate) fn with_consent(mut self, trusted: &[String]) -> Self {
        self.rules.trust = self.rules.trust_with(Some(&globs(trusted)));
        self
    }

    /// The tools whose names or descriptions match `query`, best first. A query with no words
    /// gives them all, in order of name.
    pub fn search(&self, query: &str) -> Vec<&Tool> {
        self.find(query).tools
    }

    pub(crate) fn find(&self, query: &str) -> Found<'_> {
        let Some(ranking) = self.index.get_or_init(|| Index::new(&self.tools)).rank(query) else {
            return Found { tools: self.tools.iter().collect(), is_close: true };
        };
        let named = self.named(query);
        let others = ranking.tools.iter().filter(|at| !named.contains(at));
        let mut tools: Vec<&Tool> = named.iter().chain(others).map(|&at| &self.tools[at]).collect();
        tools[..named.len()].sort_by_key(|tool| tool.name() != query.trim());
        Found { tools, is_close: ranking.is_close || !named.is_empty() }
    }

    /// The tools that the query names: in full among other words, or alone and with no namespace.
    fn named(&self, query: &str) -> BTreeSet<usize> {
        const MAX_NAMES: usize = 32;
        let words = query.split([' ', ',']).filter(|word| word.contains([':', '.']));
        let names: BTreeSet<&str> = words.take(MAX_NAMES).chain([query.trim()]).collect();
        let is_named = |&at: &usize| {
            let name = self.tools[at].name();
            names.contains(name)
                || self.paths[at].as_deref().is_some_and(|path| names.contains(path))
                || name.split_once(':').is_some_and(|(_, own)| own == query.trim())
        };
        (0..self.tools.len()).filter(is_named).collect()
    }

    /// Declares `tool` as a model should call it, and says if it needs approval.
    ///
    /// ```
    /// use fuelcell::{Sandbox, Tool, Tools};
    ///
    /// let send = Tool::described("mail:send-text", "Sends a message", |_: String| async { Ok(true) });
    /// let catalogue = Sandbox::builder().tools(Tools::new().with(send)).ask("mail:*").catalogue();
    /// assert_eq!(
    ///     catalogue.declare(catalogue.search("send")[0]),
    ///     "/** Sends a message */\n\
    ///      tools.mail.send_text(args: string): Promise<boolean>; // \"mail:send-text\", needs approval\n",
    /// );
    /// ```
    pub fn declare(&self, tool: &Tool) -> String {
        let at = self.tools.binary_search_by(|other| other.name().cmp(tool.name()));
        let asks = tool.asks() || self.rules.asks(tool.name()) || self.rules.distrusts(tool);
        declaration::write(tool, at.ok().and_then(|at| self.paths[at].as_deref()), asks)
    }

    /// Whether a search takes under half a millisecond, and so may run on an executor's thread.
    pub(crate) fn is_quick(&self) -> bool {
        const MAX_TOOLS: usize = 4000;
        self.index.get().is_some() && self.tools.len() <= MAX_TOOLS
    }

    pub(crate) fn tools(&self) -> &[Tool] {
        &self.tools
    }
}

impl Sandbox {
    /// The catalogue of a run that is given `tools`: those and the sandbox's own, less the ones
    /// that the allow and block lists rule out.
    pub fn catalogue(&self, tools: &Tools) -> Catalogue {
        let settings = &self.0.settings;
        let mut catalogue =
            Catalogue::permitted(settings.tools.iter().chain([tools]), &settings.rules);
        if self.shadows("tools") {
            catalogue.paths.fill(None);
        }
        catalogue
    }
}

impl SandboxBuilder {
    /// The tools that scripts could call, without starting the wasm engine.
    pub fn catalogue(&self) -> Catalogue {
        Catalogue::permitted(self.tools.iter(), &self.rules)
    }
}

/// As much of `text` as fits in `bytes`.
fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
