//! The guard that goes with each level.

use std::sync::OnceLock;

use fuelcell_guard::{CodeTransformer, Guard, Preset, TextRule, Transformer, Validator};

use crate::{BuildError, Level};

pub(super) enum Validation {
    Off,
    ByLevel,
    Custom(Validator),
}

pub(super) struct Guards {
    validation: Validation,
    transformer: Option<Transformer>,
    /// The custom text rules, if there are any.
    text_rules: Option<CodeTransformer>,
    /// Each guard is built on first use, as compiling the built-in text rules takes longer than most runs.
    by_level: [OnceLock<Guard>; Level::ALL.len()],
}

impl Guards {
    pub fn new(
        validation: Validation,
        transformer: Option<Transformer>,
        text_rules: Vec<TextRule>,
    ) -> Result<Self, BuildError> {
        let text_rules = (!text_rules.is_empty())
            .then(|| CodeTransformer::new(false, text_rules))
            .transpose()?;
        Ok(Self { validation, transformer, text_rules, by_level: Default::default() })
    }

    pub fn has_custom_validator(&self) -> bool {
        matches!(self.validation, Validation::Custom(_))
    }

    pub fn at(&self, level: Level) -> &Guard {
        self.by_level[level as usize].get_or_init(|| {
            let validator = match (&self.validation, level) {
                (Validation::Off, _) => None,
                (Validation::Custom(validator), _) => Some(validator.clone()),
                (_, Level::Strict | Level::Secure) => Some(Validator::preset(Preset::AgentScript)),
                (_, Level::Standard | Level::Permissive) => Some(Validator::preset(Preset::Full)),
            };
            let text_rules = if level == Level::Strict && validator.is_some() {
                let custom = self.text_rules.iter().flat_map(CodeTransformer::rules).cloned();
                Some(CodeTransformer::new(true, custom.collect()).expect("`new` checked them"))
            } else {
                self.text_rules.clone()
            };
            Guard { text_rules, validator, transformer: self.transformer.clone() }
        })
    }
}
