//! One SQLite connection, used off the async threads.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

/// The tenants, their orders and the journals of their runs. Clones share the connection.
#[derive(Clone)]
pub struct Database(Arc<Mutex<Connection>>);

/// The database as one tenant may use it: every query made through this names the tenant.
#[derive(Clone)]
pub(crate) struct Tenant {
    database: Database,
    pub name: Arc<str>,
}

impl Database {
    /// Opens the file. A new one gets two tenants, with random keys and a few orders.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(include_str!("schema.sql"))?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Each tenant's name and key.
    pub async fn keys(&self) -> Result<Vec<(String, String)>> {
        self.query(|sql| {
            let mut select = sql.prepare("SELECT name, key FROM tenants ORDER BY name")?;
            select.query_map([], |row| row.try_into())?.collect()
        })
        .await
    }

    pub(crate) async fn authenticate(&self, key: String) -> Result<Option<Tenant>> {
        let name = self.query(|sql| {
            let mut select = sql.prepare("SELECT name FROM tenants WHERE key = ?")?;
            select.query_one([key], |row| row.get(0)).optional()
        });
        Ok(name.await?.map(|name| Tenant { database: self.clone(), name }))
    }

    async fn query<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.0);
        let work = move || work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(tokio::task::spawn_blocking(work).await??)
    }
}

impl Tenant {
    /// `work` gets the connection and the tenant's name.
    pub async fn query<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection, &str) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let name = Arc::clone(&self.name);
        self.database.query(move |sql| work(sql, &name)).await
    }
}
