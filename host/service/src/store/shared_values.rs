//! Keeps a state's large values once, although each journal starts with the whole state.
//!
//! On Postgres a new run can take up a value just as it is pruned. The foreign key then fails
//! whichever of the two commits later, and that one tries again.

use fuelcell::{JournalError, Json, State};
use sqlx::AnyConnection;

use super::Store;
use crate::Result;
use crate::secret::hash;

/// The smallest value that is shared. A smaller one costs less than the rows that would stand for
/// it.
const MIN_SHARED_BYTES: usize = 2048;

pub(crate) struct SharedValue {
    place: i64,
    hash: String,
    value: Json,
}

/// Takes the large values of `state` out of the text that starts a journal.
pub(crate) fn cut_out(text: String, state: &State, owner: &str) -> (String, Vec<SharedValue>) {
    let (mut kept, mut rest, mut shared) = (String::new(), &*text, Vec::new());
    for (key, value) in state.iter().filter(|(_, value)| value.text().len() >= MIN_SHARED_BYTES) {
        // The search is for the key, since preparing one for a long value takes longer than a run.
        let label = format!("{}:", Json::new(key).expect("it is text"));
        let mut starts = rest.match_indices(&label).map(|(at, _)| at + label.len());
        let Some(start) = starts.find(|&at| rest[at..].starts_with(value.text())) else { break };
        kept += &rest[..start];
        rest = &rest[start + value.text().len()..];
        let place = kept.len() as i64;
        // One byte parts each value from the next, so that no two have the same place.
        let Some((separator, after)) = rest.split_at_checked(1) else { return (text, Vec::new()) };
        kept += separator;
        rest = after;
        shared.push(SharedValue { place, hash: hash([owner, value.text()]), value: value.clone() });
    }
    if shared.is_empty() { (text, shared) } else { (kept + rest, shared) }
}

pub(super) async fn insert(
    connection: &mut AnyConnection,
    run: &str,
    owner: &str,
    values: &[SharedValue],
) -> sqlx::Result<()> {
    for SharedValue { place, hash, value } in values {
        let known = sqlx::query("SELECT bytes FROM shared_values WHERE hash = $1").bind(hash);
        if known.fetch_optional(&mut *connection).await?.is_none() {
            let insert = sqlx::query(
                "INSERT INTO shared_values (hash, owner, bytes, value) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            );
            let insert = insert.bind(hash).bind(owner).bind(value.text().len() as i64);
            insert.bind(value.text()).execute(&mut *connection).await?;
        }
        let insert = sqlx::query(
            "INSERT INTO shared_places (run, place, hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        insert.bind(run).bind(place).bind(hash).execute(&mut *connection).await?;
    }
    Ok(())
}

impl Store {
    pub(super) async fn prune_shared_values(&self) -> Result<()> {
        let unused = "DELETE FROM shared_values WHERE NOT EXISTS (
            SELECT 1 FROM shared_places WHERE shared_places.hash = shared_values.hash)";
        loop {
            match sqlx::query(unused).execute(&self.pool).await {
                Err(sqlx::Error::Database(error)) if error.is_foreign_key_violation() => {}
                result => return Ok(result.map(drop)?),
            }
        }
    }

    /// Undoes [`cut_out`].
    pub(super) async fn put_back(&self, run: &str, text: String) -> Result<String> {
        let select = sqlx::query_as(
            "SELECT place, value FROM shared_places JOIN shared_values USING (hash) WHERE run = $1 ORDER BY place",
        );
        let values: Vec<(i64, String)> = select.bind(run).fetch_all(&self.pool).await?;
        let (mut whole, mut from) = (String::new(), 0);
        for (place, value) in values {
            let lost =
                || JournalError::Damaged { record: 1, reason: "a value has no place".into() };
            whole.extend([text.get(from..place as usize).ok_or_else(lost)?, &value]);
            from = place as usize;
        }
        Ok(if from == 0 { text } else { whole + &text[from..] })
    }
}
