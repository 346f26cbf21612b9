//! Commits the writes of all of a process's runs, as many to a transaction as are waiting.
//!
//! Each write can be repeated, so a transaction whose fate is unknown is simply tried again.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use fuelcell::RunError;
use sqlx::any::AnyArguments;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, Arguments, AssertSqlSafe, Connection, Encode, Type};
use tokio::sync::{mpsc, oneshot};

use super::shared_values::{self, SharedValue};
use super::{Backoff, StateWrite, StatusColumns, Store, after, holders, millis, now};

/// The most writes in one transaction. Each size of a batch has statements of its own, and a
/// connection keeps 100 prepared.
const MAX_BATCH: usize = 32;
/// A larger append gets statements of its own, as Postgres takes at most 1 GiB in one.
const MAX_SHARED_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(crate) struct Writer(mpsc::UnboundedSender<(Write, oneshot::Sender<Written>)>);

/// One run's change to the store, which is stored whole or not at all.
pub(crate) struct Write {
    pub run: Arc<str>,
    pub epoch: i64,
    pub append: Option<Append>,
    pub state: Option<StateWrite>,
    /// Whether the process gives the run up.
    pub releases: bool,
}

pub(crate) struct Append {
    pub opening: Option<Opening>,
    /// The index of the first line.
    pub record: i64,
    pub lines: String,
    /// The records and bytes of the whole journal, with these lines.
    pub records: i64,
    pub bytes: i64,
    pub status_columns: StatusColumns,
}

/// What the first append says of a run. The schema describes each field.
#[derive(Default)]
pub(crate) struct Opening {
    pub owner: String,
    pub owner_name: String,
    pub fleet: String,
    pub session: Option<String>,
    pub tools: Option<String>,
    pub idempotency_key: Option<String>,
    pub request_hash: Option<String>,
    pub headline: String,
    pub started: i64,
    pub shared: Vec<SharedValue>,
}

pub(crate) enum Written {
    /// The write is stored. It has an error if the session refused the run's state.
    Stored(Option<Box<RunError>>),
    /// Another process has the run, or another run has its idempotency key.
    Overtaken,
    Failed(sqlx::Error),
}

impl Write {
    /// Gives the run up, and stores nothing else.
    pub fn release(run: Arc<str>, epoch: i64) -> Self {
        Self { run, epoch, append: None, state: None, releases: true }
    }

    /// Puts the lines of the append just before this one in front of its own.
    pub fn prepend(&mut self, earlier: Self) {
        if let (Some(append), Some(earlier)) = (&mut self.append, earlier.append) {
            append.lines = earlier.lines + "\n" + &append.lines;
            (append.record, append.opening) = (earlier.record, earlier.opening);
        }
    }
}

impl Writer {
    /// Starts the task that commits. Runs and sessions are kept for `keep` after their end.
    pub fn start(store: Store, holder: String, keep: Duration) -> Self {
        let (sender, mut queue) = mpsc::unbounded_channel();
        let (committer, mut kept) = (Committer { store, holder, keep }, None);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while queue.recv_many(&mut batch, MAX_BATCH).await > 0 {
                let (writes, senders): (Vec<Write>, Vec<oneshot::Sender<_>>) =
                    batch.drain(..).unzip();
                for (sender, written) in
                    senders.into_iter().zip(committer.commit(&mut kept, &writes).await)
                {
                    _ = sender.send(written);
                }
            }
        });
        Self(sender)
    }

    /// Queues a write at once, whether or not its answer is awaited.
    pub fn send(&self, write: Write) -> oneshot::Receiver<Written> {
        let (sender, written) = oneshot::channel();
        _ = self.0.send((write, sender));
        written
    }
}

struct Committer {
    store: Store,
    holder: String,
    keep: Duration,
}

/// The connection of the last transaction, if that went well.
type Kept = Option<PoolConnection<Any>>;

impl Committer {
    async fn commit(&self, kept: &mut Kept, writes: &[Write]) -> Vec<Written> {
        let is_small = |write: &Write| {
            write.append.as_ref().is_none_or(|it| it.lines.len() < MAX_SHARED_BYTES)
        };
        if writes.iter().all(is_small)
            && let Ok(written) = self.persist(kept, writes).await
        {
            return written;
        }
        // The writes are tried one by one, so that one cannot fail the others.
        let mut written = Vec::new();
        for write in writes.chunks(1) {
            written.extend(
                self.persist(kept, write)
                    .await
                    .unwrap_or_else(|error| vec![Written::Failed(error)]),
            );
        }
        written
    }

    /// Commits, and tries again for as long as the database is down. Meanwhile each run gives up on
    /// its own write in time.
    async fn persist(&self, kept: &mut Kept, writes: &[Write]) -> sqlx::Result<Vec<Written>> {
        let mut backoff = Backoff::new();
        loop {
            match self.transact(kept, writes).await {
                Err(error) if is_transient(&error) => {
                    tracing::warn!("a write will be tried again: {error}");
                    backoff.wait().await;
                }
                result => return result,
            }
        }
    }

