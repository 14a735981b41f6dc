//! One connection to the server.

use std::collections::HashMap;

use tokio_postgres::types::{FromSqlOwned, ToSql};
use tokio_postgres::{Client, Error, Statement};

use crate::settings::Settings;

/// The key of the advisory lock under which a schema is made: "kbdb" in ASCII.
const SETUP_LOCK: i64 = 0x6b62_6462;

pub type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

pub struct Server {
    client: Client,
    prepared: HashMap<&'static str, Statement>,
}

impl Server {
    pub async fn connect(settings: &Settings) -> Result<Self, Error> {
        let (mut client, connection) = settings.config.connect(settings.tls.clone()).await?;
        tokio::spawn(connection);
        let schema = format!("\"{}\"", settings.schema.replace('"', "\"\""));
        // `kbdb_commit` must see what was committed while it waited for its lock.
        let isolation = "SET default_transaction_isolation = 'read committed'";
        client.batch_execute(&format!("SET search_path = {schema}; {isolation}")).await?;
        if !has_tables(&client).await? {
            create_tables(&mut client, &schema).await?;
        }
        Ok(Self { client, prepared: HashMap::new() })
    }

    /// The first column of each row.
    pub async fn query<T: FromSqlOwned>(
        &mut self,
        sql: &'static str,
        parameters: Parameters<'_>,
    ) -> Result<Vec<T>, Error> {
        if !self.prepared.contains_key(sql) {
            self.prepared.insert(sql, self.client.prepare(sql).await?);
        }
        self.client.query_scalar(&self.prepared[sql], parameters).await
    }
}

async fn has_tables(client: &Client) -> Result<bool, Error> {
    let sql =
        "SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'kbdb_commits'";
    Ok(!client.query_typed(sql, &[]).await?.is_empty())
}

async fn create_tables(client: &mut Client, schema: &str) -> Result<(), Error> {
    // Taken before the transaction, which then sees all that the last holder made.
    client.execute("SELECT pg_advisory_lock($1)", &[&SETUP_LOCK]).await?;
    if !has_tables(client).await? {
        let transaction = client.transaction().await?;
        // `IF NOT EXISTS` would need the right to make schemas, even where this one was made for us.
        if transaction.query_one("SELECT current_schema() IS NULL", &[]).await?.get(0) {
            transaction.batch_execute(&format!("CREATE SCHEMA {schema}")).await?;
        }
        transaction.batch_execute(include_str!("schema.sql")).await?;
        transaction.commit().await?;
    }
    client.execute("SELECT pg_advisory_unlock($1)", &[&SETUP_LOCK]).await.map(drop)
}
