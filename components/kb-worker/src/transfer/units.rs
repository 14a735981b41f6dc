//! Records in units that need nothing else, so that each is imported whole or not at all.

use std::collections::BTreeSet;

use super::{Name, Record, key, name, needs, sound};
use crate::api::transfer::{Imported, Stored};
use crate::error::Result;
use crate::id::Id;
use crate::records::{Read, Store, Writes, by_document};
use crate::storage::{Collection, Key};
use crate::types::SectionType;

pub fn list(store: Store) -> Result<Vec<Vec<Key>>> {
    let (mut units, mut listed) = (Vec::new(), BTreeSet::new());
    let mut add = |mut unit: Vec<Key>| -> Result<()> {
        if listed.contains(&name(&unit[0])) {
            return Ok(());
        }
        // A section of a document could be a skill too, and so need more.
        let (mut seen, mut unread) = (BTreeSet::new(), unit.clone());
        while !unread.is_empty() {
            unread.retain(|key| key.collection != Collection::Files);
            unread = needs(store, &unread)?;
            unread.retain(|key| seen.insert(name(key)));
            unit.extend_from_slice(&unread);
        }
        listed.extend(seen);
        units.push(unit);
        Ok(())
    };
    for (_, ids) in by_document(&store.all_ids(Collection::Revisions)?) {
        add(ids.iter().map(|id| key(Collection::Revisions, id)).collect())?;
    }
    for collection in [Collection::Sections, Collection::Files] {
        let ids = store.all_ids(collection)?.into_iter().filter_map(|id| Id::parse(&id));
        ids.map(|id| vec![key(collection, id)]).try_for_each(&mut add)?;
    }
    Ok(units)
}

pub fn import(store: Store, units: Vec<Vec<Stored>>, skills: bool) -> Result<Imported> {
    let mut imported = Imported { added: 0, unchanged: 0, skipped: Vec::new() };
    let (mut writes, mut taken) = (Writes::new(), BTreeSet::new());
    for unit in units {
        let records = match verify(store, &unit) {
            Ok(records) => records,
            Err(problem) => {
                imported.skipped.push(problem);
                continue;
            }
        };
        let keys = Vec::from_iter(unit.iter().map(|stored| stored.key.clone()));
        let (count, mut new, mut present) = (unit.len(), Vec::new(), Vec::new());
        for ((stored, record), here) in unit.into_iter().zip(records).zip(sound(store, &keys)?) {
            match here {
                _ if taken.contains(&name(&stored.key)) => {}
                Some((bytes, _)) => present.push(Stored { bytes, ..stored }),
                None => new.push((stored, record)),
            }
        }
        let refused = new.iter().filter(|_| !skills).find_map(|(Stored { key, .. }, record)| {
            let label = record.label().filter(|it| it.section_type == SectionType::Skill)?;
            let reason = format!("the skill {} needs your approval", label.name);
            Some(store.problem(key.collection, &key.id, reason))
        });
        if let Some(problem) = refused {
            imported.skipped.push(problem);
            continue;
        }
        imported.added += new.len() as u32;
        imported.unchanged += (count - new.len()) as u32;
        // What is here is put again, or another machine's `gc` could take it from under the rest.
        present.retain(|_| !new.is_empty());
        for Stored { key, bytes } in new.into_iter().map(|(stored, _)| stored).chain(present) {
            taken.insert(name(&key));
            writes.put_bytes(key, bytes);
        }
    }
    store.commit(writes)?;
    Ok(imported)
}

fn verify(store: Store, unit: &[Stored]) -> Read<Vec<Record>> {
    let present: BTreeSet<Name> = unit.iter().map(|stored| name(&stored.key)).collect();
    let whole = |Stored { key, bytes }: &Stored| {
        let record = Record::verify(store, key, bytes)?;
        match record.needs().into_iter().find(|key| !present.contains(&name(key))) {
            Some(lacking) => Err(store.problem(lacking.collection, &lacking.id, "missing")),
            None => Ok(record),
        }
    };
    unit.iter().map(whole).collect()
}
