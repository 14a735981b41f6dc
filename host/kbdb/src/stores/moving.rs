//! Copies a project's records into another store. It leaves the old one as it is, and writes
//! `config.toml` last, so a move that fails changes nothing for the user and can be repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use kbdb_ipc::Progress;
use kbdb_runtime::wit::records::{Collection, Key};
use kbdb_runtime::{Loader, Part};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::side::{self, Name, Side, name};
use super::{FILES, Store, format_of, holds, ledger, mismatch};
use crate::config::{self, Config};
use crate::{Code, Environment, Error, Project, Result, Scope, files};

/// A move commits whenever it has read this much.
const BATCH_BYTES: usize = 8 << 20;

/// What a change of the storage did with the records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Moved {
    /// Written to the new store, and read back.
    pub copied: u32,
    /// The new store had them already.
    pub present: u32,
    /// Old copies in the new store, of records that have been deleted since they moved out of it.
    pub removed: u32,
    /// Why your last storage could not be read, where the team had left it already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
}

/// `from` is the user's storage so far. Nothing stands for the built-in one.
pub(crate) fn move_records(
    project: &Project,
    environment: &Environment,
    loader: &Loader,
    on_progress: &(dyn Fn(Progress) + Sync),
    from: Option<&Part>,
    to: Option<&Part>,
) -> Result<Moved> {
    let named = Store::of(project)?;
    // With whether it is the store that the team uses.
    let open = |part| -> Result<(Side, bool)> {
        let mut side = Side::open(project, environment, loader, part)?;
        holds(side.storage(), named.as_ref()).map(|is_current| (side, is_current))
    };
    let (mut target, joins) = open(to)?;
    let format = format_of(target.storage())?;
    let (mut sources, mut unread) = (vec![open(None)?], None);
    match from.map(|_| open(from)) {
        Some(Err(error)) if !joins && named.is_some() => return Err(error),
        // The server may be gone, or its wrong settings may be what the user is mending.
        Some(Err(error)) => unread = Some(error.message),
        Some(Ok(source)) => sources.push(source),
        None => {}
    }
    sources.sort_by_key(|(_, is_current)| !is_current);
    let current = match &mut sources[0] {
        _ if joins => &mut target,
        (source, true) => source,
        _ => return Err(mismatch(named.as_ref(), &format)),
    };
    let earlier = named.as_ref().map(|store| ledger::read(current.storage(), &store.id));
    let earlier = earlier.transpose()?.unwrap_or_default();

    let mut copier = Copier { target, on_progress, seen: BTreeSet::new(), copied: 0 };
    for (source, is_current) in &mut sources {
        let is_target =
            (*is_current && joins) || format_of(source.storage())? == FILES && format == FILES;
        if !is_target {
            // Of a store that the team has left, only what never moved counts.
            let is_new = |key: &Key| *is_current || !earlier.contains(&name(key));
            let mut units = source.units()?;
            units.retain(|unit| unit.iter().any(is_new));
            copier.copy(source, &units)?;
        }
    }
    let Copier { mut target, seen, copied, .. } = copier;
    let mut moved = Moved { copied, present: seen.len() as u32 - copied, removed: 0, unread };
    match (joins, named) {
        (true, Some(store)) => ledger::add(target.storage(), &store.id, &(&seen - &earlier))?,
        (true, None) => {}
        (false, _) => {
            moved.removed = remove_deleted(&mut target, &(&earlier - &seen))?;
            let store = (format != FILES).then(|| Store { format, id: ledger::new_id() });
            if let Some(store) = &store {
                ledger::add(target.storage(), &store.id, &(&seen | &earlier))?;
            }
            let text = Config::read(project)?.with_storage(store).into_text();
            files::write_durably(&project.folder().join(config::FILE), &text)?;
        }
    }
    Ok(moved)
}

struct Copier<'a> {
    target: Side,
    on_progress: &'a (dyn Fn(Progress) + Sync),
    /// The records of the sources that the target now has.
    seen: BTreeSet<Name>,
    copied: u32,
}

impl Copier<'_> {
    /// Each unit lands whole, so neither a reader nor a `gc` on another machine meets half of one.
    fn copy(&mut self, source: &mut Side, units: &[Vec<Key>]) -> Result<()> {
        let (mut batch, mut bytes, total) = (BTreeMap::new(), 0, units.len() as u64);
        for (done, unit) in (1..).zip(units) {
            for (key, content) in unit.iter().zip(side::read(source.storage(), unit)?) {
                bytes += content.as_ref().map_or(0, |it| it.len() + key.id.len());
                batch.extend(content.map(|content| (name(key), (key.clone(), content))));
            }
            if bytes >= BATCH_BYTES || done == total {
                self.commit(std::mem::take(&mut batch).into_values().collect())?;
                (self.on_progress)(Progress { done, total });
                bytes = 0;
            }
        }
        Ok(())
    }

    fn commit(&mut self, mut puts: Vec<(Key, Vec<u8>)>) -> Result<()> {
        let keys = Vec::from_iter(puts.iter().map(|(key, _)| key.clone()));
        for ((key, bytes), present) in
            puts.iter_mut().zip(side::read(self.target.storage(), &keys)?)
        {
            if let Some(present) = present.clone().filter(|present| present != bytes) {
                *bytes = self.target.choose(key, present, std::mem::take(bytes))?;
            }
            let is_first = self.seen.insert(name(key));
            self.copied += u32::from(is_first && present.as_ref() != Some(bytes));
        }
        side::commit(self.target.storage(), puts.clone(), Vec::new())?;
        let mut witness = self.target.witness()?;
        let stored = side::read(witness.storage(Scope::Shared.layer()), &keys)?;
        match puts.iter().zip(stored).find(|((_, bytes), stored)| stored.as_ref() != Some(bytes)) {
            Some(((key, _), _)) => {
                let message = format!("the new storage does not give {} back as it was", name(key));
                Err(Error::new(Code::ComponentFailed, message).hint("run `kbdb component check`"))
            }
            None => Ok(()),
        }
    }
}

/// Repeats in a store the deletions that were made since its records moved out.
fn remove_deleted(target: &mut Side, deleted: &BTreeSet<Name>) -> Result<u32> {
    let mut keys = target.keys()?;
    keys.retain(|name, _| deleted.contains(name));
    if keys.is_empty() {
        return Ok(0);
    }
    let is_revision = |_: &Name, key: &mut Key| key.collection == Collection::Revisions;
    let revisions = Vec::from_iter(keys.extract_if(.., is_revision).map(|(_, key)| key));
    let count = revisions.len();
    side::commit(target.storage(), Vec::new(), revisions)?;
    // A document that stays may need a section that a deleted one had too.
    for unit in target.units()? {
        if unit.first().is_some_and(|head| !deleted.contains(&name(head))) {
            unit.iter().for_each(|key| drop(keys.remove(&name(key))));
        }
    }
    let count = count + keys.len();
    side::commit(target.storage(), Vec::new(), keys.into_values().collect())?;
    Ok(count as u32)
}

impl fmt::Display for Moved {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { copied, present, removed, unread } = self;
        write!(f, "Records: {copied} copied and verified, {present} already there")?;
        if *removed > 0 {
            write!(f, ", {removed} old copies of deleted ones removed")?;
        }
        unread
            .iter()
            .try_for_each(|cause| write!(f, ". Your last storage was not read: {cause}"))?;
        f.write_str(".")
    }
}
