//! The tools that a model is given, and how its calls to them are read.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Agent;
use crate::catalogue::{one_line, quoted};
use crate::json_text::without_place;

const MAX_NAMESPACE_LIST_BYTES: usize = 1500;
/// The most that an error repeats of a model's own words.
const MAX_ECHO_BYTES: usize = 200;

/// A tool for a model, in the terms that every model's API has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Definition {
    /// [`Agent::SEARCH_TOOLS`] or [`Agent::RUN_SCRIPT`].
    pub name: String,
    /// What it does, and how to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub input_schema: Map<String, Value>,
}

/// A model's call, checked.
pub(super) enum Request {
    Search(String),
    Run(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct SearchArguments {
    query: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct RunArguments {
    code: String,
}

impl Agent {
    /// The name of the model's tool that finds the tools of scripts.
    pub const SEARCH_TOOLS: &str = "search_tools";
    /// The name of the model's tool that runs a script.
    pub const RUN_SCRIPT: &str = "run_script";

    /// The tools to give the model. If all declarations fit in the
    /// [description](Self::max_description) of `run_script` they are there, and it is the only one.
    pub fn definitions(&self) -> Vec<Definition> {
        let run = |description| {
            Definition::new(Self::RUN_SCRIPT, description, ("code", "The script"), &["code"])
        };
        let prompt = self.sandbox.prompt();
        if let Some(description) = self.declare_all(&prompt) {
            return vec![run(description)];
        }
        let mut search = "Finds the tools that run_script can call, and gives their TypeScript \
                          declarations. An empty query lists them all."
            .to_owned();
        let names = one_line(&self.namespace_names().join(", "), MAX_NAMESPACE_LIST_BYTES);
        if !names.is_empty() {
            search += &format!(" They come from: {names}.");
        }
        vec![
            Definition::new(
                Self::SEARCH_TOOLS,
                search,
                ("query", "Keywords or a tool's name"),
                &[],
            ),
            run(format!("Runs a script that calls the tools from search_tools. {prompt}")),
        ]
    }

    /// The description of `run_script` with every tool declared, unless that is too long or some
    /// tools are missing for now.
    fn declare_all(&self, prompt: &str) -> Option<String> {
        if self.outages().next().is_some() {
            return None;
        }
        let catalogue = self.catalogue();
        let heading = if catalogue.tools().is_empty() { "" } else { "\n\nThe tools:\n" };
        let mut text = format!("Runs a script. {prompt}{heading}");
        let mut chars = text.chars().count();
        let instructions = self.instructions(catalogue.tools().iter(), usize::MAX);
        let declarations = catalogue.tools().iter().map(|tool| catalogue.declare(tool));
        for declaration in declarations.chain(Some(instructions).filter(|it| !it.is_empty())) {
            chars += declaration.chars().count();
            if chars > self.max_description {
                return None;
            }
            text += &declaration;
        }
        Some(text)
    }
}

impl Definition {
    fn new(name: &str, description: String, (key, about): (&str, &str), required: &[&str]) -> Self {
        let input_schema = [
            ("type", json!("object")),
            ("properties", json!({ key: { "type": "string", "description": about } })),
            ("required", json!(required)),
            ("additionalProperties", json!(false)),
        ];
        let input_schema = input_schema.into_iter().map(|(key, it)| (key.into(), it)).collect();
        Self { name: name.into(), description, input_schema }
    }
}

impl Request {
    /// Parses a model's call. The error is for the model to read.
    pub fn read(name: &str, arguments: &str) -> Result<Self, String> {
        match name {
            Agent::SEARCH_TOOLS => parse(name, "query", arguments)
                .map(|SearchArguments { query }| Self::Search(query.unwrap_or_default())),
            Agent::RUN_SCRIPT => {
                parse(name, "code", arguments).map(|RunArguments { code }| Self::Run(code))
            }
            _ => Err(format!(
                "there is no tool {}: call it from a script, with run_script",
                quoted(&one_line(name, MAX_ECHO_BYTES))
            )),
        }
    }
}

fn parse<T: DeserializeOwned>(name: &str, key: &str, arguments: &str) -> Result<T, String> {
    // Each API has its own way to say that there are no arguments.
    let arguments = if matches!(arguments.trim(), "" | "null") { "{}" } else { arguments };
    serde_json::from_str(arguments).map_err(|error| {
        let problem = one_line(&without_place(&error.to_string(), &error), MAX_ECHO_BYTES);
        format!("{name} takes only `{key}`, a string: {problem}")
    })
}
