//! Whose runs somebody sees.

use super::{Store, Summary};

/// The prefix of the owner's id of each run of `fuelcell mcp`. A token's id is in hex, and so never
/// has it.
const LOCAL: &str = "mcp:";

#[derive(Clone, Default)]
pub enum Scope {
    #[default]
    All,
    /// The runs of the token with this id.
    Token(String),
    /// The runs of all tokens, and those of `fuelcell mcp` whose owner has this id.
    User(String),
}

impl Scope {
    pub fn includes(&self, run: &Summary) -> bool {
        let owner = &run.origin.owner;
        match self {
            Self::All => true,
            Self::Token(id) => owner == id,
            Self::User(id) => owner == id || !owner.starts_with(LOCAL),
        }
    }

    /// [`includes`](Self::includes) as a condition on `runs`, and the value to bind as its
    /// parameter `number`.
    pub(super) fn condition(&self, number: usize) -> (String, Option<&str>) {
        match self {
            Self::All => (String::new(), None),
            Self::Token(id) => (format!("AND owner = ${number}"), Some(id)),
            Self::User(id) => {
                (format!("AND (owner = ${number} OR owner NOT LIKE '{LOCAL}%')"), Some(id))
            }
        }
    }
}

impl Store {
    /// The id under which `user` owns runs of `fuelcell mcp`. A SQLite file is one user's already,
    /// and stays so when a laptop or a container gets another name.
    pub fn owner_id(&self, user: &str) -> String {
        [LOCAL, if self.is_shared() { user } else { "" }].concat()
    }
}
