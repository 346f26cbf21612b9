//! Bearer tokens, and the browsers that have signed in with one.

use std::str::FromStr;
use std::time::Duration;

use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Store, after, now};
use crate::secret::{hash, random};
use crate::{Error, Result};

/// How long a server goes by what it has read of a token.
pub(crate) const TOKEN_CACHE_TIME: Duration = Duration::from_millis(500);
pub(crate) const LOGIN_TIME: Duration = Duration::from_secs(12 * 3600);

#[derive(Clone, Debug, Serialize)]
pub struct Token {
    /// The id that owns the token's runs, so that a later token of the same name inherits none.
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub role: Role,
    pub created: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Run,
    Approve,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["run", "approve"][self as usize]
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let role = [Self::Run, Self::Approve].into_iter().find(|role| role.name() == name);
        role.ok_or("a role is `run` or `approve`")
    }
}

impl FromRow<'_, AnyRow> for Token {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let role = row.try_get::<String, _>("role")?.parse::<Role>();
        Ok(Self {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            role: role.map_err(|problem| sqlx::Error::Decode(problem.into()))?,
            created: row.try_get::<i64, _>("created")? as u64,
        })
    }
}

impl Store {
    /// Makes a token and gives its secret, which is kept nowhere.
    pub async fn create_token(&self, name: &str, role: Role) -> Result<String> {
        let is_unfit = name.chars().any(fuelcell::is_invisible) || name.trim() != name;
        if is_unfit || !(1..=100).contains(&name.chars().count()) {
            let rule = "a name has 1 to 100 visible characters, and no space at either end";
            return Err(Error::Invalid(rule.into()));
        }
        let secret = format!("fuelcell_{}{}", random(), random());
        let insert = sqlx::query(
            "INSERT INTO tokens (id, name, role, hash, created) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(random()).bind(name).bind(role.name()).bind(hash([&secret]));
        match insert.bind(now()).execute(&self.pool).await?.rows_affected() {
            0 => Err(Error::Conflict(format!("there is already a token named `{name}`"))),
            _ => Ok(secret),
        }
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        Ok(sqlx::query_as("SELECT id, name, role, created FROM tokens ORDER BY name")
            .fetch_all(&self.pool)
            .await?)
    }

    /// Revokes a token, and returns once no server takes it any more.
    pub async fn revoke_token(&self, name: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM tokens WHERE name = $1").bind(name);
        if delete.execute(&self.pool).await?.rows_affected() == 0 {
            return Err(Error::Invalid(format!("there is no token named `{name}`")));
        }
        tokio::time::sleep(TOKEN_CACHE_TIME).await;
        Ok(())
    }

    pub(crate) async fn token(&self, hash: &str) -> Result<Option<Token>> {
        let select =
            sqlx::query_as("SELECT id, name, role, created FROM tokens WHERE hash = $1").bind(hash);
        Ok(select.fetch_optional(&self.pool).await?)
    }

    pub(crate) async fn sign_in(&self, token: &Token, secret: &str) -> Result<()> {
        let insert = sqlx::query("INSERT INTO logins (hash, token, expires) VALUES ($1, $2, $3)")
            .bind(hash([secret]));
        Ok(insert.bind(&token.id).bind(after(LOGIN_TIME)).execute(&self.pool).await.map(drop)?)
    }

    pub(crate) async fn signed_in(&self, secret: &str) -> Result<Option<Token>> {
        let select = sqlx::query_as(
            "SELECT id, name, role, created FROM logins JOIN tokens ON id = token WHERE logins.hash = $1 AND expires > $2",
        );
        Ok(select.bind(hash([secret])).bind(now()).fetch_optional(&self.pool).await?)
    }

    pub(crate) async fn sign_out(&self, secret: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM logins WHERE hash = $1").bind(hash([secret]));
        Ok(delete.execute(&self.pool).await.map(drop)?)
    }
}
