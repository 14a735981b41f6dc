//! Several instances at work at once.

use std::thread::{self, ScopedJoinHandle};

use anyhow::Result;
use kbdb_runtime::wit::records::Batch;
use kbdb_runtime::wit::records::Collection::{Revisions, Sections};

use super::bench::{Bench, Instance, batch, listing};
use super::changes::Mirror;
use crate::{Subject, same};

const WRITERS: u8 = 4;
const ROUNDS: u8 = 15;

pub fn writers(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let (mut reader, mut mirror) = (bench.start()?, Mirror::default());
    let write = |writer, instance: &mut Instance| {
        (0..ROUNDS).map(|round| id(writer, round)).try_for_each(|id| {
            // All share one section, as documents do.
            let puts = [(Sections, "shared", &[1][..]), (Revisions, &id, id.as_bytes())];
            instance.commit(batch(puts))
        })
    };
    at_once(&bench, write, || mirror.catch_up(&mut reader).map(drop))?;
    for id in (0..WRITERS).flat_map(|writer| (0..ROUNDS).map(move |round| id(writer, round))) {
        same(&format!("the record {id}"), reader.get(Revisions, &[&id])?, [Some(id.as_bytes())])?;
    }
    mirror.catch_up(&mut reader)?;
    mirror.require_exact(&mut reader)
}

/// Each adds a record that says how many it saw. No two may have seen the same.
pub fn rivals(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let write = |writer, instance: &mut Instance| {
        for round in 0..ROUNDS {
            let seen = instance.scan(Revisions, "")?;
            let (expect, count) = (vec![listing(Revisions, "", &seen)], [seen.len() as u8]);
            instance.try_commit(Batch {
                expect,
                ..batch([(Revisions, &*id(writer, round), &count[..])])
            })?;
        }
        Ok(())
    };
    at_once(&bench, write, || Ok(()))?;
    let mut reader = bench.start()?;
    let ids = reader.scan(Revisions, "")?;
    let mut counts = reader.get(Revisions, &Vec::from_iter(ids.iter().map(String::as_str)))?;
    counts.sort();
    let each_once = (0..ids.len().max(1) as u8).map(|count| Some([count]));
    same("how many records each winner saw", counts, Vec::from_iter(each_once))
}

/// Repeats `watch` while the writers work.
fn at_once(
    bench: &Bench,
    write: impl Fn(u8, &mut Instance) -> Result<()> + Sync,
    mut watch: impl FnMut() -> Result<()>,
) -> Result<()> {
    let instances = (0..WRITERS).map(|_| bench.start()).collect::<Result<Vec<_>>>()?;
    thread::scope(|scope| {
        let write = &write;
        let start = |(writer, mut instance)| scope.spawn(move || write(writer, &mut instance));
        let writers = Vec::from_iter((0..).zip(instances).map(start));
        while !writers.iter().all(ScopedJoinHandle::is_finished) {
            watch()?;
            thread::sleep(std::time::Duration::from_millis(1));
        }
        writers.into_iter().try_for_each(|writer| writer.join().expect("a writer does not panic"))
    })
}

/// No two start alike, so the listing for one change never covers another by chance.
fn id(writer: u8, round: u8) -> String {
    String::from_iter([writer, round].map(|number| char::from(b'a' + number)))
}
