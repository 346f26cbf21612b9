use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::handler::read_args;
use super::schema::Schema;
use super::{Call, Handler, ToolError, ToolFailure};
use crate::Json;

type RawHandler = dyn Fn(Call) -> BoxFuture<'static, Result<Json, ToolError>> + Send + Sync;

/// An async function that scripts call by name. It is cheap to clone.
///
/// Tools run on the task that awaits the run, so one that blocks should use `spawn_blocking`.
///
/// ```
/// use fuelcell::{Tool, ToolError};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Lookup {
///     /// An ISO 4217 code.
///     currency: String,
/// }
///
/// let tool = Tool::described("rates:get", "Today's rate in dollars", |lookup: Lookup| async move {
///     match lookup.currency.as_str() {
///         "EUR" => Ok(1.08),
///         other => Err(ToolError::new(format!("no rate for {other}"))),
///     }
/// });
/// assert_eq!(tool.input_schema().unwrap()["required"][0], "currency");
/// ```
#[derive(Clone)]
pub struct Tool(Arc<Parts>);

#[derive(Clone)]
struct Parts {
    name: String,
    description: Option<String>,
    input_schema: Option<Arc<Schema>>,
    output_schema: Option<Arc<Schema>>,
    is_idempotent: bool,
    is_destructive: bool,
    asks: bool,
    list_help: Option<&'static str>,
    handler: Arc<RawHandler>,
}

impl Tool {
    /// A tool with serde-typed arguments and result. Arguments of another shape reject the call,
    /// with a message that names the field.
    pub fn new<M>(name: &str, handler: impl Handler<M>) -> Self {
        let handler = Arc::new(handler);
        Self::raw(name, move |call: Call| {
            let handler = Arc::clone(&handler);
            async move {
                let args = read_args(call.args())
                    .map_err(|problem| ToolError::new(wrong_args(&call, &problem)))?;
                Ok(Json::new(&handler.handle(args, call).await?)?)
            }
        })
    }

    /// As [`Tool::new`], with a description and with both schemas derived from the handler's types,
    /// so that a catalogue can declare the tool to a model.
    pub fn described<M, H>(name: &str, description: &str, handler: H) -> Self
    where
        H: Handler<M, Args: JsonSchema, Output: JsonSchema>,
    {
        let input = SchemaSettings::default().for_deserialize().into_generator();
        let output = SchemaSettings::default().for_serialize().into_generator();
        Self::new(name, handler)
            .with_description(description)
            .with_input_schema(input.into_root_schema_for::<H::Args>().into())
            .with_output_schema(output.into_root_schema_for::<H::Output>().into())
    }

