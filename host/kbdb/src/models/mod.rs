//! The user's embedding models. While one is active, search and routing are hybrid in every project.
//!
//! Only [`Models::install`] uses the network, and nothing in a project can ask for it. It needs the
//! Cargo feature `inference`, which is on by default, as does running a model.

#[cfg(feature = "inference")]
mod install;
#[cfg_attr(not(feature = "inference"), path = "absent.rs")]
mod loaded;

#[cfg(feature = "inference")]
pub use install::{Install, Origin};
pub use loaded::Loaded;

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Code, Environment, Error, Result, files, project};

/// Of the models that were measured, it ranks best for its cost.
pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// Hugging Face.
pub const DEFAULT_HUB: &str = "https://huggingface.co";

/// A link to the folder of the model in use.
const ACTIVE: &str = "active";
/// In each model's folder.
const RECORD: &str = "kbdb-model.json";
/// In a database's cache: a file for each model, named by its id.
pub(crate) const VECTORS: &str = "vectors";

/// The models in the user's cache.
pub struct Models {
    environment: Environment,
    folder: PathBuf,
    link: PathBuf,
}

/// A model that is ready to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    /// `OWNER/NAME` on the hub, or the name of the folder that it came from.
    pub name: String,
    /// A hash of its files and prefixes.
    pub id: String,
    /// Search uses it.
    pub active: bool,
    /// The size of its files.
    pub bytes: u64,
    /// The size of a vector.
    pub dimensions: u32,
    /// What goes before a query.
    pub query_prefix: String,
    /// What goes before a section.
    pub passage_prefix: String,
    /// The mean cosine of texts with nothing in common. It differs widely between models.
    pub unrelated: f32,
}

impl Models {
    /// It reads nothing yet.
    pub fn of(environment: &Environment) -> Self {
        let folder = environment.cache.join("models");
        Self { environment: environment.clone(), link: folder.join(ACTIVE), folder }
    }

    /// In the order of their names.
    pub fn list(&self) -> Vec<Installed> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut all: Vec<_> = entries.filter_map(|it| self.get(it.file_name().to_str()?)).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    /// The model that search uses.
    pub fn active(&self) -> Result<Installed> {
        self.active_id().and_then(|id| self.get(&id)).ok_or_else(none_installed)
    }

    /// Deletes a model, by default the active one, and its vectors in every database.
    pub fn remove(&self, name: Option<&str>) -> Result<Installed> {
        let _alone = self.lock()?;
        let model = match name {
            None => self.active()?,
            Some(name) => self.list().into_iter().find(|it| it.name == name).ok_or_else(|| {
                Error::new(Code::NotFound, format!("no installed model is named {name:?}"))
                    .hint("`kbdb model list` shows them")
            })?,
        };
        self.delete(&model).map(|()| model)
    }

    /// One system call, since every search asks.
    pub(crate) fn active_id(&self) -> Option<String> {
        fs::read_link(&self.link).ok()?.into_string().ok()
    }

    pub(crate) fn get(&self, id: &str) -> Option<Installed> {
        let record = fs::read(self.folder.join(id).join(RECORD)).ok()?;
        let model: Installed = serde_json::from_slice(&record).ok()?;
        let active = self.active_id().is_some_and(|active| active == id);
        (model.id == id).then_some(Installed { active, ..model })
    }

    fn lock(&self) -> Result<fs::File> {
        files::lock_folder(&private_folder(&self.folder)?)
    }

    fn delete(&self, model: &Installed) -> Result<()> {
        if self.active_id().is_some_and(|active| active == model.id) {
            fs::remove_file(&self.link).doing("remove", &self.link)?;
        }
        for cache in project::all_caches(&self.environment) {
            let _ = fs::remove_file(cache.join(VECTORS).join(&model.id));
        }
        let folder = self.folder.join(&model.id);
        fs::remove_dir_all(&folder).doing("remove", &folder)
    }
}

pub(crate) fn none_installed() -> Error {
    Error::new(Code::NotFound, "no embedding model is active")
        .hint("`kbdb model install` downloads one")
}
