use std::io::{IsTerminal, Write};

use anyhow::Result;
use clap::Args;
use fuelcell::guard::{
    CodeTransformer, DEFAULT_MAX_CODE_LENGTH, DEFAULT_PREFIX, Environment, TransformOptions,
    Transformer,
};

use crate::input::{Script, ScriptArg};
use crate::sandbox::RulesFlag;
use crate::{Status, diagnostics, terminal};

/// Prints a script as the transformer rewrites it
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell transform examples/team.js --prefix __my_")]
pub struct Transform {
    #[command(flatten)]
    script: ScriptArg,
    /// Leave the script outside `async function __ag_main`
    #[arg(long)]
    no_wrap_in_main: bool,
    /// Leave `callTool` as it is
    #[arg(long)]
    no_transform_call_tool: bool,
    /// Leave loops uncounted
    #[arg(long)]
    no_transform_loops: bool,
    /// Leave `console` as it is
    #[arg(long)]
    no_transform_console: bool,
    /// The prefix of the runtime's names
    #[arg(long, default_value = DEFAULT_PREFIX)]
    prefix: String,
    /// At most N bytes of script
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CODE_LENGTH as u64)]
    #[arg(value_parser = fuelcell::Limit::parse_amount)]
    max_code_length: u64,
    #[command(flatten)]
    rules: RulesFlag,
}

impl Transform {
    pub fn execute(self) -> Result<Status> {
        let Script { name, text } = self.script.load()?;
        let transformer = Transformer::new(TransformOptions {
            wrap_in_main: !self.no_wrap_in_main,
            transform_call_tool: !self.no_transform_call_tool,
            transform_loops: !self.no_transform_loops,
            transform_console: !self.no_transform_console,
            prefix: self.prefix,
            ..TransformOptions::default()
        })?;
        let max_code_length = self.max_code_length.try_into()?;
        let rules =
            CodeTransformer::new(false, self.rules.load()?)?.max_code_length(max_code_length);
        let checked = rules.transform(&text);
        if let Some(rule) = checked.blocked_by {
            terminal::note(format_args!("error: the text rule `{rule}` blocks {name}"));
            return Ok(Status::Failed);
        }
        let script = Script { name, text: checked.code };
        checked.warnings.iter().for_each(|warning| diagnostics::show_issue(warning, &script));
        let env = Environment { max_code_length, ..Environment::default() };
        match transformer.transform_in(&script.text, &env) {
            Ok(output) if std::io::stdout().is_terminal() => terminal::print(&output.code)?,
            // Code that goes to a file must stay exactly that code.
            Ok(output) => writeln!(std::io::stdout(), "{}", output.code)?,
            Err(refusal) => {
                refusal.issues.iter().for_each(|issue| diagnostics::show_issue(issue, &script));
                return Ok(Status::Failed);
            }
        }
        Ok(Status::Success)
    }
}
