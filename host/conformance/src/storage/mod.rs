//! The rules of `wit/storage.wit`. What a power loss leaves is beyond them.

mod bench;
mod changes;
mod concurrency;

use anyhow::{Result, ensure};
use kbdb_runtime::Part;
use kbdb_runtime::wit::records::Batch;
use kbdb_runtime::wit::records::Collection::{Files, Revisions, Sections};

use crate::{Rule, Subject, answered, same};
use bench::{Bench, COLLECTIONS, batch, key, listing};

pub fn rules(part: &Part) -> Vec<Rule> {
    let mut rules: Vec<Rule> = vec![
        ("`format` gives a valid name", format),
        ("`get` gives back the bytes that were put, in the order asked", get),
        ("collections and layers have their own ids", apart),
        ("`scan` lists the ids under each prefix, in ascending order", scan),
        ("`commit` replaces and deletes", replace_and_delete),
        ("`commit` stores nothing unless its listings are exact", expect),
        ("a commit shows in other instances, and after `recover`", outlive),
        ("`locate` names the collection and ends in the id", locate),
        ("`changes-since` covers every change, by any instance", changes::cover),
        ("instances that commit at once lose no record and no change", concurrency::writers),
    ];
    if !(part.grants.sockets.is_empty() && part.grants.http.is_empty()) {
        rules.push(("of commits that expect the same listing, one lands", concurrency::rivals));
    }
    rules
}

fn format(subject: &Subject) -> Result<()> {
    let format = Bench::new(subject)?.start()?.storage.format()?;
    ensure!(kbdb::is_storage_format(&format), "it gives {format:?}");
    Ok(())
}

fn get(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let mut it = bench.start()?;
    let (longest, binary) = ("z7-a".repeat(16), Vec::from_iter(0..=u8::MAX));
    let large = binary.repeat(20_000);
    let records = [("aa", &b"text\r\n"[..]), ("ab", b""), (&longest, &binary), ("22", &large)];
    it.commit(batch(records.map(|(id, bytes)| (Files, id, bytes))))?;
    let asked = ["22", "ab", "ac", "aa", &longest, "aa"];
    let found = it.get(Files, &asked)?;
    same("the number of answers", found.len(), asked.len())?;
    for (id, found) in asked.into_iter().zip(found) {
        let put = records.iter().find(|(other, _)| *other == id).map(|(_, bytes)| *bytes);
        if found.as_deref() != put {
            same(&format!("the record {id}"), found, put)?;
        }
    }
    same("the answer to no ids", it.get(Files, &[])?, [(); 0])
}

fn apart(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let mut it = bench.start()?;
    it.commit(batch([(Sections, "aa", &[0][..]), (Revisions, "aa", &[1]), (Files, "aa", &[2])]))?;
    for (collection, byte) in COLLECTIONS.into_iter().zip(0..) {
        same(&format!("aa of {collection:?}"), it.get(collection, &["aa"])?, [Some([byte])])?;
    }
    it.layer += 1;
    same("the records of another layer", it.scan(Files, "")?, [(); 0])?;
    it.commit(batch([(Files, "aa", &[3][..])]))?;
    it.layer -= 1;
    same("aa after a write to another layer", it.get(Files, &["aa"])?, [Some([2])])
}

fn scan(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let mut it = bench.start()?;
    // By bytes, which is not the order of most collations.
    let ids = ["27", "a2", "ab", "ab-z", "ab2", "aba", "abz", "abzz", "ac", "zz"];
    it.commit(batch(ids.iter().rev().map(|id| (Revisions, *id, id.as_bytes()))))?;
    let prefixes = ["zz", "", "ab", "a", "ab-", "abz", "q", "abzzz", "ab"];
    let under = |prefix: &str| {
        listing(Revisions, prefix, &Vec::from_iter(ids.iter().filter(|id| id.starts_with(prefix))))
    };
    let found = answered(it.storage.scan(it.layer, Revisions, prefixes.map(String::from).into()))?;
    same("the number of listings", found.len(), prefixes.len())?;
    let compare = |(found, prefix)| same(&format!("the prefix {prefix:?}"), found, under(prefix));
    found.into_iter().zip(prefixes).try_for_each(compare)
}

fn replace_and_delete(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let mut it = bench.start()?;
    it.commit(batch([]))?;
    it.commit(batch(["aa", "bb", "cc", "aa"].map(|id| (Sections, id, &[1, 1][..]))))?;
    let deletes = vec![key(Sections, "bb"), key(Sections, "dd"), key(Files, "cc")];
    it.commit(Batch { deletes, ..batch([(Sections, "aa", &[2][..])]) })?;
    let expected = [Some(vec![2]), None, Some(vec![1, 1])];
    same(
        "a replaced, a deleted and a kept record",
        it.get(Sections, &["aa", "bb", "cc"])?,
        expected,
    )?;
    same("the ids", it.scan(Sections, "")?, ["aa", "cc"])
}

fn expect(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let (mut it, mut other) = (bench.start()?, bench.start()?);
    it.scan(Revisions, "")?;
    other.commit(batch(["aa-b", "aa-c", "zz"].map(|id| (Revisions, id, &[1][..]))))?;
    let exact = [listing(Revisions, "aa", &["aa-b", "aa-c"]), listing(Files, "", &[""; 0])];
    let write = |expect| Batch {
        expect,
        deletes: vec![key(Revisions, "zz")],
        ..batch([(Sections, "bb", &[1][..])])
    };
    for (prefix, ids) in [
        ("aa", &[][..]),
        ("aa", &["aa-b"]),
        ("aa", &["aa-b", "aa-d"]),
        ("bb", &["bb"]),
        ("", &["aa-b", "aa-c"]),
    ] {
        let stale = [&exact[..], &[listing(Revisions, prefix, ids)]].concat();
        ensure!(!it.try_commit(write(stale))?, "no conflict for {ids:?} under {prefix:?}");
        same("what a refused batch put", it.scan(Sections, "")?, [(); 0])?;
        same("what a refused batch deleted", it.scan(Revisions, "z")?, ["zz"])?;
    }
    it.commit(write(exact.into()))?;
    same("what an exact batch put", it.scan(Sections, "")?, ["bb"])
}

fn outlive(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let (mut writer, mut reader) = (bench.start()?, bench.start()?);
    for byte in 1..=2 {
        reader.get(Sections, &["aa"])?;
        writer.commit(batch([(Sections, "aa", &[byte][..])]))?;
        same("what another instance reads", reader.get(Sections, &["aa"])?, [Some([byte])])?;
    }
    drop((writer, reader));
    same("what a restart leaves", bench.restart()?.get(Sections, &["aa"])?, [Some([2])])
}

fn locate(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let (mut it, mut places) = (bench.start()?, Vec::new());
    for collection in COLLECTIONS {
        let place = it.storage.locate(it.layer, key(collection, "abc-d"))?;
        let id = place.rsplit_once('/').and_then(|(_, name)| name.split('.').next());
        ensure!(id == Some("abc-d") && !places.contains(&place), "it gives {place:?} for abc-d");
        places.push(place);
    }
    Ok(())
}