    async fn transact(&self, kept: &mut Kept, writes: &[Write]) -> sqlx::Result<Vec<Written>> {
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => self.store.pool.acquire().await?,
        };
        let mut transaction = connection.begin().await?;
        let accepted = self.append(&mut transaction, writes).await?;
        let mut written = Vec::new();
        for write in writes {
            let mut refusal = None;
            if write.append.is_some() && !accepted.contains(&*write.run) {
                written.push(Written::Overtaken);
                continue;
            }
            if let Some(Append { opening: Some(opening), .. }) = &write.append {
                shared_values::insert(
                    &mut transaction,
                    &write.run,
                    &opening.owner,
                    &opening.shared,
                )
                .await?;
            }
            if let Some(state) = &write.state {
                refusal = state.apply(&mut transaction, &write.run, after(self.keep)).await?;
            }
            if let Some(error) = &refusal {
                holders::fail(&mut transaction, &write.run, write.epoch, error, true).await?;
            }
            written.push(Written::Stored(refusal.map(Box::new)));
        }
        let mut releases = self.rows();
        for write in writes.iter().filter(|write| write.releases) {
            releases.row().add(&*write.run).add(write.epoch);
        }
        let release = "UPDATE runs SET holder = NULL FROM v WHERE id = v.run AND runs.epoch = v.epoch RETURNING id";
        releases.run(&mut transaction, "WITH v (run, epoch) AS (", &format!(") {release}")).await?;
        transaction.commit().await?;
        *kept = Some(connection);
        Ok(written)
    }

    /// Writes the appends, and gives the ids of the runs that are still this process's to write.
    async fn append(
        &self,
        connection: &mut AnyConnection,
        writes: &[Write],
    ) -> sqlx::Result<HashSet<String>> {
        let appends = || writes.iter().filter_map(|write| Some((write, write.append.as_ref()?)));
        let add_status = |rows: &mut Rows, write: &Write, append: &Append| {
            let StatusColumns { status, code, calls, asks, pending } = &append.status_columns;
            let expires = status.has_ended().then(|| after(self.keep));
            let holder = (!status.has_ended()).then_some(&self.holder);
            rows.row()
                .add(&*write.run)
                .add(write.epoch)
                .add(holder)
                .add(status.to_string())
                .add(code);
            rows.add(now()).add(expires).add(append.records).add(append.bytes);
            rows.add(calls).add(asks).add(pending);
        };
        const STATUS_COLUMNS: &str =
            "epoch, holder, status, code, updated, expires, records, bytes, calls, asks, pending";

        let mut new = self.rows();
        for (write, append) in appends() {
            let Some(it) = &append.opening else { continue };
            add_status(&mut new, write, append);
            new.add(&it.owner).add(&it.owner_name).add(&it.fleet).add(&it.session).add(&it.tools);
            new.add(&it.idempotency_key).add(&it.request_hash).add(&it.headline).add(it.started);
            new.add(millis(self.keep));
        }
        let insert = format!(
            "INSERT INTO runs (id, {STATUS_COLUMNS}, owner, owner_name, fleet, session, tools,
                 idempotency_key, request_hash, headline, started, keep) "
        );
        let mut accepted = HashSet::from_iter(
            new.run(connection, &insert, " ON CONFLICT DO NOTHING RETURNING id").await?,
        );

        let mut known = self.rows();
        for (write, append) in appends().filter(|(write, _)| !accepted.contains(&*write.run)) {
            add_status(&mut known, write, append);
        }
        let update = ") UPDATE runs SET holder = v.holder, status = v.status, code = v.code,
                 updated = v.updated, expires = v.expires, records = v.records, bytes = v.bytes,
                 calls = v.calls, asks = v.asks, pending = v.pending
             FROM v WHERE id = v.run AND runs.epoch = v.epoch AND runs.holder IS NOT NULL RETURNING id";
        accepted.extend(
            known.run(connection, &format!("WITH v (run, {STATUS_COLUMNS}) AS ("), update).await?,
        );

        let mut lines = self.rows();
        for (write, append) in appends().filter(|(write, _)| accepted.contains(&*write.run)) {
            lines.row().add(&*write.run).add(append.record).add(&append.lines);
        }
        lines
            .run(
                connection,
                "INSERT INTO journals (run, record, lines) ",
                " ON CONFLICT DO NOTHING",
            )
            .await?;
        Ok(accepted)
    }

    fn rows(&self) -> Rows {
        let is_numbered = self.store.is_shared();
        Rows { text: String::new(), arguments: AnyArguments::default(), is_numbered }
    }
}

/// The `VALUES` of a statement that writes many rows.
struct Rows {
    text: String,
    arguments: AnyArguments,
    /// Whether parameters are written `$1` and not `?`. SQLite takes `$1` too, but in time that
    /// grows with the square of their number.
    is_numbered: bool,
}

impl Rows {
    fn row(&mut self) -> &mut Self {
        self.text += if self.text.is_empty() { "VALUES (" } else { "),(" };
        self
    }

    fn add<'a>(&mut self, value: impl Encode<'a, Any> + Type<Any>) -> &mut Self {
        self.arguments.add(value).expect("text and numbers have an encoding");
        self.text += if self.text.ends_with('(') { "" } else { "," };
        match self.is_numbered {
            true => self.text += &format!("${}", self.arguments.len()),
            false => self.text += "?",
        }
        self
    }

    /// Runs the statement and gives the ids that it returns. With no rows, it does nothing.
    async fn run(
        self,
        connection: &mut AnyConnection,
        before: &str,
        after: &str,
    ) -> sqlx::Result<Vec<String>> {
        if self.text.is_empty() {
            return Ok(Vec::new());
        }
        let sql = AssertSqlSafe([before, &self.text, ")", after].concat());
        sqlx::query_scalar_with(sql, self.arguments).fetch_all(connection).await
    }
}

/// Whether the same write may work later.
fn is_transient(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut => true,
        // Postgres's classes for a lost connection, a deadlock, and a server that stops or starts,
        // and its code for a foreign key, which fails only if a shared value has just been pruned.
        sqlx::Error::Database(error) => error.code().is_some_and(|code| {
            ["08", "40", "57P", "23503"].iter().any(|class| code.starts_with(class))
        }),
        _ => false,
    }
}
