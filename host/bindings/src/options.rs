//! A sandbox's settings, as a host sends them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use fuelcell::guard::{Preset, TextRule, Validator};
use fuelcell::{Json, Level, Limit, SandboxBuilder};
use fuelcell_mcp::Config;
use serde::Deserialize;

use crate::Result;
use crate::tools::{HostTools, judge};

/// A sandbox's options. Each is the method of that name on [`SandboxBuilder`], unless it says
/// otherwise.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Options {
    level: Level,
    limits: BTreeMap<Limit, u64>,
    tools: Option<HostTools>,
    allow: Option<Vec<String>>,
    block: Vec<String>,
    ask: Vec<String>,
    /// The globs that are trusted, if destructive tools need consent.
    consent: Option<Vec<String>>,
    /// Whether the host has a policy function.
    policy: bool,
    globals: BTreeMap<String, Json>,
    prelude: Option<String>,
    time_zone: Option<String>,
    /// The language of scripts, if it is not to follow the level.
    preset: Option<Preset>,
    validate: Option<bool>,
    transform: Option<bool>,
    text_rules: Vec<TextRule>,
    max_concurrent_runs: Option<usize>,
    park_after_ms: Option<u64>,
    /// Whether the compiled guest is kept on disk, which it is by default.
    cache: Option<bool>,
    /// Where the compiled guest is kept, if not in the user's cache folder.
    cache_dir: Option<PathBuf>,
    mcp: Option<McpSource>,
}

/// Where the MCP servers are listed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum McpSource {
    File(PathBuf),
    /// What such a file would hold.
    Config(Json),
}

impl Options {
    pub fn builder(self) -> Result<SandboxBuilder> {
        if self.allow.as_ref().is_some_and(Vec::is_empty) {
            // The builder would read an empty list as no list, and so allow every tool.
            return Err("allow: an empty list is ambiguous; to allow no tool, block `*`".into());
        }
        let mut builder = SandboxBuilder::default().level(self.level);
        builder =
            self.limits.into_iter().fold(builder, |to, (limit, value)| to.limit(limit, value));
        builder = self.tools.map(Into::into).into_iter().fold(builder, SandboxBuilder::tools);
        builder = self.allow.into_iter().flatten().fold(builder, SandboxBuilder::allow);
        builder = self.block.into_iter().fold(builder, SandboxBuilder::block);
        builder = self.ask.into_iter().fold(builder, SandboxBuilder::ask);
        builder = self.consent.into_iter().fold(builder, SandboxBuilder::consent);
        builder =
            self.policy.then_some(judge).into_iter().fold(builder, SandboxBuilder::policy_async);
        builder =
            self.globals.into_iter().fold(builder, |to, (name, value)| to.global(name, value));
        builder = self.prelude.into_iter().fold(builder, SandboxBuilder::prelude);
        builder = self.time_zone.into_iter().fold(builder, SandboxBuilder::time_zone);
        builder =
            self.preset.map(Validator::preset).into_iter().fold(builder, SandboxBuilder::validator);
        builder = self.validate.into_iter().fold(builder, SandboxBuilder::validate);
        builder = self.transform.into_iter().fold(builder, SandboxBuilder::transform);
        builder = self.text_rules.into_iter().fold(builder, SandboxBuilder::text_rule);
        builder =
            self.max_concurrent_runs.into_iter().fold(builder, SandboxBuilder::max_concurrent_runs);
        let park_after = self.park_after_ms.map(Duration::from_millis);
        builder = park_after.into_iter().fold(builder, SandboxBuilder::park_after);
        builder = self.cache.into_iter().fold(builder, SandboxBuilder::cache);
        Ok(self.cache_dir.into_iter().fold(builder, SandboxBuilder::cache_dir))
    }

    pub fn servers(&self) -> Result<Option<Config>> {
        let read = |source: &McpSource| match source {
            McpSource::File(path) => Config::read(path)
                .map_err(|error| format!("cannot use {}: {error}", path.display())),
            McpSource::Config(json) => {
                Config::parse(json.text()).map_err(|error| format!("mcp: {error}"))
            }
        };
        Ok(self.mcp.as_ref().map(read).transpose()?)
    }
}