    /// A tool that takes and gives JSON text, for passing calls on to something else.
    pub fn raw<F>(name: &str, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Json, ToolError>> + Send + 'static,
    {
        Self(Arc::new(Parts {
            name: name.into(),
            description: None,
            input_schema: None,
            output_schema: None,
            is_idempotent: false,
            is_destructive: false,
            asks: false,
            list_help: None,
            handler: Arc::new(move |call| handler(call).boxed()),
        }))
    }

    fn change(mut self, change: impl FnOnce(&mut Parts)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Says what the tool does, for a catalogue.
    #[must_use]
    pub fn with_description(self, description: impl Into<String>) -> Self {
        self.change(|tool| tool.description = Some(description.into()))
    }

    /// Gives a JSON Schema that every call's arguments must meet. References outside it are never
    /// followed. An undeclared key that is a near miss of an absent one, as `maxCount` is of
    /// `max_count`, is refused, and so are arguments that cannot be checked within the check's
    /// bounds. The check needs the `schema` feature, which is on by default.
    #[must_use]
    pub fn with_input_schema(self, schema: Value) -> Self {
        self.change(|tool| tool.input_schema = Some(Schema::strict(schema)))
    }

    /// As [`with_input_schema`](Self::with_input_schema), for a tool that checks its arguments
    /// itself and whose schema may be sloppy. Only what is surely wrong is refused: formats are
    /// not checked, `null` passes for any field, a required field with a default may be left out,
    /// the branches of a `oneOf` may overlap, patterns judge only ASCII text, and a schema that does
    /// not compile lets everything through.
    #[must_use]
    pub fn with_lenient_input_schema(self, schema: Value) -> Self {
        self.change(|tool| tool.input_schema = Some(Schema::lenient(schema)))
    }

    /// Gives the JSON Schema of the result, for a catalogue, and for finding a misspelt field before
    /// a script runs.
    #[must_use]
    pub fn with_output_schema(self, schema: Value) -> Self {
        self.change(|tool| tool.output_schema = Some(Schema::lenient(schema)))
    }

    /// Says in which other form a list may come from this tool. It joins the help of a script that
    /// fails for want of an array, if the tool's latest result was none.
    #[must_use]
    pub fn with_list_help(self, help: &'static str) -> Self {
        self.change(|tool| tool.list_help = Some(help))
    }

    pub(crate) fn list_help(&self) -> Option<&'static str> {
        self.0.list_help
    }

    /// Declares that making a call twice does no harm, so a run that crashed in the middle of one
    /// repeats it without asking, unless the call needed an approval.
    #[must_use]
    pub fn idempotent(self) -> Self {
        self.change(|tool| tool.is_idempotent = true)
    }

    /// Declares that a call may destroy something, so a run that
    /// [needs consent](crate::Run::consent) pauses before it.
    #[must_use]
    pub fn destructive(self) -> Self {
        self.change(|tool| tool.is_destructive = true)
    }

    /// Makes each call wait for an approval, as if an [`ask`](crate::SandboxBuilder::ask) glob
    /// matched the tool.
    #[must_use]
    pub fn ask(self) -> Self {
        self.change(|tool| tool.asks = true)
    }

    pub(crate) fn asks(&self) -> bool {
        self.0.asks
    }

    /// Whether it was declared [`destructive`](Self::destructive).
    pub fn is_destructive(&self) -> bool {
        self.0.is_destructive
    }

    /// The name that scripts call.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What the tool does.
    pub fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The schema of the arguments.
    pub fn input_schema(&self) -> Option<&Value> {
        self.0.input_schema.as_ref().map(|schema| &schema.json)
    }

    /// The schema of the result.
    pub fn output_schema(&self) -> Option<&Value> {
        self.0.output_schema.as_ref().map(|schema| &schema.json)
    }

    /// Whether it was declared [`idempotent`](Self::idempotent).
    pub fn is_idempotent(&self) -> bool {
        self.0.is_idempotent
    }

    /// The schemas of the arguments and of the result.
    #[cfg(feature = "schema")]
    pub(crate) fn schemas(&self) -> (Option<&Schema>, Option<&Schema>) {
        (self.0.input_schema.as_deref(), self.0.output_schema.as_deref())
    }

    pub(crate) async fn check_args(&self, call: &Call) -> Result<(), String> {
        let Some(schema) = &self.0.input_schema else { return Ok(()) };
        schema.check(call.args()).await.map_err(|problem| wrong_args(call, &problem))
    }

    /// Runs the handler, and contains its panic.
    pub(crate) async fn call(
        self,
        call: Call,
        timeout: Option<Duration>,
    ) -> Result<Json, ToolFailure> {
        let work = AssertUnwindSafe(async { (self.0.handler)(call).await }).catch_unwind();
        let answer = match timeout {
            None => work.await,
            Some(timeout) => tokio::time::timeout(timeout, work).await.map_err(|_| {
                let (name, ms) = (self.name(), timeout.as_millis());
                let message =
                    format!("`{name}` gave no answer in {ms} ms, and may have taken effect");
                ToolFailure::Unknown(message, None)
            })?,
        };
        let answer = answer.map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            ToolFailure::Hidden(format!("panicked: {}", text.unwrap_or("no message")).into())
        })?;
        answer.map_err(|error| error.0)
    }
}

fn wrong_args(call: &Call, problem: &str) -> String {
    format!("wrong arguments for `{}`: {problem}", call.tool())
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name()).finish()
    }
}
