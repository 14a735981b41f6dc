//! Which components run, and on what terms.
//!
//! An application chooses them in code, with [`Components`]. A user's choice is an [`Offer`], which
//! [`SwapComponent`](crate::operations::SwapComponent) keeps for one database.

mod choices;
mod description;
mod offer;
mod terms;
mod trial;

pub(crate) use choices::Choices;
pub use description::Description;
pub use kbdb_runtime::{Endpoint, FolderGrant, Grants, Limits, Part, Role, WIT, Wasm};
pub use offer::Offer;
pub use terms::{Folder, Kind, Setting, Terms};
pub(crate) use trial::{SAMPLE, extensions_of, try_out};

use kbdb_runtime::{Loader, Parts};

use crate::files::extractors;
use crate::plugins::Installed;
use crate::{Environment, Project, Result, stores};

/// Components that an application chooses in code. They win over the user's choices.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// Keeps the project's records. The personal database and the index stay with the built-in one.
    pub storage: Option<Part>,
    /// Turns text and queries into terms.
    pub analyser: Option<Part>,
    /// Splits, indexes, ranks and recalls.
    pub worker: Option<Part>,
    /// They are asked before those of plugins and the built-in ones.
    pub extractors: Vec<Part>,
}

impl Components {
    /// Whether nothing was chosen.
    pub fn is_empty(&self) -> bool {
        Role::ALL.iter().all(|role| self.get(*role).is_none()) && self.extractors.is_empty()
    }

    pub(crate) fn get(&self, role: Role) -> Option<&Part> {
        match role {
            Role::Storage => self.storage.as_ref(),
            Role::Analyser => self.analyser.as_ref(),
            Role::Worker => self.worker.as_ref(),
        }
    }
}

/// The user's choice for a role, if they made one.
pub fn chosen(role: Role, project: &Project, environment: &Environment) -> Result<Option<Offer>> {
    Ok(Choices::read(project, environment)?.get(role).cloned())
}

/// What plays each role by the user's choice, and then the extractors. It starts nothing.
pub fn list(project: Option<&Project>, environment: &Environment) -> Result<Vec<Description>> {
    let choices = project.map(|project| Choices::read(project, environment)).transpose()?;
    let offer = |role| choices.as_ref().and_then(|choices| choices.get(role));
    let mut all = Vec::from(Role::ALL.map(|role| describe(role, offer(role), environment)));
    all.extend(Installed::read(environment)?.extractors().map(|it| it.describe(environment)));
    all.extend(extractors::built_in().iter().map(|it| Description {
        extensions: it.extensions.iter().map(|it| it.to_string()).collect(),
        ..Description::built_in(Kind::Extractor, &extractors::built_in_part(it))
    }));
    Ok(all)
}

pub(crate) fn describe(
    role: Role,
    offer: Option<&Offer>,
    environment: &Environment,
) -> Description {
    match offer {
        Some(offer) => offer.describe(environment),
        None => {
            Description::built_in(Kind::Role(role), &Part::built_in(role, environment.limits()))
        }
    }
}

/// What plays each role for a project.
pub(crate) fn parts(
    project: &Project,
    environment: &Environment,
    loader: &Loader,
) -> Result<Parts> {
    let choices = Choices::read(project, environment)?;
    let [storage, analyser, worker] =
        Role::ALL.map(|role| match environment.components.get(role) {
            Some(part) => Ok(Some(part.clone())),
            None => choices.get(role).map(|offer| offer.part(environment)).transpose(),
        });
    let (storage, analyser, worker) = (storage?, analyser?, worker?);
    let folders = stores::swapped_folders(project, environment, loader, storage.as_ref())?;
    let built_in = Parts::built_in(environment.limits());
    Ok(Parts {
        swapped: storage.zip(folders),
        analyser: analyser.unwrap_or(built_in.analyser),
        worker: worker.unwrap_or(built_in.worker),
        ..built_in
    })
}
