use serde_json::Value;

use crate::Json;

/// The JSON Schema of a tool's arguments.
pub(super) struct InputSchema {
    pub json: Value,
    #[cfg_attr(not(feature = "schema"), expect(dead_code))]
    is_lenient: bool,
    /// Compiled at the first call, as most tools of a large catalogue are never called.
    #[cfg(feature = "schema")]
    validator: std::sync::OnceLock<Result<jsonschema::Validator, String>>,
}

impl InputSchema {
    pub fn new(json: Value) -> Self {
        Self {
            json,
            is_lenient: false,
            #[cfg(feature = "schema")]
            validator: std::sync::OnceLock::new(),
        }
    }

    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    #[cfg(not(feature = "schema"))]
    pub fn check(&self, _: &Json) -> Result<(), String> {
        Ok(())
    }

    /// The error names each wrong field. A strict schema that does not compile lets nothing through.
    #[cfg(feature = "schema")]
    pub fn check(&self, args: &Json) -> Result<(), String> {
        use jsonschema::paths::LocationSegment;

        const MAX_PROBLEMS: usize = 5;

        let validator = self.validator.get_or_init(|| {
            let mut options = jsonschema::options().with_retriever(NoRemote);
            if self.is_lenient {
                options = options.should_validate_formats(false);
            }
            let compiled = options.build(&self.json);
            compiled.map_err(|error| format!("the tool's own schema is faulty: {error}"))
        });
        if self.is_lenient && validator.is_err() {
            return Ok(());
        }
        let validator = validator.as_ref().map_err(String::clone)?;
        let value: Value = args.to().map_err(|error| error.to_string())?;
        let may_be_nothing = args.text() == "{}" && !self.is_lenient;
        if validator.is_valid(&value) || may_be_nothing && validator.is_valid(&Value::Null) {
            return Ok(());
        }
        // Schemas that come from OpenAPI or Python often leave out that a field may be null.
        let errors = validator.iter_errors(&value);
        let errors = errors.filter(|error| !(self.is_lenient && error.instance().is_null()));
        let problems = errors.take(MAX_PROBLEMS).map(|error| {
            let steps = error.instance_path().iter().map(|step| match step {
                LocationSegment::Property(name) => format!(".{name}"),
                LocationSegment::Index(index) => format!("[{index}]"),
            });
            format!("args{}: {}", steps.collect::<String>(), error.masked())
        });
        let problems: Vec<String> = problems.collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
    }
}

/// Another crate in the build may switch on the features with which `jsonschema` fetches.
#[cfg(feature = "schema")]
struct NoRemote;

#[cfg(feature = "schema")]
impl jsonschema::Retrieve for NoRemote {
    fn retrieve(&self, _: &jsonschema::Uri<String>) -> Result<Value, crate::BoxError> {
        Err("references outside the schema are not followed".into())
    }
}
