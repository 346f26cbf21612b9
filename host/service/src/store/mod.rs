//! The database. One text of each statement serves both SQLite and Postgres.

mod holders;
mod mcp_sessions;
mod messages;
mod prune;
mod records;
mod scope;
mod sessions;
mod shared_values;
mod time;
mod tokens;
mod usage;
mod writer;

use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use messages::{Delivery, Message};
pub(crate) use records::StatusColumns;
pub use records::{Filter, Record, Status, Summary};
pub use scope::Scope;
pub(crate) use sessions::StateWrite;
pub(crate) use shared_values::cut_out;
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Connection, Executor, SqlSafeStr};
pub use time::timestamp;
pub(crate) use time::{Backoff, after, millis, now};
pub(crate) use tokens::{LOGIN_TIME, TOKEN_CACHE_TIME};
pub use tokens::{Role, Token};
pub(crate) use usage::Usage;
pub(crate) use writer::{Append, Opening, Write, Writer, Written};

use crate::{Error, Result};

const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/1.sql")];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Runs, sessions and tokens. Clones share their connections.
#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    pub(crate) backend: Arc<Backend>,
}

pub(crate) enum Backend {
    /// A SQLite file, with the folder of the files that its processes lock.
    Sqlite {
        locks: PathBuf,
    },
    Postgres {
        url: String,
    },
}

impl Store {
    /// Opens `sqlite:PATH` or `postgres://…`, and brings its tables up to date.
    pub async fn open(url: &str) -> Result<Self> {
        match url.split_once(':') {
            Some(("sqlite", path)) => {
                let path = Path::new(path.strip_prefix("//").unwrap_or(path));
                // `~` is expanded here, since no shell does that in the middle of a word.
                let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
                Self::open_file(&in_home.map_or(path.into(), |(rest, home)| home.join(rest))).await
            }
            Some(("postgres" | "postgresql", _)) => {
                Self::connect(url, Backend::Postgres { url: url.into() }).await
            }
            _ => Err(Error::Invalid("a database is named as sqlite:PATH or postgres://…".into())),
        }
    }

    /// Opens a SQLite file. A new one is private to the user, and SQLite gives its log the same mode.
    pub async fn open_file(path: &Path) -> Result<Self> {
        if path.file_name().is_none_or(|name| name == ":memory:") || path.is_dir() {
            return Err(Error::Invalid("a SQLite database needs the name of a file".into()));
        }
        path.parent().map(fs::create_dir_all).transpose()?;
        // The file is opened only if it is new, since closing one that SQLite has open in this
        // process would drop its locks.
        if !path.exists() {
            private_file(path)?;
        }
        let path = path.canonicalize()?;
        let locks = path.with_added_extension("locks");
        fs::create_dir_all(&locks)?;
        // This lock keeps two first openings from both making the tables, which SQLite does not.
        let opening = private_file(&locks.join(".opening"))?;
        opening.lock()?;
        // The path is escaped here, because sqlx's own URL of a file leaves a `%` as it is, and
        // then reads it as an escape.
        let escaped = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}"));
        Self::connect(&format!("sqlite:{}", String::from_iter(escaped)), Backend::Sqlite { locks })
            .await
    }

    async fn connect(url: &str, backend: Backend) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (settings, can_break) = match backend {
            // A call's record must outlast a power cut, which with a write-ahead log needs `FULL`.
            Backend::Sqlite { .. } => (
                "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
                 PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 4000",
                false,
            ),
            // Scans are turned off, since a plan that was made while the tables were small would go
            // on using them.
            Backend::Postgres { .. } => ("SET enable_seqscan = off; SET jit = off", true),
        };
        // The first connection is made directly, since a pool would try a faulty database again and
        // again, and then only say that time is up.
        let first = tokio::time::timeout(CONNECT_TIMEOUT, AnyConnection::connect(url)).await;
        let mut first = first.map_err(|_| Error::Unavailable("it does not answer".into()))??;
        first.execute(settings).await?;
        let pool = AnyPoolOptions::new()
            .acquire_timeout(CONNECT_TIMEOUT)
            .test_before_acquire(can_break)
            .after_connect(move |it, _| {
                Box::pin(async move { it.execute(settings).await.map(drop) })
            })
            .connect_lazy(url)?;
        let migrations = (1..).zip(MIGRATIONS).map(|(version, sql)| {
            // The database keeps a checksum, which must not depend on how git ends a checkout's lines.
            let sql = AssertSqlSafe(sql.replace("\r\n", "\n")).into_sql_str();
            Migration::new(version, "".into(), MigrationType::Simple, sql, false)
        });
        let mut migrator = Migrator::with_migrations(migrations.collect());
        migrator.dangerous_set_table_name("fuelcell_migrations");
        // Whether a later release's migrations matter here is for `compatibility` to say.
        migrator.set_ignore_missing(true);
        let oldest = async {
            migrator.run(&mut first).await?;
            let select = sqlx::query_scalar::<_, i64>("SELECT oldest FROM compatibility");
            select.fetch_one(&mut first).await
        };
        let oldest = oldest.await;
        first.close().await?;
        if oldest? > MIGRATIONS.len() as i64 {
            return Err(Error::TooNew);
        }
        Ok(Self { pool, backend: Arc::new(backend) })
    }

    /// Whether other machines and users may have the database open too.
    pub(crate) fn is_shared(&self) -> bool {
        matches!(*self.backend, Backend::Postgres { .. })
    }

    /// Fails if the database does not answer.
    pub(crate) async fn ping(&self) -> Result<()> {
        Ok(self.pool.execute("SELECT 1").await.map(drop)?)
    }

    /// Closes the connections. The last one to a SQLite file moves its log into it.
    pub async fn close(&self) {
        self.pool.close().await;
    }
}

fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}
