//! The flags that configure the sandbox.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fuelcell::guard::TextRule;
use fuelcell::{Level, Limit, Run, Sandbox, SandboxBuilder};

use crate::input;
use crate::limits::LimitFlags;

#[derive(Args)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxFlags {
    /// Picks the language and the default limits [default: standard]
    #[arg(long, ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Level::ALL.map(Level::name))
        .try_map(|name| name.parse::<Level>()))]
    level: Option<Level>,
    /// The scripts' time zone, as an IANA name such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "NAME")]
    time_zone: Option<String>,
    /// Skip the validator and the built-in text rules
    #[arg(long)]
    no_validate: bool,
    /// Run the script as a plain function body: no fences, types, last value or loop count
    #[arg(long)]
    no_transform: bool,
    #[command(flatten)]
    rules: RulesFlag,
    /// Let scripts call only tools that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    allow: Vec<String>,
    /// Deny calls to tools that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    block: Vec<String>,
    /// Wait for an approval before calls to tools that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    ask: Vec<String>,
    #[command(flatten)]
    limits: LimitFlags,
}

impl SandboxFlags {
    pub fn builder(&self) -> Result<SandboxBuilder> {
        self.builder_with(&[])
    }

    /// As [`builder`](Self::builder), with `defaults` that hold where no flag names a level or that
    /// limit.
    pub fn builder_with(&self, defaults: &[(Limit, u64)]) -> Result<SandboxBuilder> {
        let mut builder = Sandbox::builder()
            .level(self.level.unwrap_or_default())
            .validate(!self.no_validate)
            .transform(!self.no_transform);
        builder = self.rules.load()?.into_iter().fold(builder, SandboxBuilder::text_rule);
        builder = self.time_zone.as_deref().into_iter().fold(builder, SandboxBuilder::time_zone);
        builder = self.allow.iter().fold(builder, SandboxBuilder::allow);
        builder = self.block.iter().fold(builder, SandboxBuilder::block);
        builder = self.ask.iter().fold(builder, SandboxBuilder::ask);
        for &(limit, value) in
            defaults.iter().filter(|_| self.level.is_none()).chain(&self.limits.0)
        {
            builder = builder.limit(limit, value);
        }
        Ok(builder)
    }

    /// Gives the run of a journal the flags that the journal fixes, so that it refuses any that
    /// differ.
    pub fn with_fixed_settings(&self, mut run: Run) -> Run {
        run = self.level.into_iter().fold(run, Run::level);
        run = self.time_zone.as_deref().into_iter().fold(run, Run::time_zone);
        self.limits.0.iter().fold(run, |run, &(limit, value)| run.limit(limit, value))
    }
}

#[derive(Args)]
pub struct RulesFlag {
    /// A JSON list of text rules, each {name, pattern, replacement?, blocking?}
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
}

impl RulesFlag {
    pub fn load(&self) -> Result<Vec<TextRule>> {
        self.rules.as_deref().map_or(Ok(Vec::new()), input::read_json)
    }
}
