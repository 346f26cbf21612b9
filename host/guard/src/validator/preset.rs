//! The two ready-made lists of rules.

use serde::Deserialize;

use super::{Rule, Validator, rules::*};
use crate::Severity;

/// A language for scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// A subset for orchestrating tools: no functions but arrows, no open-ended loops, no timers,
    /// no global object or prototypes, and literal tool names.
    AgentScript,
    /// All of modern JavaScript, less code generation and modules.
    Full,
}

impl Validator {
    /// A validator for one of the two languages.
    pub fn preset(preset: Preset) -> Self {
        let is_subset = preset == Preset::AgentScript;
        let mut rules: Vec<Box<dyn Rule>> = vec![
            Box::new(NoCodeGeneration),
            Box::new(NoModules),
            Box::new(ReservedPrefix::default()),
            Box::new(UnknownGlobal { suggest_timers: !is_subset, ..UnknownGlobal::default() }),
            Box::new(ToolNames { require_literal: is_subset, allowed: None }),
            Box::new(NoBidiControls),
            Box::new(UnsupportedSyntax),
            Box::new(EndlessLoop),
            Box::new(UnreachableCode),
            Box::new(MissingAwait),
            Box::new(ExtraArguments),
        ];
        if is_subset {
            let subset: [Box<dyn Rule>; 5] = [
                Box::new(DisallowedIdentifier::new(DisallowedIdentifier::AGENT_SCRIPT)),
                Box::new(NoGlobalObject),
                Box::new(NoPrototypeAccess),
                Box::new(NoUserFunctions::default()),
                Box::new(ForbiddenLoop::new([LoopKind::While, LoopKind::DoWhile])),
            ];
            rules.splice(0..0, subset);
        }
        let endless = if is_subset { Severity::Error } else { Severity::Warning };
        Self::new(rules).with_severity("endless-loop", endless).expect("the rule is in the list")
    }
}
