//! Who asks, and about which vault. It is a handler's only way to a database.

use std::mem::DropGuard;
use std::sync::Arc;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use kbdb::access::{Role, Secret};
use kbdb::operations::Operation;
use kbdb::{Cancellation, Code, Database, Error};
use tokio::task::spawn_blocking;

use crate::gate::Visitor;
use crate::site::{DEFAULT_VAULT, Vault};
use crate::{Failure, Result, Site};

/// The vault is the one in the route's `{vault}`, or else the default one.
#[derive(Clone)]
pub struct Caller {
    pub role: Role,
    /// That of the token.
    pub name: String,
    /// That of the token, also if a cookie stands for it.
    pub secret: Secret,
    vault: Arc<Vault>,
    site: Arc<Site>,
}

impl Caller {
    /// The engine checks the role.
    pub async fn run<O>(&self, operation: O) -> Result<O::Output>
    where
        O: Operation<Output: Send> + Send + 'static,
    {
        self.work(move |database| database.run(&operation)).await
    }

    /// Runs work that blocks, with a handle that has the caller's role.
    pub async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> kbdb::Result<T> + Send + 'static,
    ) -> Result<T> {
        // A handler is dropped when its client goes, and its work then stops where it can.
        let cancellation = DropGuard::new(Cancellation::default(), |it| it.cancel());
        let database = self.database().cancelled_by(&cancellation);
        let outcome = spawn_blocking(move || work(&database)).await;
        Ok(outcome.map_err(|_| Error::new(Code::Internal, "the server met a bug"))??)
    }

    pub fn database(&self) -> &Arc<Database> {
        self.vault.database(self.role)
    }

    pub fn may<O: Operation>(&self) -> bool {
        self.role >= Role::needed_for::<O>()
    }

    pub fn require(&self, role: Role) -> Result<()> {
        Ok(self.role.require(role)?)
    }

    pub fn vault(&self) -> &str {
        &self.vault.name
    }

    /// The default one first.
    pub fn vaults(&self) -> impl Iterator<Item = &str> {
        self.site.vaults.iter().map(|vault| vault.name.as_str())
    }

    pub fn in_vault(&self, name: &str) -> Result<Self> {
        Ok(Self { vault: self.site.vault(name)?.clone(), ..self.clone() })
    }

    /// Where the owner shares skills. It may be a local path, so no guest is told.
    pub fn commons(&self) -> Option<&str> {
        self.site.commons.as_deref().filter(|_| self.role == Role::Owner)
    }
}

impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let Visitor { name, role, secret } = Visitor::of(&parts.extensions)?.clone();
        let parameters = RawPathParams::from_request_parts(parts, site).await;
        let parameters = parameters.map_err(|it| Error::invalid(it.body_text()))?;
        let named = parameters.iter().find(|(key, _)| *key == "vault");
        let vault = site.vault(named.map_or(DEFAULT_VAULT, |(_, name)| name))?.clone();
        Ok(Self { role, name, secret, vault, site: site.clone() })
    }
}
