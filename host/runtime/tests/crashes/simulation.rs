//! Commits seeded batches, and reopens what each crash leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;

use crate::database::Database;
use crate::disk::Image;
use crate::instance::{Batch, Collection, Instance, Key, Lookup};
use crate::machine::{Faults, LOSSES, Machine, Operation};

const COLLECTIONS: [Collection; 3] =
    [Collection::Sections, Collection::Revisions, Collection::Files];

/// By the number of the collection, and the id.
pub type Records = BTreeMap<(usize, String), Vec<u8>>;
/// `None` deletes.
pub type Changes = BTreeMap<(usize, String), Option<Vec<u8>>>;

/// Why a promise was broken.
pub type Outcome<T> = Result<T, String>;

#[derive(Debug, Default)]
pub struct Counts {
    pub crash_points: usize,
    /// The different disks that those left.
    pub reopened: usize,
    pub errors: usize,
    /// The different databases that `db check` passed.
    pub checked: usize,
}

pub struct Simulation {
    pub seed: u64,
    batches: Vec<Changes>,
    /// Present if the batches are those of a real database.
    database: Option<Database>,
    /// What each disk held once it was reopened.
    seen: BTreeMap<Image, Records>,
    /// One in this many recoveries is itself cut at every operation.
    pub recut: u32,
    rng: Rng,
    pub counts: Counts,
}

impl Simulation {
    /// Each batch has this many new records, and deletes one of the batch before. Two instances
    /// take turns, as in a daemon.
    pub fn new(seed: u64, sizes: &[usize]) -> Self {
        let (mut rng, mut batches) = (Rng::with_seed(seed), Vec::<Changes>::new());
        for (turn, &size) in sizes.iter().enumerate() {
            let mut changes = Changes::new();
            for number in 0..size {
                let [turn, number] = [turn, number].map(|it| char::from(b'a' + it as u8));
                let id = format!("a{}{turn}{number}", rng.char('a'..='b'));
                let bytes = Vec::from_iter((0..rng.usize(1..600)).map(|_| rng.u8(1..)));
                changes.insert((rng.usize(..COLLECTIONS.len()), id), Some(bytes));
            }
            let earlier = batches.last().into_iter().flatten().filter(|(_, it)| it.is_some());
            let replacements = [None, Some(b"replaced".to_vec())];
            changes.extend(earlier.map(|(key, _)| key.clone()).zip(replacements));
            batches.push(changes);
        }
        let (seen, counts) = Default::default();
        Self { seed, batches, database: None, seen, recut: 0, rng, counts }
    }

    /// With the batches of real operations, so that each reopened disk must pass `db check` too.
    pub fn of_database(seed: u64, bulk: bool) -> Self {
        let database = Database::new();
        Self { batches: database.batches(bulk), database: Some(database), ..Self::new(seed, &[]) }
    }

    /// A disk from each point at which a batch was in its journal.
    pub fn disks_with_a_journal(&self) -> impl Iterator<Item = &Image> {
        let is_full = |(path, bytes): (&PathBuf, &Option<Vec<u8>>)| {
            path.starts_with("journal") && bytes.as_ref().is_some_and(|it| !it.is_empty())
        };
        self.seen.keys().filter(move |image| image.iter().any(is_full))
    }

    /// It cuts after each batch. Without an error, or after a failed sync, it also cuts before every
    /// operation. It answers with the operations.
    pub fn run(&mut self, faults: Faults) -> Outcome<Vec<Operation>> {
        let empty = Image::from(["records", "journal"].map(|folder| (folder.into(), None)));
        let mut machine = Machine::new(&empty, true, self.rng.u64(..));
        (machine.faults, machine.cuts) = (faults, faults.error.is_none());
        machine.can_flush = self.seed.is_multiple_of(2);
        let (mut running, mut records) = (Running::new(machine), Records::new());
        for (turn, changes) in self.batches.clone().into_iter().enumerate() {
            let mut after = records.clone();
            after.retain(|key, _| !changes.contains_key(key));
            after.extend(changes.iter().filter_map(|(key, it)| Some((key.clone(), it.clone()?))));
            let either = [records, after];
            let committed = running.commit(turn % 2, changes);
            let has_failed = std::mem::take(&mut running.machine().has_failed);
            if committed.is_err() {
                require(has_failed, format!("a commit failed by itself: {committed:?}"))?;
                // As the host does. It may fail while the disk is full.
                let _ = running.recover();
            }
            if has_failed {
                self.counts.errors += 1;
                running.machine().faults.error = None;
            }
            if committed.is_err() {
                running.recover()?;
            }
            self.reopen_all(&running, &either, true)?;
            records = running.records()?;
            let allowed = &either[usize::from(committed.is_ok())..];
            require(allowed.contains(&records), "a commit left the wrong records".into())?;
            running.machine().observe(true);
            self.reopen_all(&running, std::slice::from_ref(&records), true)?;
        }
        Ok(running.machine().operations.clone())
    }

