//! One text that makes a component fail must not keep the others out, nor stop later requests.

use kbdb_runtime::wit::types::Layer;
use kbdb_runtime::{Analyser, Fault, Part, Role, World};

use super::Context;
use super::workers::{Answer, Workers};
use crate::Result;
use crate::components::SAMPLE;
use crate::operations::Problem;

/// Runs a job on a batch, and on its parts if a text is to blame for its failure. `done` gets the
/// answer for each part that succeeds, and `failed` each item that fails alone.
pub fn isolate<T, R>(
    workers: &Workers,
    batch: &[T],
    job: &impl Fn(&[T]) -> Result<Answer<R>, Fault>,
    done: &impl Fn(R) -> Result<()>,
    failed: &impl Fn(&T, Fault) -> Result<()>,
) -> Result<()> {
    let fault = match job(batch) {
        Err(fault) if lies_with_a_text(workers, &fault) => fault,
        outcome => return done(workers.judge(outcome)?),
    };
    let size = match (batch, &fault) {
        ([item], _) => return failed(item, fault),
        ([], _) => return Err(fault.into()),
        // Each half with the culprit in it would take the whole time again.
        (_, Fault::Timeout { .. }) => 1,
        _ => batch.len().div_ceil(2),
    };
    batch.chunks(size).try_for_each(|part| isolate(workers, part, job, done, failed))
}

/// Indexes stored documents. One that a swapped analyser fails on gets the built-in one's terms, so
/// that it can still be listed, read and deleted.
pub fn load(context: &Context, layer: Layer, docids: &[String]) -> Result<()> {
    let Context { workers, environment, .. } = context;
    let job = |docids: &[String]| workers.job(|api, it| api.jobs.call_load(it, layer, docids));
    let adopt = |parcel: Vec<u8>| workers.change(|api, it| api.indexing.call_adopt(it, &parcel));
    let stand_in = |docid: &String, fault: Fault| {
        let built_in = Part::built_in(Role::Analyser, environment.limits());
        let mut analyser = Analyser::start(&environment.loader()?, &built_in)?;
        let outcome = workers.job(|api, store| {
            store.data_mut().swap_analyser(&mut analyser);
            let parcel = api.jobs.call_load(&mut *store, layer, std::slice::from_ref(docid));
            store.data_mut().swap_analyser(&mut analyser);
            parcel
        });
        adopt(workers.judge(outcome)?)?;
        let reason = format!("{fault}; it is indexed by the built-in analyser");
        context.session.stood_in_for.lock().push(Problem { path: docid.clone(), reason });
        Ok(())
    };
    context.session.stood_in_for.lock().retain(|it| !docids.contains(&it.path));
    isolate(workers, docids, &job, &adopt, &stand_in)
}

fn lies_with_a_text(workers: &Workers, fault: &Fault) -> bool {
    match fault {
        Fault::Trap { world: World::Worker, .. } => true,
        // One whose server is down fails on any text.
        Fault::Trap { world: World::Analyser, .. }
        | Fault::Timeout { world: World::Analyser, .. } => {
            workers.analyser(|it| it.analyse(vec![SAMPLE.into()])).is_ok()
        }
        _ => false,
    }
}
