//! Tools: what a script may call.

mod call;
#[cfg(feature = "schema")]
pub(crate) mod check;
mod error;
mod handler;
pub(crate) mod schema;
mod tool;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use call::Call;
pub(crate) use call::{RunContext, takes_warning};
pub use error::ToolError;
pub(crate) use error::ToolFailure;
pub use handler::Handler;
use serde::{Deserialize, Serialize};
pub use tool::Tool;
use xxhash_rust::xxh3::xxh3_64;

use crate::Json;

/// A set of tools, cheap to clone.
///
/// ```
/// use fuelcell::{Call, Tool, ToolError, Tools};
///
/// let tools = Tools::new()
///     .tool("math:add", |(a, b): (f64, f64)| async move { Ok(a + b) })
///     .with(Tool::new("clock:zone", || async { Ok("UTC") }).idempotent())
///     .fallback(|call: Call| async move {
///         Err(ToolError::new(format!("{} is not in your plan", call.tool())))
///     });
/// assert_eq!(tools.iter().count(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tools {
    named: Arc<Named>,
    fallback: Option<Tool>,
    /// The namespaces whose tools are missing for now.
    expected: Option<Arc<[String]>>,
}

#[derive(Clone, Debug, Default)]
struct Named {
    tools: BTreeMap<Arc<str>, Tool>,
    /// The names and their digest, kept so that a run's cost does not grow with their number.
    summary: OnceLock<(Names, u64)>,
}

pub(crate) type Names = Arc<[Arc<str>]>;

impl Tools {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds [`Tool::new(name, handler)`](Tool::new).
    #[must_use]
    pub fn tool<M>(self, name: &str, handler: impl Handler<M>) -> Self {
        self.with(Tool::new(name, handler))
    }

    /// Adds a tool, in place of any other of its name.
    #[must_use]
    pub fn with(mut self, tool: Tool) -> Self {
        let named = Arc::make_mut(&mut self.named);
        named.tools.insert(tool.name().into(), tool);
        named.summary.take();
        self
    }

    /// Sets one handler for every name that has no tool. Names are then not checked before a run.
    #[must_use]
    pub fn fallback<F>(self, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Json, ToolError>> + Send + 'static,
    {
        Self { fallback: Some(Tool::raw("*", handler)), ..self }
    }

    /// Says that the tools of these namespaces are missing for now, so that [a
    /// glob](crate::Sandbox::check_globs) which is meant for them is not reported as misspelt.
    #[must_use]
    pub fn expecting(self, namespaces: impl IntoIterator<Item = String>) -> Self {
        let all: Arc<[_]> = self.expected().map(Into::into).chain(namespaces).collect();
        Self { expected: Some(all).filter(|all| !all.is_empty()), ..self }
    }

    fn expected(&self) -> impl Iterator<Item = &str> {
        self.expected.iter().flat_map(|all| all.iter()).map(|it| &**it)
    }

    /// Adds the tools of `other`, which win where a name is in both.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let merged = other.iter().cloned().fold(self, Self::with);
        let merged = merged.expecting(other.expected().map(Into::into));
        Self { fallback: other.fallback.or(merged.fallback), ..merged }
    }

    /// The named tools, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = &Tool> {
        self.named.tools.values()
    }

    fn summary(&self) -> &(Names, u64) {
        self.named.summary.get_or_init(|| {
            let names: Names = self.named.tools.keys().cloned().collect();
            let digest = names.iter().map(|it| xxh3_64(it.as_bytes())).fold(0, u64::wrapping_add);
            (names, digest)
        })
    }
}

/// No tools, for a [`Request`](crate::Request) that describes none.
impl From<()> for Tools {
    fn from((): ()) -> Self {
        Self::new()
    }
}

impl FromIterator<Tool> for Tools {
    fn from_iter<I: IntoIterator<Item = Tool>>(tools: I) -> Self {
        tools.into_iter().fold(Self::new(), Self::with)
    }
}

/// The tools of one run: its own in front of the sandbox's.
#[derive(Clone)]
pub(crate) struct RunTools(pub [Option<Tools>; 2]);

impl RunTools {
    fn sets(&self) -> impl Iterator<Item = &Tools> {
        self.0.iter().flatten()
    }

    pub fn is_given(&self) -> bool {
        self.sets().next().is_some()
    }

    pub fn find(&self, name: &str) -> Option<&Tool> {
        let named = self.sets().find_map(|set| set.named.tools.get(name));
        named.or_else(|| self.sets().find_map(|set| set.fallback.as_ref()))
    }

    /// Whether no name but the listed ones can be called.
    pub fn is_complete(&self) -> bool {
        self.is_given() && self.sets().all(|set| set.fallback.is_none())
    }

    /// The namespaces whose tools are missing for now.
    pub fn expected(&self) -> impl Iterator<Item = &str> {
        self.sets().flat_map(Tools::expected)
    }

    /// A digest of the [`names`](Self::names), whatever their order.
    pub fn digest(&self) -> Option<u64> {
        let digests = self.sets().map(|set| set.summary().1);
        self.is_complete().then(|| digests.fold(0, u64::wrapping_add))
    }

    /// Every name that can be called, unless that is not known.
    pub fn names(&self) -> Option<impl Iterator<Item = &str>> {
        self.is_complete().then(|| self.sets().flat_map(|set| &*set.summary().0).map(|it| &**it))
    }

    /// The names of the named tools, even if a fallback takes others.
    pub fn listed_names(&self) -> Names {
        let mut lists = self.sets().map(|set| &set.summary().0).filter(|list| !list.is_empty());
        match (lists.next(), lists.next()) {
            (Some(own), Some(shared)) => own.iter().chain(&**shared).cloned().collect(),
            (only, _) => only.cloned().unwrap_or_default(),
        }
    }
}

/// The tools of a run, by name. A journal keeps this, so that `tools` is the same in a replay.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listing {
    pub names: Names,
    /// Whether any other name can be called too.
    pub is_open: bool,
}

impl Listing {
    pub fn of(tools: &RunTools) -> Self {
        Self { names: tools.listed_names(), is_open: !tools.is_complete() }
    }
}
