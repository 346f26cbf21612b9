//! The guard's parts on their own, which need no engine.

use std::collections::HashMap;

use fuelcell_bindings::{self as bindings, read};
use fuelcell_guard::rules::{
    DisallowedIdentifier, ForbiddenLoop, LoopKind, NoUserFunctions, RequiredCall, ReservedPrefix,
    ToolNames, UnknownGlobal,
};
use fuelcell_guard::{self as guard, BUILTIN_RULES, Preset, Severity, Validator};
use napi::Result;
use napi_derive::napi;
use serde::Deserialize;

use crate::{invalid, write};

#[napi(catch_unwind)]
pub fn check(options: String, script: String) -> Result<String> {
    bindings::check(&options, &script).map_err(invalid)
}

#[napi(catch_unwind)]
pub fn transform(options: String, script: String) -> Result<String> {
    bindings::transform(&options, &script).map_err(invalid)
}

/// What `createAgentScriptPreset` can set.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct PresetOptions {
    allowed_globals: Option<Vec<String>>,
    additional_disallowed_identifiers: Vec<String>,
    allow_arrow_functions: Option<bool>,
    allowed_loops: Loops,
    reserved_prefixes: Vec<String>,
    static_call_target: CallTarget,
    require_call_tool: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Loops {
    allow_for: Option<bool>,
    allow_for_in: Option<bool>,
    allow_for_of: Option<bool>,
    allow_while: Option<bool>,
    allow_do_while: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CallTarget {
    enabled: Option<bool>,
    allowed_tool_names: Option<Vec<String>>,
}

impl Loops {
    fn rule(self) -> ForbiddenLoop {
        let kinds = [
            (LoopKind::For, self.allow_for.unwrap_or(true)),
            (LoopKind::ForIn, self.allow_for_in.unwrap_or(true)),
            (LoopKind::ForOf, self.allow_for_of.unwrap_or(true)),
            (LoopKind::While, self.allow_while.unwrap_or(false)),
            (LoopKind::DoWhile, self.allow_do_while.unwrap_or(false)),
        ];
        ForbiddenLoop::new(kinds.into_iter().filter(|(_, is_allowed)| !is_allowed).map(|it| it.0))
    }
}

fn validator(options: &str) -> Result<Validator> {
    let it: PresetOptions = read(options).map_err(invalid)?;
    let (standard, allowed) =
        (it.allowed_globals.is_none(), it.allowed_globals.unwrap_or_default());
    let disallowed = (DisallowedIdentifier::AGENT_SCRIPT.map(String::from).into_iter())
        .filter(|name| !allowed.contains(name))
        .chain(it.additional_disallowed_identifiers);
    let validator = Validator::preset(Preset::AgentScript)
        .with_rule(DisallowedIdentifier::new(disallowed))
        .with_rule(UnknownGlobal { standard, allowed, suggest_timers: false })
        .with_rule(NoUserFunctions { allow_arrows: it.allow_arrow_functions != Some(false) })
        .with_rule(it.allowed_loops.rule())
        .with_rule(ReservedPrefix { prefixes: it.reserved_prefixes })
        .with_rule(ToolNames {
            require_literal: it.static_call_target.enabled != Some(false),
            allowed: it.static_call_target.allowed_tool_names,
        });
    let required = it.require_call_tool.then(|| RequiredCall::new("callTool"));
    Ok(required.into_iter().fold(validator, Validator::with_rule))
}

/// Gives the name and severity of each rule of the preset.
#[napi]
pub fn preset_rules(options: String) -> Result<String> {
    write(&validator(&options)?.rules().collect::<Vec<_>>())
}

/// Gives the issues that are found by those of the preset's rules which `severities` names.
#[napi(catch_unwind)]
pub fn validate(options: String, severities: String, script: String) -> Result<String> {
    let severities: HashMap<String, Severity> = read(&severities).map_err(invalid)?;
    let preset = validator(&options)?;
    let adjust = |validator: Validator, (name, _)| match severities.get(name) {
        Some(&severity) => validator.with_severity(name, severity),
        None => validator.without(name),
    };
    let validator = preset.rules().try_fold(preset.clone(), adjust).map_err(invalid)?;
    write(&validator.validate(&script).issues)
}

#[napi]
pub fn builtin_rules() -> Result<String> {
    write(&BUILTIN_RULES)
}

#[napi]
pub struct CodeTransformer(guard::CodeTransformer);

#[napi]
impl CodeTransformer {
    #[napi(constructor, catch_unwind)]
    pub fn new(builtins: bool, rules: String, max_code_length: Option<u32>) -> Result<Self> {
        let rules = guard::CodeTransformer::new(builtins, read(&rules).map_err(invalid)?);
        let length = max_code_length.map_or(guard::DEFAULT_MAX_CODE_LENGTH, |it| it as usize);
        Ok(Self(rules.map_err(invalid)?.max_code_length(length)))
    }

    #[napi(catch_unwind)]
    pub fn transform(&self, code: String) -> Result<String> {
        write(&self.0.transform(&code))
    }

    #[napi(catch_unwind)]
    pub fn would_block(&self, code: String) -> Option<String> {
        self.0.would_block(&code).reason
    }
}
