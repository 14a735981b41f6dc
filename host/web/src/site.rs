//! What all requests share.

use std::sync::Arc;

use kbdb::access::Role;
use kbdb::{Code, Database, Error, Project, Result};

use crate::Settings;
use crate::gate::{Keys, Origins};
use crate::mcp::Endpoints;

/// Also names the vault that the server started in.
pub const DEFAULT_VAULT: &str = "default";

pub struct Site {
    /// The default one first.
    pub vaults: Vec<Arc<Vault>>,
    pub origins: Origins,
    pub keys: Keys,
    pub mcp: Endpoints,
    pub commons: Option<String>,
}

/// A database, with a handle for each role.
pub struct Vault {
    pub name: String,
    databases: [Arc<Database>; Role::ALL.len()],
}

impl Site {
    pub fn vault(&self, name: &str) -> Result<&Arc<Vault>> {
        let default = self.vaults.first().filter(|_| name == DEFAULT_VAULT);
        default.or_else(|| self.vaults.iter().find(|vault| vault.name == name)).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no vault {name:?}"))
                .hint("/api/v1/vaults lists them")
        })
    }
}

impl Vault {
    pub fn all(settings: &Settings) -> Result<Vec<Arc<Self>>> {
        let others = settings.others.iter().map(|(name, project)| (name.clone(), project));
        let mut vaults: Vec<Arc<Self>> = Vec::new();
        for (given, project) in [(None, &settings.project)].into_iter().chain(others) {
            let name = given.unwrap_or_else(|| own_name(project));
            if name.is_empty() || !name.chars().all(is_plain) {
                return Err(Error::invalid(format!("{name:?} cannot be a vault's name"))
                    .hint("use ASCII letters, digits, - and _"));
            }
            if vaults.iter().any(|vault| vault.name == name || name == DEFAULT_VAULT) {
                return Err(Error::new(Code::Conflict, format!("two vaults are named {name}"))
                    .hint("name one with --vault NAME=PATH"));
            }
            let (environment, program) = (settings.environment.clone(), settings.program.clone());
            let owner = Database::through_daemon(project.clone(), environment, program);
            let databases = Role::ALL.map(|role| Arc::new(owner.clone().acting_as(role)));
            vaults.push(Arc::new(Self { name, databases }));
        }
        Ok(vaults)
    }

    pub fn database(&self, role: Role) -> &Arc<Database> {
        &self.databases[role as usize]
    }
}

/// The folder's name, in a form that needs no escaping in a URL.
fn own_name(project: &Project) -> String {
    let folder = project.root().file_name().unwrap_or_default().to_string_lossy();
    let words = folder.split(|it| !is_plain(it)).filter(|word| !word.is_empty());
    Some(Vec::from_iter(words).join("-"))
        .filter(|it| !it.is_empty())
        .unwrap_or(DEFAULT_VAULT.into())
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_".contains(character)
}
