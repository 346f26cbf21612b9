use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Journal, JournalError, JournalStore, without_torn_end};
use crate::BoxError;
use crate::draft::Draft;

/// A journal in a file, locked for as long as this value or a clone of it lives.
#[derive(Clone, Debug)]
pub struct JournalFile(Arc<Mutex<Tail>>);

#[derive(Debug)]
struct Tail {
    file: File,
    lines: usize,
    /// The length of the whole records, if a crash left something else at the end.
    repair_at: Option<u64>,
    /// Where a new file is until it holds a record, and where it then goes.
    draft: Option<(Draft, PathBuf)>,
}

impl JournalFile {
    /// Makes a file that only its owner can read. It appears at `path` with its first record in
    /// it, so there is never an empty journal.
    ///
    /// # Errors
    /// If the file exists, as a journal is never overwritten, or cannot be made.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, JournalError> {
        let path = std::path::absolute(path)?;
        let Some(folder) = path.parent().filter(|_| path.symlink_metadata().is_err()) else {
            let message = "it exists, and a journal is never overwritten";
            return Err(io::Error::new(ErrorKind::AlreadyExists, message).into());
        };
        let (file, draft) = Draft::create(folder)?;
        let tail =
            Tail { file: lock(file)?, lines: 0, repair_at: None, draft: Some((draft, path)) };
        Ok(Self(Arc::new(Mutex::new(tail))))
    }

    /// Opens a journal to go on with it.
    ///
    /// # Errors
    /// If another run has it open, or as [`read`](Self::read).
    pub fn open(path: impl AsRef<Path>) -> Result<(Self, Journal), JournalError> {
        // Windows cannot shorten a file that is opened to append, as a repair must.
        let mut file = lock(OpenOptions::new().read(true).write(true).open(path)?)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let journal = parse(&bytes)?;
        let whole = without_torn_end(&bytes).len();
        let repair_at = (!matches!(&bytes[whole..], b"\n" | b"\r\n")).then_some(whole as u64);
        let tail = Tail { file, lines: journal.records().len(), repair_at, draft: None };
        Ok((Self(Arc::new(Mutex::new(tail))), journal))
    }

    /// Reads a journal without locking it.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or has a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Journal, JournalError> {
        parse(&std::fs::read(path)?)
    }
}

/// Parses a journal's file. Bytes that are not UTF-8 fail their record's checksum, unless that
/// record is half written.
fn parse(bytes: &[u8]) -> Result<Journal, JournalError> {
    String::from_utf8_lossy(bytes).parse()
}

fn lock(file: File) -> Result<File, JournalError> {
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(JournalError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

impl Tail {
    fn append(&mut self, index: usize, lines: &[String]) -> Result<(), BoxError> {
        if index != self.lines {
            return Err(format!("the file has {} records, not {index}", self.lines).into());
        }
        // The lines are counted before they are written, so that no second try can follow a write
        // that failed half way.
        self.lines += lines.len();
        let mut text = lines.join("\n") + "\n";
        if let Some(len) = self.repair_at.take() {
            self.file.set_len(len)?;
            self.file.seek(SeekFrom::Start(len))?;
            text.insert(0, '\n');
        }
        self.file.write_all(text.as_bytes())?;
        self.file.sync_data()?;
        if let Some((draft, path)) = self.draft.take() {
            draft.publish(&self.file, &path)?;
            // Until its folder is synced, a power cut can lose the file whole.
            #[cfg(unix)]
            File::open(path.parent().expect("`create` checked that"))?.sync_all()?;
        }
        Ok(())
    }
}

impl JournalStore for JournalFile {
    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        let tail = Arc::clone(&self.0);
        let append =
            move || tail.lock().unwrap_or_else(PoisonError::into_inner).append(index, &lines);
        tokio::task::spawn_blocking(append).await?
    }
}
