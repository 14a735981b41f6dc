//! Tries a component before it is kept, so that one that cannot even start changes nothing.

use kbdb_runtime::{Analyser, Extractor, Folders, Loader, Part, Parts, Role, Runtime};

use crate::environment::private_folder;
use crate::{Environment, Error, Result};

/// What any analyser that works can take.
pub(crate) const SAMPLE: &str = "A first text";

/// A storage is tried by moving the records to it.
pub(crate) fn try_out(
    part: &Part,
    role: Role,
    loader: &Loader,
    environment: &Environment,
) -> Result<()> {
    loader.require(part, role.world())?;
    match role {
        Role::Storage => {}
        Role::Analyser => {
            let mut analyser = Analyser::start(loader, part)?;
            analyser.analyse(vec![SAMPLE.into()])?;
            analyser.parse(SAMPLE.into())?;
        }
        Role::Worker => {
            let scratch = tempfile::tempdir()?;
            let folder = |name| private_folder(&scratch.path().join(name));
            let folders = Folders {
                records: Vec::new(),
                journal: folder("journal")?,
                cache: folder("cache")?,
            };
            let parts = Parts { worker: part.clone(), ..Parts::built_in(environment.limits()) };
            let runtime = Runtime::new(loader, &parts)?;
            let mut worker = runtime.worker(0, &folders, Default::default())?;
            worker.call(|api, store| api.indexing.call_open(store, runtime.signature()))??;
        }
    }
    Ok(())
}

/// What an extractor says that it reads. A user sees this before they grant it anything.
pub(crate) fn extensions_of(part: &Part, loader: &Loader) -> Result<Vec<String>> {
    let extensions = Extractor::load(loader, part)?.extensions()?;
    let is_plain = |it: char| (it.is_alphanumeric() && !it.is_uppercase()) || "-_+".contains(it);
    match extensions.iter().find(|it| it.is_empty() || !it.chars().all(is_plain)) {
        Some(odd) => Err(Error::invalid(format!("{} gives {odd:?} as an extension", part.name))
            .hint("an extension is in lower case, and has no dot")),
        None => Ok(extensions),
    }
}
