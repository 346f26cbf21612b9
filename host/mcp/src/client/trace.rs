//! The W3C trace context that a call carries to its server.

use fuelcell::Call;
use opentelemetry::trace::TraceContextExt;
use serde_json::{Map, Value};

/// The longest `tracestate` that is passed on. The W3C standard lets a longer one be dropped.
const MAX_STATE_BYTES: usize = 512;

/// The trace that a run is part of. Give it to [`Run::context`](fuelcell::Run::context), and each
/// call to a server has it in `_meta`.
///
/// Without one, a call carries the OpenTelemetry span that is current, if there is any.
#[derive(Clone, Debug)]
pub struct TraceContext {
    parent: String,
    state: Option<String>,
}

impl TraceContext {
    /// Makes a context from the values of `traceparent` and `tracestate`. Gives `None` if the first
    /// is not well formed.
    pub fn new(parent: &str, state: Option<&str>) -> Option<Self> {
        let is_hex = |part: &str| part.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        let lengths = parent.split('-').map(|part| is_hex(part).then_some(part.len()));
        let state = state.filter(|it| (1..=MAX_STATE_BYTES).contains(&it.len()));
        lengths
            .eq([2, 32, 16, 2].map(Some))
            .then(|| Self { parent: parent.into(), state: state.map(Into::into) })
    }

    /// The context in the `_meta` of a client's request.
    pub(crate) fn from_meta(meta: &Map<String, Value>) -> Option<Self> {
        Self::new(
            meta.get("traceparent")?.as_str()?,
            meta.get("tracestate").and_then(Value::as_str),
        )
    }

    pub(super) fn of(call: &Call) -> Option<Self> {
        call.context::<Self>().cloned().or_else(|| {
            opentelemetry::Context::map_current(|context| {
                let span = context.span();
                let span = Some(span.span_context()).filter(|it| it.is_valid())?;
                let parent =
                    format!("00-{}-{}-{:02x}", span.trace_id(), span.span_id(), span.trace_flags());
                Self::new(&parent, Some(&span.trace_state().header()))
            })
        })
    }

    pub(super) fn add_to(self, meta: &mut Map<String, Value>) {
        meta.insert("traceparent".into(), self.parent.into());
        meta.extend(self.state.map(|state| ("tracestate".into(), state.into())));
    }
}
