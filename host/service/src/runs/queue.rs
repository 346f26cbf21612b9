//! Recovers the runs of a process that dies, through a job queue in Postgres.
//!
//! Each process is a worker of the queue, and keeps one job in hand for as long as it lives: that of
//! holding its runs. When its heartbeats stop, the queue hands the job to another worker, which
//! frees those runs. A run thus costs the queue nothing.

use std::time::Duration;

use apalis_core::backend::FetchById;
use apalis_core::backend::ext::BackendExt;
use apalis_core::task::builder::TaskBuilder;
use apalis_core::task::status::Status;
use apalis_core::task::task_id::TaskId;
use apalis_core::worker::builder::WorkerBuilder;
use apalis_postgres::{Config, PgListener, PgPool, PostgresStorage, queries};
use sqlx::postgres::PgPoolOptions;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Runs;
use crate::error::warn_on_error;
use crate::store::Backoff;
use crate::{Error, Result};

const QUEUE: &str = "fuelcell";
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How many heartbeats may be missed. A process that is taken for dead too early loses its runs,
/// and its calls in flight are in doubt.
const MISSED_HEARTBEATS: usize = 8;

/// This process's worker in the queue. When it is dropped the heartbeats stop, and the job goes to
/// another worker in time.
pub(super) struct QueueWorker {
    _tasks: JoinSet<()>,
}

impl QueueWorker {
    /// Returns once the process's death would be noticed.
    pub async fn start(runs: &Runs, url: &str) -> Result<Self> {
        // The pool has one connection, because the queue ties a worker's name to the connection
        // that registers it.
        let pool = PgPoolOptions::new().max_connections(1).connect(url).await?;
        PostgresStorage::setup(&pool).await?;
        warn_on_error("the job queue could not be pruned", prune(&pool).await);
        let mut tasks = JoinSet::new();
        tasks.spawn(work(runs.clone(), pool.clone()));
        tasks.spawn(listen(runs.clone(), url.to_owned()));

        let (holder, mut backoff) = (runs.0.holder.clone(), Backoff::new());
        let mut tries = 0..50;
        // A job can be taken only once the worker has registered.
        let mut job = loop {
            backoff.wait().await;
            match take_job(&pool, &holder).await {
                Err(_) if tries.next().is_some() => {}
                job => break job?,
            }
        };
        tasks.spawn(async move {
            for beat in (0..MISSED_HEARTBEATS).cycle() {
                sleep(HEARTBEAT).await;
                warn_on_error(
                    "the job queue cannot be read",
                    keep_job(&pool, &holder, &mut job).await,
                );
                if beat == 0 {
                    warn_on_error("runs could not be freed", free_jobless(&pool).await);
                }
            }
        });
        Ok(Self { _tasks: tasks })
    }
}

/// Sends heartbeats, and frees the runs of each process whose job comes up.
async fn work(runs: Runs, pool: PgPool) {
    let config = Config::default()
        .queue(QUEUE)
        .heartbeat_interval(HEARTBEAT)
        .missed_heartbeats(MISSED_HEARTBEATS);
    loop {
        let store = runs.0.store.clone();
        let free = move |holder: String| {
            let store = store.clone();
            async move { store.release_all(&holder).await }
        };
        let jobs = PostgresStorage::<String>::new(&pool).with_config(config.clone());
        let worker = WorkerBuilder::new(&*runs.0.holder)
            .backend(jobs.poll_with_interval(HEARTBEAT))
            .build(free);
        if let Err(error) = worker.run().await {
            tracing::warn!("the job queue is out of reach: {error}");
        }
        sleep(HEARTBEAT).await;
    }
}

/// Makes the process's job, and takes it in hand before any other worker can see it.
async fn take_job(pool: &PgPool, holder: &str) -> Result<TaskId> {
    let id = TaskId::from_ulid(
        u128::from_str_radix(&crate::secret::random(), 16).expect("it is hex").into(),
    );
    let job = TaskBuilder::new(serde_json::to_vec(holder)?).task_id(id.clone()).run_at_timestamp(0);
    let mut transaction = pool.begin().await?;
    queries::push_tasks(
        &mut *transaction,
        QUEUE,
        vec![job.max_attempts(i32::MAX as usize).build()],
    )
    .await?;
    if queries::lock_tasks(&mut *transaction, &[id.to_string()], holder).await? == 0 {
        return Err(Error::Unavailable("the job queue did not hand out a job".into()));
    }
    transaction.commit().await?;
    Ok(id)
}

/// Takes a new job if the process has lost its own, as one that was taken for dead has.
async fn keep_job(pool: &PgPool, holder: &str, id: &mut TaskId) -> Result<()> {
    let job = PostgresStorage::<String>::new(pool).fetch_by_id(id).await?;
    if !job.is_some_and(|job| job.status() == Status::Running && job.lock_by() == Some(holder)) {
        *id = take_job(pool, holder).await?;
    }
    Ok(())
}

/// Frees the runs whose holder has no job. A process that was taken for dead may take runs, and
/// then die before it has its new job.
async fn free_jobless(pool: &PgPool) -> Result<()> {
    let free = sqlx::query(
        "UPDATE runs SET holder = NULL WHERE holder IS NOT NULL AND NOT EXISTS (
             SELECT 1 FROM apalis.jobs WHERE job_type = $1 AND status = 'Running' AND lock_by = holder)",
    );
    Ok(free.bind(QUEUE).execute(pool).await.map(drop)?)
}

/// Deletes old jobs and workers, which the queue would keep for each process that ever ran. A
/// process that has only slept registers again.
async fn prune(pool: &PgPool) -> Result<()> {
    for statement in [
        "DELETE FROM apalis.jobs WHERE job_type = $1 AND status = 'Done'",
        "DELETE FROM apalis.workers WHERE worker_type = $1 AND last_seen < now() - interval '1 hour'
             AND NOT EXISTS (SELECT 1 FROM apalis.jobs WHERE lock_by = workers.id)",
    ] {
        sqlx::query(statement).bind(QUEUE).execute(pool).await?;
    }
    Ok(())
}

/// Wakes the upkeep loop for each message that Postgres announces.
async fn listen(runs: Runs, url: String) {
    let hear = async || {
        let mut listener = PgListener::connect(&url).await?;
        listener.listen("fuelcell").await?;
        loop {
            listener.recv().await?;
            runs.0.new_message.notify_one();
        }
    };
    loop {
        warn_on_error("messages are not announced", hear().await);
        sleep(HEARTBEAT).await;
    }
}
