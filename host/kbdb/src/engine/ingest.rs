//! Takes many texts in at once, in batches that keep every core busy.

use std::sync::atomic::{AtomicU64, Ordering};

use kbdb_ipc::Progress;
use kbdb_runtime::Fault;
use kbdb_runtime::wit::jobs::{self, Identity, Input};
use kbdb_runtime::wit::types::Layer;
use parking_lot::Mutex;

use super::{Context, culprits};
use crate::operations::Intake;
use crate::{Code, Error, Result, threads};

/// Larger batches save syncs and merging. Smaller ones save memory, and share out better.
const BATCH_BYTES: std::ops::RangeInclusive<u64> = 256 << 10..=4 << 20;
/// What an item costs beyond its text.
const ITEM_BYTES: u64 = 512;
/// For each MiB that the worker may use. That leaves room for batches under way, and for a `git pull`.
const SECTIONS_PER_MIB: usize = 1024;

#[derive(Clone, Copy)]
pub enum Verb {
    Learn(Layer),
    Follow(Layer),
}

/// What went in, and the path and the error of each item that did not.
#[derive(Default)]
pub struct Taken {
    pub intake: Intake,
    pub refused: Vec<(String, Error)>,
}

/// Reads each item, hands it to the worker, and makes it searchable.
pub fn take_in<Item: Sync>(
    context: &Context,
    verb: Verb,
    items: &[Item],
    bytes: impl Fn(&Item) -> u64,
    read: impl Fn(&Item) -> Result<Input, (String, Error)> + Sync,
) -> Result<Taken> {
    let total = Mutex::new(Taken::default());
    spread(context, items, bytes, |batch| {
        let mut inputs = Vec::with_capacity(batch.len());
        for item in batch {
            match read(item) {
                Ok(input) => inputs.push(input),
                Err(refusal) => total.lock().refused.push(refusal),
            }
        }
        hand_over(context, verb, &inputs, &total)
    })?;
    Ok(total.into_inner())
}

fn hand_over(context: &Context, verb: Verb, inputs: &[Input], total: &Mutex<Taken>) -> Result<()> {
    if let Some(full) = lack_of_room(context)? {
        total.lock().refused.extend(inputs.iter().map(|input| (name(input), full.clone())));
        return Ok(());
    }
    let workers = context.workers;
    let job = |inputs: &[Input]| {
        workers.job(|api, store| match verb {
            Verb::Learn(layer) => api.jobs.call_learn(store, layer, inputs),
            Verb::Follow(layer) => api.jobs.call_follow(store, layer, inputs),
        })
    };
    let refuse = |input: &Input, fault: Fault| {
        total.lock().refused.push((name(input), fault.into()));
        Ok(())
    };
    culprits::isolate(workers, inputs, &job, &|intake| adopt(context, intake, total), &refuse)
}

/// For a new document that does not come through [`take_in`].
pub fn require_room(context: &Context) -> Result<()> {
    lack_of_room(context)?.map_or(Ok(()), Err)
}

/// It is asked before anything is stored, so that all records can always be indexed.
fn lack_of_room(context: &Context) -> Result<Option<Error>> {
    let sections = context.workers.call(|api, store| api.indexing.call_size(store).map(Ok))?;
    let limit = context.environment.memory_mib.saturating_mul(SECTIONS_PER_MIB);
    Ok((sections as usize >= limit).then(|| {
        let message = format!("the index holds {sections} sections; the limit is {limit}");
        Error::new(Code::LimitExceeded, message).hint("unfollow or unlearn something first")
    }))
}

fn adopt(context: &Context, mut intake: jobs::Intake, total: &Mutex<Taken>) -> Result<()> {
    context.workers.change(|api, store| api.indexing.call_adopt(store, &intake.parcel))?;
    let Taken { intake: total, refused } = &mut *total.lock();
    total.documents += intake.docids.len() as u32;
    total.sections += intake.sections;
    total.unchanged += intake.unchanged;
    refused.extend(intake.skipped.into_iter().map(|(path, error)| (path, error.into())));
    total.docid = total.docid.take().or(intake.docids.pop()).filter(|_| total.documents == 1);
    Ok(())
}

fn name(input: &Input) -> String {
    match &input.identity {
        Identity::Path(path) => path.clone(),
        Identity::Row(row) => format!("{} row {}", row.collection, row.key),
    }
}

/// Runs `job` over batches of the items on several threads, until one fails.
pub fn spread<Item: Sync>(
    context: &Context,
    items: &[Item],
    bytes: impl Fn(&Item) -> u64,
    job: impl Fn(&[Item]) -> Result<()> + Sync,
) -> Result<()> {
    let weights: Vec<_> = items.iter().map(|item| bytes(item) + ITEM_BYTES).collect();
    let all: u64 = weights.iter().sum();
    if all <= *BATCH_BYTES.start() {
        return if items.is_empty() { Ok(()) } else { job(items) };
    }
    let threads = threads::count();
    // A whole number of rounds, so that no thread finishes long before the others.
    let rounds = all.div_ceil(BATCH_BYTES.end() * threads as u64);
    let share = all.div_ceil(rounds * threads as u64).max(*BATCH_BYTES.start());
    let (mut batches, mut start, mut weight) = (Vec::new(), 0, 0);
    for (end, item_weight) in (1..).zip(weights) {
        weight += item_weight;
        if weight >= share || end == items.len() {
            batches.push(&items[start..end]);
            (start, weight) = (end, 0);
        }
    }

    let done = AtomicU64::new(0);
    let report = |count: usize| {
        let done = done.fetch_add(count as u64, Ordering::Relaxed) + count as u64;
        context.caller.report(Progress { done, total: items.len() as u64 });
    };
    report(0);
    let work = |(): &mut (), batch: &&[Item]| {
        context.check_cancelled()?;
        job(batch).map(|()| report(batch.len()))
    };
    threads::share(&batches, (), work).map(drop)
}
