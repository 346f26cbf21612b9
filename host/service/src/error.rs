use fuelcell::JournalError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no such run: only runs that make a call are recorded, until they are pruned")]
    NoSuchRun,
    /// The request is faulty.
    #[error("{0}")]
    Invalid(String),
    /// The token's role does not allow the request.
    #[error("{0}")]
    Forbidden(String),
    /// The run, as it now stands, cannot take the request.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    OverQuota(String),
    #[error(
        "a later release has changed its tables in a way that this one cannot work with: upgrade fuelcell"
    )]
    TooNew,
    /// The request may work later.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Queue(#[from] apalis_postgres::Error),
    #[error(transparent)]
    Journal(#[from] JournalError),
    #[error("the database holds what this release cannot read: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Logs the error of work in the background, which has nobody to return it to.
pub(crate) fn warn_on_error(what: &str, result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!("{what}: {error}");
    }
}
