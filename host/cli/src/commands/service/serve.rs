use anyhow::{Context, Result};
use clap::Args;
use fuelcell::Limit;
use fuelcell_service::{Fleet, Quotas, Service, Telemetry};
use tokio::net::TcpListener;

use super::hosting::{HostFlags, block_on, cancel_on_stop};
use crate::{Status, logging, terminal};

/// Serves the HTTP API, MCP and the approvals page
///
/// Callers need a token from `fuelcell tokens create`. Unless a level or a limit says otherwise, a
/// run may make 1,000 calls and take five minutes. Set OTEL_EXPORTER_OTLP_ENDPOINT to export traces
/// and metrics.
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell serve --mcp servers.json --ask 'mail:*'")]
pub struct Serve {
    /// The address and port; 0 picks a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: String,
    /// A name by which the server is reached, besides localhost and addresses (repeatable)
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// How many runs one token may have going at once, paused ones aside
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_runs: u32,
    /// How many runs of one token may wait for a ruling
    #[arg(long, value_name = "N", default_value_t = 250_000, value_parser = clap::value_parser!(u64).range(1..))]
    max_paused_runs: u64,
    /// The longest body of a request
    #[arg(long, value_name = "N", default_value_t = 17 << 20, value_parser = Limit::parse_amount)]
    max_body_bytes: u64,
    /// How much may be stored for one token
    #[arg(long, value_name = "N", default_value_t = 10 << 30, value_parser = Limit::parse_amount)]
    max_stored_bytes: u64,
    #[command(flatten)]
    flags: HostFlags,
}

impl Serve {
    pub fn execute(self) -> Result<Status> {
        let telemetry = Telemetry::start()
            .map_err(anyhow::Error::from_boxed)
            .context("cannot export by OTLP")?;
        logging::start_with(telemetry.layer())?;
        block_on(self.serve()).map(|()| Status::Success)
    }

    async fn serve(self) -> Result<()> {
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {}", self.listen))?;
        let (store, host) = (self.flags.database.open().await?, self.flags.load()?);
        let stop = cancel_on_stop()?;
        let served = async {
            host.check_globs(&stop).await?;
            if store.tokens().await?.is_empty() {
                terminal::note(
                    "no token exists yet: make one with `fuelcell tokens create NAME --role run`",
                );
            }
            let runs = host.join(store, Fleet::Replicas).await?;
            let body_bytes = self.max_body_bytes.try_into().unwrap_or(usize::MAX);
            let quotas = Quotas {
                body_bytes,
                runs: self.max_runs,
                paused_runs: self.max_paused_runs,
                stored_bytes: self.max_stored_bytes,
            };
            terminal::print(&format!("listening on http://{}", listener.local_addr()?))?;
            Service::new(runs, host.server.clone(), quotas, self.allow_host)
                .serve(listener, stop)
                .await;
            Ok(())
        };
        let served = served.await;
        host.toolbox.close().await;
        served
    }
}
