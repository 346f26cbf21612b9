//! Which process has which run. A run is taken only while it has no holder, and loses its holder
//! only when that gives it up or is gone.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use fuelcell::{ErrorCode, RunError};
use sqlx::AnyConnection;

use super::{Backend, Store, Summary, now, private_file};
use crate::Result;

impl Store {
    /// Gives the new epoch, unless the run has had a holder since `summary` was read.
    pub(crate) async fn claim(&self, summary: &Summary, holder: &str) -> Result<Option<i64>> {
        let claim = sqlx::query(
            "UPDATE runs SET holder = $1, epoch = epoch + 1 WHERE id = $2 AND epoch = $3 AND holder IS NULL",
        );
        let claim = claim.bind(holder).bind(&summary.run_id).bind(summary.origin.epoch);
        let is_taken = claim.execute(&self.pool).await?.rows_affected() > 0;
        Ok(is_taken.then_some(summary.origin.epoch + 1))
    }

    /// Ends a run without its script, unless it has ended or had another holder than that of `epoch`.
    pub(crate) async fn fail(&self, run: &str, epoch: i64, error: &RunError) -> Result<bool> {
        Ok(fail(&mut *self.pool.acquire().await?, run, epoch, error, false).await?)
    }

    /// As [`fail`](Self::fail), for a cancel.
    pub(crate) async fn cancel(&self, run: &str, epoch: i64) -> Result<bool> {
        self.fail(run, epoch, &RunError::new(ErrorCode::Cancelled, "the run was cancelled")).await
    }

    /// The runs of `holder`, each with its epoch.
    pub(crate) async fn held_by(&self, holder: &str) -> Result<Vec<(String, i64)>> {
        let select = sqlx::query_as("SELECT id, epoch FROM runs WHERE holder = $1");
        Ok(select.bind(holder).fetch_all(&self.pool).await?)
    }

    pub(crate) async fn release_all(&self, holder: &str) -> Result<()> {
        let release = sqlx::query("UPDATE runs SET holder = NULL WHERE holder = $1");
        Ok(release.bind(holder).execute(&self.pool).await.map(drop)?)
    }

    /// Some of the runs of `fleet` that could go on, had they a holder.
    pub(crate) async fn interrupted(&self, fleet: &str) -> Result<Vec<String>> {
        let select = sqlx::query_scalar(
            "SELECT id FROM runs WHERE status = 'running' AND holder IS NULL AND fleet = $1 ORDER BY random() LIMIT 32",
        );
        Ok(select.bind(fleet).fetch_all(&self.pool).await?)
    }

    /// Frees the runs of the processes that have lost their [`lock`]. With Postgres, the job queue
    /// does that.
    pub async fn release_unlocked(&self) -> Result<()> {
        let Backend::Sqlite { locks } = &*self.backend else { return Ok(()) };
        let select =
            sqlx::query_scalar("SELECT DISTINCT holder FROM runs WHERE holder IS NOT NULL");
        let mut holders: BTreeSet<String> =
            select.fetch_all(&self.pool).await?.into_iter().collect();
        let files =
            fs::read_dir(locks)?.filter_map(|file| file.ok()?.file_name().into_string().ok());
        holders.extend(files);
        for holder in holders.iter().filter(|name| name.bytes().all(|it| it.is_ascii_hexdigit())) {
            let is_gone = match File::open(locks.join(holder)) {
                Ok(file) => file.try_lock_shared().is_ok(),
                Err(error) => error.kind() == std::io::ErrorKind::NotFound,
            };
            if is_gone {
                self.release_all(holder).await?;
                _ = fs::remove_file(locks.join(holder));
            }
        }
        Ok(())
    }

    /// Shows the other processes of a SQLite file that `holder` lives, for as long as it does.
    pub(crate) fn lock(locks: &Path, holder: &str) -> Result<File> {
        // The file gets its name only once it is locked, or it could be taken for a dead process's.
        let unnamed = locks.join(format!(".{holder}"));
        let file = private_file(&unnamed)?;
        file.lock()?;
        fs::rename(unnamed, locks.join(holder))?;
        Ok(file)
    }
}

/// Fails a run with `error`. One that has ended keeps its verdict, unless `overrules` is set.
pub(super) async fn fail(
    connection: &mut AnyConnection,
    run: &str,
    epoch: i64,
    error: &RunError,
    overrules: bool,
) -> sqlx::Result<bool> {
    let update = sqlx::query(
        "UPDATE runs SET status = 'failed', failure = $1, code = $2, expires = keep + $3,
             updated = $3, asks = 0, pending = '[]', holder = NULL, epoch = epoch + 1
         WHERE id = $4 AND epoch = $5 AND (expires IS NULL OR $6)",
    );
    let update =
        update.bind(serde_json::to_string(error).expect("it is JSON")).bind(error.code.to_string());
    let update = update.bind(now()).bind(run).bind(epoch).bind(overrules);
    Ok(update.execute(connection).await?.rows_affected() > 0)
}
