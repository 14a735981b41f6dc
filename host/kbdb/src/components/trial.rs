//! Tries a component before it is kept, so that one that cannot even start changes nothing.

use kbdb_runtime::{Analyser, Folders, Loader, Part, Parts, Role, Runtime};

use super::Kind;
use crate::environment::private_folder;
use crate::{Environment, Result};

/// What any analyser that works can take.
pub(crate) const SAMPLE: &str = "A first text";

/// A storage is tried by moving the records to it.
pub(crate) fn try_out(
    part: &Part,
    kind: Kind,
    loader: &Loader,
    environment: &Environment,
) -> Result<()> {
    loader.require(part, kind.world())?;
    match kind {
        Kind::Role(Role::Storage) | Kind::Extractor => {}
        Kind::Role(Role::Analyser) => {
            let mut analyser = Analyser::start(loader, part)?;
            analyser.analyse(vec![SAMPLE.into()])?;
            analyser.parse(SAMPLE.into())?;
        }
        Kind::Role(Role::Worker) => {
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
