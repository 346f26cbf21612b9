use serde_json::Value;

use crate::Json;

/// The JSON Schema of a tool's arguments.
pub(super) struct InputSchema {
    pub json: Value,
    /// Compiled at the first call, as most tools of a large catalogue are never called.
    #[cfg(feature = "schema")]
    validator: std::sync::OnceLock<Result<jsonschema::Validator, String>>,
}

impl InputSchema {
    pub fn new(json: Value) -> Self {
        Self {
            json,
            #[cfg(feature = "schema")]
            validator: std::sync::OnceLock::new(),
        }
    }

    #[cfg(not(feature = "schema"))]
    pub fn check(&self, _: &Json) -> Result<(), String> {
        Ok(())
    }

    /// The error names each wrong field. A schema that does not compile lets nothing through.
    #[cfg(feature = "schema")]
    pub fn check(&self, args: &Json) -> Result<(), String> {
        use jsonschema::paths::LocationSegment;

        const MAX_PROBLEMS: usize = 5;

        let validator = self.validator.get_or_init(|| {
            let compiled = jsonschema::options().with_retriever(NoRemote).build(&self.json);
            compiled.map_err(|error| format!("the tool's own schema is faulty: {error}"))
        });
        let validator = validator.as_ref().map_err(String::clone)?;
        let value: Value = args.to().map_err(|error| error.to_string())?;
        if validator.is_valid(&value) || args.text() == "{}" && validator.is_valid(&Value::Null) {
            return Ok(());
        }
        let problems = validator.iter_errors(&value).take(MAX_PROBLEMS).map(|error| {
            let steps = error.instance_path().iter().map(|step| match step {
                LocationSegment::Property(name) => format!(".{name}"),
                LocationSegment::Index(index) => format!("[{index}]"),
            });
            format!("args{}: {}", steps.collect::<String>(), error.masked())
        });
        Err(problems.collect::<Vec<_>>().join("; "))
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
