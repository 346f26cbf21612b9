//! What a model is told of its tools: search, declarations and a prompt.

mod index;
mod prompt;
#[cfg(test)]
mod tests;
mod typescript;

use index::Index;

use crate::policy::NameRules;
use crate::{Sandbox, Tool, Tools};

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
    tools: Vec<Tool>,
    index: Index,
}

impl Catalogue {
    /// Indexes the named tools.
    pub fn new(tools: &Tools) -> Self {
        let tools: Vec<Tool> = tools.iter().cloned().collect();
        Self { index: Index::new(&tools), tools }
    }

    pub(crate) fn permitted<'a>(sets: impl Iterator<Item = &'a Tools>, rules: &NameRules) -> Self {
        let tools = sets.flat_map(Tools::iter).filter(|tool| rules.permits(tool.name()));
        Self::new(&tools.cloned().collect())
    }

    /// The tools whose names or descriptions match `query`, best first. A query with no words
    /// gives them all, in order of name.
    pub fn search(&self, query: &str) -> Vec<&Tool> {
        let Some(ranking) = self.index.rank(query) else { return self.tools.iter().collect() };
        let mut found: Vec<&Tool> = ranking.into_iter().map(|at| &self.tools[at]).collect();
        let query = query.trim();
        let is_named = |name: &str| name.split_once(':').is_some_and(|(_, own)| own == query);
        found.sort_by_key(|tool| (tool.name() != query, !is_named(tool.name())));
        found
    }
}

impl Sandbox {
    /// The catalogue of a run that is given `tools`: those and the sandbox's own, less the ones
    /// that the allow and block lists rule out.
    pub fn catalogue(&self, tools: &Tools) -> Catalogue {
        let settings = &self.0.settings;
        Catalogue::permitted(settings.tools.iter().chain([tools]), &settings.rules)
    }
}
