use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use fuelcell::{CancellationToken, Sandbox, SandboxBuilder};
use fuelcell_mcp::{Config, Servers};
use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

pub fn builder() -> SandboxBuilder {
    Sandbox::builder().cache_dir(env!("CARGO_TARGET_TMPDIR"))
}

pub static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| builder().build().unwrap());

/// Lists one tool to a page. Only `erase` is destructive.
#[derive(Clone, Default)]
pub struct Mock {
    /// Speaks only protocol 2026-07-28.
    pub is_modern: bool,
    pub spare_tools: usize,
    pub schema: Option<Value>,
    pub erased: Arc<AtomicUsize>,
    pub hanging: CancellationToken,
    pub cancelled: CancellationToken,
    pub grown: CancellationToken,
}

impl Mock {
    pub fn config(&self) -> Config {
        let mock = self.clone();
        Config::default().in_process("mock", move |pipe| {
            let mock = mock.clone();
            tokio::spawn(async move { mock.serve(pipe).await.ok()?.waiting().await.ok() });
        })
    }

    pub fn start(&self) -> Servers {
        Servers::start(self.config())
    }

    pub fn erased(&self) -> usize {
        self.erased.load(Ordering::SeqCst)
    }
}

impl ServerHandler for Mock {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build(),
        )
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        vec![if self.is_modern { ProtocolVersion::LATEST } else { ProtocolVersion::V_2025_06_18 }]
            .into()
    }

    fn accepted_subscription_filter(
        &self,
        filter: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(filter.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.grown.cancelled().await;
        context.sink().notify_tool_list_changed().await.unwrap();
        context.cancelled().await;
        Ok(())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut names =
            ["reply", "echo", "erase", "hang", "grow", "meta"].map(String::from).to_vec();
        names.extend((0..self.spare_tools).map(|n| format!("Spare.{n}")));
        names.extend(self.grown.is_cancelled().then(|| "new".into()));
        let at: usize = page.and_then(|page| page.cursor).map_or(0, |at| at.parse().unwrap());
        let schema = object(self.schema.clone().unwrap_or(json!({ "type": "object" })));
        let mut tool = Tool::new(names[at].clone(), "A tool", schema);
        tool.annotations = (names[at] != "erase").then(|| ToolAnnotations::new().read_only(true));
        let mut list = ListToolsResult::with_all_items(vec![tool]);
        list.next_cursor = (at + 1 < names.len()).then(|| (at + 1).to_string());
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let args = Value::Object(request.arguments.unwrap_or_default());
        match &*request.name {
            "reply" => return Ok(serde_json::from_value::<CallToolResult>(args).unwrap().into()),
            "meta" => return Ok(CallToolResult::structured(json!(context.meta)).into()),
            "erase" => _ = self.erased.fetch_add(1, Ordering::SeqCst),
            "hang" => {
                self.hanging.cancel();
                context.ct.cancelled().await;
                self.cancelled.cancel();
            }
            "grow" => {
                self.grown.cancel();
                if !self.is_modern {
                    context.peer.notify_tool_list_changed().await.unwrap();
                }
            }
            _ => {}
        }
        Ok(CallToolResult::structured(args).into())
    }
}

/// Fails the test in place of hanging it.
pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(std::time::Duration::from_secs(60), work).await.expect("it never happened")
}
