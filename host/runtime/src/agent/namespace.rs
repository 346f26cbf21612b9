//! The groups that tools come in, for a model that does not know what to search for.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Agent;
use super::shorten::fair_share;
use crate::Tool;
use crate::catalogue::one_line;

const MAX_NAME_BYTES: usize = 64;
const MAX_TEXT_BYTES: usize = 200;
/// The most that is shown of one namespace's instructions.
const MAX_INSTRUCTION_BYTES: usize = 4000;
const MAX_EXAMPLES: usize = 10;

/// What a front knows of the tools whose names start with `name:`, such as an MCP server's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Namespace {
    /// The part of their names before the first `:`.
    pub name: String,
    /// What they are for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// How to use them, which the model reads with their declarations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// A sentence on why they are missing for now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outage: Option<String>,
}

impl Agent {
    pub(super) fn outages(&self) -> impl Iterator<Item = String> {
        let outages = self.namespaces.iter().filter_map(|it| it.outage.as_deref());
        outages.map(|outage| one_line(outage, 2 * MAX_TEXT_BYTES))
    }

    /// A comment for each namespace of `tools` that has instructions, all within `room` characters.
    pub(super) fn instructions<'t>(
        &self,
        tools: impl Iterator<Item = &'t Tool>,
        room: usize,
    ) -> String {
        let names: BTreeSet<_> =
            tools.filter_map(|it| Some(it.name().split_once(':')?.0)).collect();
        let wanted = self.namespaces.iter().filter(|it| names.contains(&*it.name));
        let comments = wanted.filter_map(|it| {
            let text = one_line(it.instructions.as_deref()?, MAX_INSTRUCTION_BYTES);
            (!text.is_empty()).then(|| format!("// {} says of its tools: {text}", label(&it.name)))
        });
        let comments: Vec<String> = comments.collect();
        let share = fair_share(comments.iter().map(|it| it.chars().count() + 1).collect(), room);
        let fitted = comments.into_iter().map(|comment| match share.checked_sub(2) {
            _ if comment.chars().count() < share => comment + "\n",
            Some(kept) => comment.chars().take(kept).chain("…\n".chars()).collect(),
            None => String::new(),
        });
        fitted.collect()
    }

    /// The names of the tools in each namespace. Those that have none are under the empty name.
    fn groups(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for tool in self.catalogue().tools() {
            let (namespace, own) = tool.name().split_once(':').unwrap_or(("", tool.name()));
            groups.entry(namespace).or_default().push(own);
        }
        groups
    }

    /// The namespaces that have tools, or may soon.
    pub(super) fn namespace_names(&self) -> Vec<String> {
        let mut groups = self.groups();
        for namespace in self.namespaces.iter().filter(|it| it.outage.is_some()) {
            groups.entry(&namespace.name).or_default();
        }
        groups.into_keys().filter(|name| !name.is_empty()).map(label).collect()
    }

    /// A line for each namespace, with its description and tools from all over its list.
    pub(super) fn overview(&self) -> Vec<String> {
        let described = self.namespaces.iter();
        let descriptions: BTreeMap<&str, &str> =
            described.filter_map(|it| Some((&*it.name, it.description.as_deref()?))).collect();
        let line = |(name, tools): (&str, Vec<&str>)| {
            let about = descriptions.get(name).map(|it| one_line(it, MAX_TEXT_BYTES) + " ");
            let shown = tools.len().min(MAX_EXAMPLES);
            let examples = (0..shown).map(|n| label(tools[n * tools.len() / shown]));
            let more = (shown < tools.len()).then(|| format!("{} more", tools.len() - shown));
            format!(
                "// {}: {}({})\n",
                if name.is_empty() { "With no namespace".into() } else { label(name) },
                about.unwrap_or_default(),
                examples.chain(more).collect::<Vec<_>>().join(", "),
            )
        };
        self.groups().into_iter().map(line).collect()
    }
}

fn label(name: &str) -> String {
    one_line(name, MAX_NAME_BYTES)
}
