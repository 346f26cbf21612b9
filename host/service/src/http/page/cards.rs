//! The waiting runs as the page last showed them, so that it reads only those that have changed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::views::{self, Card};
use crate::runs::lock;
use crate::{Error, Result, Store, Summary};

/// How many cards are cached, which is a few pages of them.
const MAX_CARDS: usize = 100;

/// The cached cards, with the one that was shown last at the end.
#[derive(Default)]
pub(in crate::http) struct Cards(Mutex<VecDeque<Arc<Card>>>);

impl Cards {
    pub(super) async fn of(&self, run: Summary, store: &Store) -> Result<Arc<Card>> {
        let (id, mark) = (run.run_id.clone(), views::mark(&run));
        let known = lock(&self.0).iter().find(|card| card.id == id && card.mark == mark).cloned();
        let card = match known {
            Some(card) => card,
            None => Arc::new(match store.record(run).await {
                Ok(record) => Card::of(&record),
                // One journal that cannot be read must not hide the other runs.
                Err(Error::Journal(error)) => Card::unreadable(id, mark, &error.to_string()),
                Err(error) => return Err(error),
            }),
        };
        let mut cards = lock(&self.0);
        cards.retain(|other| other.id != card.id);
        if cards.len() == MAX_CARDS {
            cards.pop_front();
        }
        cards.push_back(Arc::clone(&card));
        Ok(card)
    }
}
