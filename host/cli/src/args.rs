//! The commands, and the flags that they share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use fuelcell::guard::TextRule;
use fuelcell::{Level, Limit, Sandbox, SandboxBuilder};

use crate::commands::{batch, check, guest, journal, mcp, run, tools, transform};
use crate::{Status, input, terminal};

/// Runs untrusted, model-written JavaScript that calls tools.
#[derive(Parser)]
#[command(name = "fuelcell", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "Example:
  fuelcell run -e 'return 1 + 1'

Exit status: 0 success, 1 the script failed or was refused, 2 wrong usage, 3 paused.
Set FUELCELL_LOG to error, warn, info or debug to log to standard error.";

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Batch(batch::Batch),
    Check(check::Check),
    Transform(transform::Transform),
    Tools(tools::Tools),
    Mcp(mcp::Mcp),
    Resume(journal::Resume),
    Replay(journal::Replay),
    Guest(guest::Guest),
    /// Prints a completion script for a shell
    #[command(after_help = "Example:\n  fuelcell completions bash")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub fn execute(self) -> Result<Status> {
        terminal::start_logging()?;
        match self.command {
            Command::Run(command) => command.execute(),
            Command::Batch(command) => command.execute(),
            Command::Check(command) => command.execute(),
            Command::Transform(command) => command.execute(),
            Command::Tools(command) => command.execute(),
            Command::Mcp(command) => command.execute(),
            Command::Resume(command) => command.execute(),
            Command::Replay(command) => command.execute(),
            Command::Guest(command) => command.execute(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "fuelcell", &mut script);
                terminal::print(String::from_utf8(script)?.trim_end())?;
                Ok(Status::Success)
            }
        }
    }
}

/// The flags that configure the sandbox.
#[derive(Args)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxFlags {
    /// strict, secure, standard or permissive: picks the language and the default limits
    /// [default: standard]
    #[arg(long)]
    pub level: Option<Level>,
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
    pub limits: LimitFlags,
}

impl SandboxFlags {
    pub fn builder(&self) -> Result<SandboxBuilder> {
        let mut builder = Sandbox::builder()
            .level(self.level.unwrap_or_default())
            .validate(!self.no_validate)
            .transform(!self.no_transform);
        builder = self.rules.load()?.into_iter().fold(builder, SandboxBuilder::text_rule);
        builder = self.allow.iter().fold(builder, SandboxBuilder::allow);
        builder = self.block.iter().fold(builder, SandboxBuilder::block);
        builder = self.ask.iter().fold(builder, SandboxBuilder::ask);
        builder = self
            .limits
            .0
            .iter()
            .fold(builder, |builder, &(limit, value)| builder.limit(limit, value));
        Ok(match dirs::cache_dir() {
            Some(cache) => builder.cache_dir(cache.join("fuelcell")),
            None => builder,
        })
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

/// One flag for each limit.
pub struct LimitFlags(pub Vec<(Limit, u64)>);

impl Args for LimitFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(Limit::ALL.map(|limit| {
            Arg::new(limit.name())
                .long(limit.flag())
                .value_name("N")
                .value_parser(parse_amount)
                .help(format!("At most N {}", limit.counts()))
                .help_heading("Limits (the level gives their defaults)")
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for LimitFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |limit: Limit| Some((limit, *matches.get_one(limit.name())?));
        Ok(Self(Limit::ALL.into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// Reads a whole number, which may be spelt as in the docs: `2e9`.
pub fn parse_amount(text: &str) -> Result<u64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && *number >= 0.0;
    let spelt_out = || text.parse().ok().filter(is_whole).map(|number: f64| number as u64);
    text.parse().ok().or_else(spelt_out).context("expected a whole number, such as 5000 or 2e9")
}
