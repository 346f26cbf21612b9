//! The file that keeps one server's sign-in, in a folder that only the user can open.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use oauth2::TokenResponse;
use rmcp::transport::auth::StoredCredentials;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::secrets::Secrets;
use crate::stamp::Stamp;

/// A token is renewed this long before it expires, or half way through a short life.
const MARGIN_SECONDS: u64 = 30;
const LOCK_INTERVAL: Duration = Duration::from_millis(20);
/// How often the lock is tried: for two minutes, as a renewal makes a few requests that may each
/// take half a minute.
const LOCK_TRIES: u32 = 6000;

/// What a sign-in gives, and what it takes to renew that.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    /// The entry's OAuth settings. A grant does not serve an entry that asks for something else.
    pub settings: Value,
    /// The server's `WWW-Authenticate` header, which may be the only pointer to its issuer.
    pub challenge: Option<String>,
    /// The secret that a registration gave.
    pub client_secret: Option<String>,
    pub credentials: StoredCredentials,
}

impl Grant {
    pub fn token(&self) -> Option<&str> {
        Some(self.credentials.token_response.as_ref()?.access_token().secret())
    }

    pub fn refresh_token(&self) -> Option<&str> {
        Some(self.credentials.token_response.as_ref()?.refresh_token()?.secret())
    }

    pub fn is_expiring(&self) -> bool {
        let life = self.credentials.token_response.as_ref().and_then(|it| it.expires_in());
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        life.zip(self.credentials.token_received_at).is_some_and(|(life, received)| {
            let life = life.as_secs();
            now.saturating_sub(received) >= life - MARGIN_SECONDS.min(life / 2)
        })
    }

    /// Has the grant's secrets masked from now on. `url` is the server's.
    pub fn mask(&self, url: &str) {
        let secrets = [self.token(), self.refresh_token(), self.client_secret.as_deref()];
        let owner = format!("{url} {}", self.credentials.client_id);
        secrets.into_iter().flatten().for_each(|secret| Secrets::learn(&owner, secret));
    }
}

/// The path of a grant's file, which is `None` if the user has no home.
pub(super) struct Store(Option<PathBuf>);

/// The right to change a store, which one process has at a time.
pub(super) struct Lock<'a> {
    path: &'a Path,
    _file: File,
}

impl Store {
    /// The store of one entry. Its file is named by both the entry and the URL, so that two entries
    /// can be two accounts and a token never goes to another server.
    pub fn new(server: &str, url: &str) -> Self {
        let name = format!("{:x}.json", Sha256::digest(format!("{server:?} {url}")));
        let state = dirs::state_dir().or_else(dirs::data_local_dir);
        Self(state.map(|state| state.join("fuelcell").join("logins").join(name)))
    }

    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::of(self.0.as_ref()?)
    }

    /// Reads the grant. A file that cannot be used counts as none, and the next sign-in replaces
    /// it.
    pub fn load(&self) -> Option<Grant> {
        serde_json::from_slice(&fs::read(self.0.as_ref()?).ok()?).ok()
    }

    pub async fn lock(&self) -> io::Result<Lock<'_>> {
        let path = self.0.as_deref().ok_or(io::Error::other("there is no state folder"))?;
        let folder = path.parent().expect("it is in a folder");
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(folder)?;
        // The lock is on a separate file, because the grant's own is replaced at each save.
        let file = File::create(path.with_extension("lock"))?;
        // The lock is polled, because a blocking wait could not be cancelled.
        for _ in 0..LOCK_TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { path, _file: file }),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_INTERVAL).await,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(io::Error::other("another process keeps its tokens locked"))
    }
}

impl Lock<'_> {
    pub fn save(&self, grant: &Grant) -> io::Result<()> {
        // A temporary file is made so that only its owner can read it.
        let mut draft =
            tempfile::NamedTempFile::new_in(self.path.parent().expect("it is in a folder"))?;
        draft.write_all(&serde_json::to_vec(grant)?)?;
        draft.as_file().sync_all()?;
        draft.persist(self.path)?;
        Ok(())
    }

    /// Deletes the grant, and says whether there was one.
    pub fn remove(&self) -> io::Result<bool> {
        match fs::remove_file(self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true),
        }
    }
}
