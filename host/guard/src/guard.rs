//! The three parts as one pipeline.

use crate::{
    CodeTransformer, Environment, Issue, Location, Preset, Refusal, RefusalKind, Severity,
    Transformer, Validator, location,
    source::{Shapes, Source},
    syntax,
    transformer::Layout,
};

/// Text rules, validator and transformer, each optional. Cheap to clone.
///
/// The default has no text rules, the [`Preset::Full`] validator and the default transformer.
/// Without a transformer a script must be plain JavaScript: no fences, types or exports.
#[derive(Clone, Debug)]
pub struct Guard {
    /// Runs first, on the code inside any Markdown fence.
    pub text_rules: Option<CodeTransformer>,
    /// Judges what the text rules let through.
    pub validator: Option<Validator>,
    /// Rewrites what the validator accepts.
    pub transformer: Option<Transformer>,
}

/// A script that the guard has accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    /// The body of an async function, in sloppy mode unless it says otherwise.
    pub body: String,
    /// The prefix of the runtime names in `body`, if it was transformed.
    pub prefix: Option<String>,
    /// The findings that do not stop the script.
    pub warnings: Vec<Issue>,
}

impl Default for Guard {
    fn default() -> Self {
        Self {
            text_rules: None,
            validator: Some(Validator::preset(Preset::Full)),
            transformer: Some(Transformer::default()),
        }
    }
}

impl Guard {
    /// Checks a script and makes it ready for an engine.
    ///
    /// # Errors
    /// A [`Refusal`] with all the findings of the first stage that objects.
    pub fn prepare(&self, script: &str, env: &Environment) -> Result<Prepared, Refusal> {
        let (source, mut warnings) = self.source(script, env)?;
        if self.validator.is_none() && self.transformer.is_none() {
            return Ok(Prepared { body: source.text().to_owned(), prefix: None, warnings });
        }
        let prefix = self.transformer.as_ref().map(Transformer::prefix);
        let body = syntax::read(&source, self.shapes(), |script| {
            if let Some(validator) = &self.validator {
                let mut issues = validator.check(script, env, prefix);
                issues.append(&mut warnings);
                if issues.first().is_some_and(|issue| issue.severity == Severity::Error) {
                    return Err(Refusal { kind: RefusalKind::Validation, issues });
                }
                warnings = issues;
            }
            match &self.transformer {
                Some(transformer) => transformer.rewrite(script, env, Layout::Body),
                None => Ok(source.text().to_owned()),
            }
        })?;
        Ok(Prepared { body, prefix: prefix.map(str::to_owned), warnings })
    }

    /// Maps a place in [`Prepared::body`] back to the text as sent. `line` counts from 1, and
    /// `column` counts bytes from 1. The script is parsed again, so call this only after a failure.
    pub fn locate(
        &self,
        script: &str,
        env: &Environment,
        line: u32,
        column: u32,
    ) -> Option<Location> {
        let (source, _) = self.source(script, env).ok()?;
        match &self.transformer {
            Some(transformer) => transformer.map_back(&source, env, Layout::Body, line, column),
            None => location::in_plain_script(&source, line, column),
        }
    }

    fn source<'s>(
        &self,
        script: &'s str,
        env: &Environment,
    ) -> Result<(Source<'s>, Vec<Issue>), Refusal> {
        if let Err(refusal) = env.check_length(script) {
            self.text_rules.iter().for_each(CodeTransformer::count_overlong);
            return Err(refusal);
        }
        let mut source = env.source(script, self.shapes())?;
        let warnings = match &self.text_rules {
            Some(rules) => rules.apply(&mut source, env)?,
            None => Vec::new(),
        };
        Ok((source, warnings))
    }

    fn shapes(&self) -> Shapes {
        if self.transformer.is_some() { Shapes::Any } else { Shapes::Plain }
    }
}