    fn reopen_all(
        &mut self,
        running: &Running,
        allowed: &[Records],
        may_recut: bool,
    ) -> Outcome<()> {
        let images = std::mem::take(&mut running.machine().images);
        self.counts.crash_points += images.len() / LOSSES.len();
        for image in BTreeSet::from_iter(images) {
            if !self.seen.contains_key(&image) {
                let recuts = may_recut && self.recut > 0 && self.rng.u32(..self.recut) == 0;
                let mut machine = Machine::new(&image, recuts, self.rng.u64(..));
                machine.cuts = recuts;
                let mut reopened = Running::new(machine);
                reopened.recover()?;
                self.counts.reopened += 1;
                if let Some(database) = &mut self.database {
                    database.check(&reopened.machine().folder("records"))?;
                    self.counts.checked = database.passed.len();
                }
                self.seen.insert(image.clone(), reopened.records()?);
                self.reopen_all(&reopened, allowed, false)?;
            }
            let lengths = image.iter().filter_map(|(path, it)| Some((path, it.as_ref()?.len())));
            let left = Vec::from_iter(lengths);
            require(allowed.contains(&self.seen[&image]), format!("{BROKEN}, from {left:?}"))?;
        }
        Ok(())
    }
}

pub const BROKEN: &str = "a batch is lost or half there";

fn require(holds: bool, otherwise: String) -> Outcome<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub struct Running {
    machine: Arc<Mutex<Machine>>,
    instances: Vec<Instance>,
}

impl Running {
    pub fn new(machine: Machine) -> Self {
        Self { machine: Arc::new(Mutex::new(machine)), instances: Vec::new() }
    }

    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock().unwrap()
    }

    fn instance(&mut self, number: usize) -> &mut Instance {
        while self.instances.len() <= number {
            self.instances.push(Instance::new(&self.machine, self.instances.len()));
        }
        &mut self.instances[number]
    }

    fn commit(&mut self, number: usize, changes: Changes) -> Outcome<()> {
        let mut batch = Batch { expect: Vec::new(), puts: Vec::new(), deletes: Vec::new() };
        for ((collection, id), bytes) in changes {
            let key = Key { collection: COLLECTIONS[collection], id };
            match bytes {
                Some(bytes) => batch.puts.push((key, bytes)),
                None => batch.deletes.push(key),
            }
        }
        let Instance { store, api } = self.instance(number);
        api.kbdb_engine_records().call_commit(store, 0, &batch).unwrap().map_err(|it| it.message)
    }

    pub fn recover(&mut self) -> Outcome<()> {
        self.instances.clear();
        let Instance { store, api } = self.instance(0);
        api.kbdb_engine_recovery().call_recover(store).unwrap().map_err(|error| error.message)
    }

    /// As the component reads them. That is no part of the run, so nothing is cut or fails.
    fn records(&mut self) -> Outcome<Records> {
        self.machine().is_paused = true;
        let Instance { store, api } = self.instance(0);
        let (api, mut records) = (api.kbdb_engine_records(), Records::new());
        for (number, collection) in COLLECTIONS.into_iter().enumerate() {
            let listings = api.call_scan(&mut *store, 0, collection, &[String::new()]).unwrap();
            let ids = listings.map_err(|error| error.message)?.remove(0).ids;
            let lookups = api.call_get(&mut *store, 0, collection, &ids).unwrap();
            for (id, lookup) in ids.into_iter().zip(lookups.map_err(|error| error.message)?) {
                let Lookup::Found(bytes) = lookup else { return Err(format!("{id}: {lookup:?}")) };
                records.insert((number, id), bytes);
            }
        }
        self.machine().is_paused = false;
        Ok(records)
    }
}
