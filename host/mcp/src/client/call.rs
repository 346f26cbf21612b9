//! One call of a script, as the requests that it takes on one connection.

use std::time::Duration;

use fuelcell::{Call, Json, Limit};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, GetMeta, ReadResourceRequest,
    ReadResourceRequestParams,
};
use serde_json::{Map, Value, json};

use super::exchange::{Details, Exchange, RequestFailure};
use super::link::Link;
use super::pages::{Action, List, Listed};
use super::trace::TraceContext;
use super::values::{Answer, Parts};
use crate::json_parts::{fields, members, string};

/// How many times longer than its value a reply may be. A server may send the value twice, with one
/// copy indented and every letter escaped.
const REPLY_TO_VALUE: usize = 8;
/// The key in `_meta` of [`Call::key`].
const IDEMPOTENCY_KEY: &str = "fuelcell/idempotencyKey";
/// The waits before a server is asked again for a result that it has put off.
const FIRST_WAIT: Duration = Duration::from_millis(25);
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// How many inputs a server may ask for at once.
const MAX_INPUTS: usize = 16;

type Params = Vec<(&'static str, Json)>;

impl Link {
    pub async fn call(&self, tool: &Listed, call: &Call) -> Result<Answer, RequestFailure> {
        let (mut added, mut wait) = (None, FIRST_WAIT);
        loop {
            let mut exchange = Exchange::new(
                (call.limit(Limit::ValueBytes) as usize).saturating_mul(REPLY_TO_VALUE),
            );
            let mut request: ClientRequest = match tool.action {
                Action::CallTool => {
                    exchange.params.push(("arguments", call.args().clone()));
                    exchange.headers = tool.mirrored.headers(call.args().text());
                    CallToolRequest::new(CallToolRequestParams::new(tool.name.clone())).into()
                }
                Action::ReadResource => {
                    let uri = fields(call.args().text(), ["uri"])[0].and_then(string);
                    ReadResourceRequest::new(ReadResourceRequestParams::new(
                        uri.unwrap_or_default(),
                    ))
                    .into()
                }
                Action::ListResources => return Box::pin(self.list_resources()).await,
            };
            let meta = request.get_meta_mut();
            meta.insert(IDEMPOTENCY_KEY.into(), call.key().into());
            if let Some(trace) = TraceContext::of(call) {
                trace.add_to(meta);
            }
            let is_repeat = added.is_some();
            exchange.params.extend(added.into_iter().flatten());
            let result = match self.request(request, exchange).await {
                // The call counts as sent, since an earlier round may have done a part of the work.
                Err(RequestFailure::Unsent(reason)) if is_repeat => {
                    Err(RequestFailure::unknown(reason))
                }
                result => result,
            }?;
            let parts = Parts::of(&result);
            match tool.action {
                _ if parts.needs_input() => added = Some(self.input_for(&result)?),
                Action::ReadResource => return parts.into_contents(),
                _ => return parts.into_answer(tool.declared),
            }
            tokio::time::sleep(wait).await;
            wait = LONGEST_WAIT.min(wait * 2);
        }
    }

    /// What to add to a request that the server wants again, if that takes no person or model.
    fn input_for(&self, result: &str) -> Result<Params, RequestFailure> {
        let [state, requests] = fields(result, ["requestState", "inputRequests"]);
        let mut responses = Map::new();
        for (key, request) in members(requests.unwrap_or_default()) {
            let [method, params] = fields(request, ["method", "params"]);
            if method.and_then(string).as_deref() != Some("roots/list") {
                let asked = fields(params.unwrap_or_default(), ["message"])[0].and_then(string);
                let asked = asked.map(|text| format!(": {text}")).unwrap_or_default();
                let message =
                    format!("the server asked a question, which a script cannot answer{asked}");
                return Err(RequestFailure::Error(Details {
                    message,
                    data: requests.and_then(|it| it.parse().ok()),
                }));
            }
            if responses.len() == MAX_INPUTS {
                return Err(RequestFailure::unknown(
                    "it asked for the roots too many times at once",
                ));
            }
            let roots: Value = self.roots().iter().map(|uri| json!({ "uri": uri })).collect();
            responses.insert(string(key).unwrap_or_default().into(), json!({ "roots": roots }));
        }
        let state = state.and_then(|state| Some(("requestState", state.parse().ok()?)));
        let responses = Some(responses).filter(|it| !it.is_empty());
        let responses = responses.map(|it| ("inputResponses", Json::new(&it).expect("it is JSON")));
        let params: Params = state.into_iter().chain(responses).collect();
        Some(params)
            .filter(|it| !it.is_empty())
            .ok_or(RequestFailure::unknown("it asked for input, and named none"))
    }

    async fn list_resources(&self) -> Result<Answer, RequestFailure> {
        let read = async |list: List| {
            let mut all = String::new();
            list.read(self, |item| all.extend([item, ","])).await?;
            all.pop();
            Ok(all)
        };
        let (resources, templates) = tokio::join!(read(List::Resources), read(List::Templates));
        // Many servers have only one of the two, and answer the other request with an error.
        let lack = |what, Details { message, .. }| {
            let is_worth_telling = !message.to_lowercase().contains("method");
            is_worth_telling.then(|| format!("its {what} cannot be listed: {message}"))
        };
        let (resources, templates, note) = match (resources, templates) {
            (Ok(resources), Err(RequestFailure::Error(details))) => {
                (resources, String::new(), lack("templates", details))
            }
            (Err(RequestFailure::Error(details)), Ok(templates)) if !templates.is_empty() => {
                (String::new(), templates, lack("resources", details))
            }
            (resources, templates) => (resources?, templates?, None),
        };
        let value = format!(r#"{{"resources":[{resources}],"resourceTemplates":[{templates}]}}"#);
        Ok(Answer { value: value.try_into().expect("its parts were read as JSON"), note })
    }
}
