mod show;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::{Args, Subcommand};
use fuelcell::{Json, PendingReason, Ruling};
use fuelcell_service::{Delivery, Filter, Message, Scope, Store};

use super::database::{DatabaseFlag, user_at_machine};
use crate::commands::block_on;
use crate::pause::describe;
use crate::user::user;
use crate::{Status, terminal};

/// How long a ruling waits for its run's server, which looks for rulings ten times a second.
const PATIENCE: Duration = Duration::from_secs(3);

/// Reads and rules on the runs of `mcp` and `serve`
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell runs list --status paused")]
pub struct Runs {
    #[command(subcommand)]
    action: Action,
    /// On Postgres, include the runs of other users' and machines' `fuelcell mcp`
    #[arg(long, global = true)]
    all_users: bool,
    #[command(flatten)]
    database: DatabaseFlag,
}

#[derive(Subcommand)]
enum Action {
    /// Lists runs, the newest first
    List {
        /// running, paused, interrupted, succeeded or failed
        #[arg(long)]
        status: Option<fuelcell_service::Status>,
        /// At most N runs
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: u32,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Shows a run's script, calls, rulings and outcome
    Show {
        id: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        /// Print the journal, for `fuelcell replay`
        #[arg(long, conflicts_with = "json")]
        journal: bool,
    },
    /// Lets pending calls start, on the run's own server
    Approve {
        #[command(flatten)]
        target: Target,
        /// Also approve the run's other calls to the same tools, waiting or later
        #[arg(long)]
        for_tool: bool,
        /// Rule on calls that are in doubt, and so may take effect a second time
        #[arg(long)]
        again: bool,
    },
    /// Rejects pending calls in the script
    Deny(Target),
    /// Gives a pending call its result, as for one in doubt that did take effect
    Answer { id: String, call: u32, json: Json },
    /// Ends a run
    Cancel { id: String },
    /// Deletes the runs whose time is up, and never one that has not ended
    Prune {
        /// Delete the runs that ended more than this long ago instead, such as 7d or 12h
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
    },
}

#[derive(Args)]
struct Target {
    /// The run's id
    id: String,
    /// The calls' ids [default: all that wait for an approval]
    calls: Vec<u32>,
    /// For the record. The script reads that of a denial
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Runs {
    pub fn execute(self) -> Result<Status> {
        block_on(async {
            let store = self.database.open().await?;
            store.release_unlocked().await?;
            let own = Scope::User(store.owner_id(&user_at_machine()));
            let scope = if self.all_users { Scope::All } else { own };
            let done = self.action.carry_out(&store, scope).await;
            store.close().await;
            done.map(|()| Status::Success)
        })
    }
}

impl Action {
    fn run_id(&self) -> Option<&str> {
        match self {
            Self::Show { id, .. } | Self::Answer { id, .. } | Self::Cancel { id } => Some(id),
            Self::Approve { target, .. } | Self::Deny(target) => Some(&target.id),
            Self::List { .. } | Self::Prune { .. } => None,
        }
    }

    async fn carry_out(self, store: &Store, scope: Scope) -> Result<()> {
        if let Some(id) = self.run_id() {
            let run = store.summary(id).await?;
            ensure!(scope.includes(&run), "the run belongs to {}: add --all-users", run.owner);
        }
        match self {
            Self::List { status, limit, json } => {
                let (runs, next) =
                    store.page(Filter { scope, status, limit, ..Filter::default() }).await?;
                if json { terminal::print_json(&runs) } else { show::table(&runs) }?;
                next.inspect(|_| terminal::note("there are older runs: raise --limit"));
                Ok(())
            }
            Self::Show { id, json, journal } => {
                let record = store.record(store.summary(&id).await?).await?;
                match (json, journal) {
                    (true, _) => show::json(&record),
                    (_, true) => show::journal(&record),
                    _ => show::text(&record),
                }
            }
            Self::Approve { target, for_tool, again } => {
                let reason = if again { PendingReason::InDoubt } else { PendingReason::Ask };
                let approve = |id| {
                    if for_tool { Ruling::approve(id).for_tool() } else { Ruling::approve(id) }
                };
                target.rule(store, "approved", |id| approve(id).pending_for(reason), reason).await
            }
            Self::Deny(target) => {
                target.rule(store, "denied", Ruling::deny, PendingReason::Ask).await
            }
            Self::Answer { id, call, json } => {
                let target = Target { id, calls: vec![call], reason: None };
                target
                    .rule(
                        store,
                        "answered",
                        |id| Ruling::answer(id, json.clone()),
                        PendingReason::Ask,
                    )
                    .await
            }
            Self::Cancel { id } => send(store, &id, Message::Cancel).await,
            Self::Prune { older_than } => {
                Ok(terminal::print(&format!("pruned: {}", store.prune(older_than, &scope).await?))?)
            }
        }
    }
}

impl Target {
    /// Rules on the calls that are named, or else on all that are pending for the reason `usual`.
    async fn rule(
        self,
        store: &Store,
        done: &str,
        ruling: impl Fn(u32) -> Ruling,
        usual: PendingReason,
    ) -> Result<()> {
        let mut calls = store.record(store.summary(&self.id).await?).await?.report().pending;
        if let Some(id) = self.calls.iter().find(|&&id| calls.iter().all(|call| call.id != id)) {
            bail!("call {id} is not pending");
        }
        let has_doubt = calls.iter().any(|call| call.reason == PendingReason::InDoubt);
        calls.retain(|call| {
            self.calls.contains(&call.id) || self.calls.is_empty() && call.reason == usual
        });
        let advice = "look it up, then give its result with `runs answer`, or repeat it with `runs approve --again`";
        ensure!(!calls.is_empty() || !has_doubt, "a call of the run is in doubt: {advice}");
        ensure!(!calls.is_empty(), "no call of the run is pending as {usual}");
        let mut rulings = Vec::new();
        for call in &calls {
            let mut ruling = ruling(call.id);
            if *ruling.pending_for.get_or_insert(call.reason) != call.reason {
                let advice = if call.reason == PendingReason::InDoubt {
                    format!(": {advice}")
                } else {
                    String::new()
                };
                bail!("call {} is pending as {}{advice}", call.id, call.reason);
            }
            ruling.message.clone_from(&self.reason);
            rulings.push(ruling);
        }
        send(store, &self.id, Message::Rule { rulings, by: user() }).await?;
        Ok(calls.iter().try_for_each(|call| {
            terminal::print(&format!("{done} #{} {}", call.id, describe(call)))
        })?)
    }
}

async fn send(store: &Store, id: &str, message: Message) -> Result<()> {
    if let Delivery::Kept = store.send(id, &message, PATIENCE).await? {
        terminal::note(
            "the run's server is not running, so this is kept for it: \
             `serve` takes it when it starts, and `mcp` when the model asks for the run's result",
        );
    }
    Ok(())
}
