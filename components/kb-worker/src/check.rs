//! Reads every record, and names each damaged one with what it affects.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::upkeep::Checked;
use crate::definitions;
use crate::error::Result;
use crate::id::Id;
use crate::records::section_file::type_name;
use crate::records::{History, READ_BATCH, Store};
use crate::storage::Collection;
use crate::types::Problem;
use crate::upkeep::{file_ids, kbids, stored_kbids};

/// How many of the documents that share a section are named.
const NAMED: usize = 5;
const UNHELD: &str = "no revision refers to it, so the one that did is missing";

pub fn all(store: Store) -> Result<Checked> {
    let (mut problems, mut unheld, mut revisions) = (Vec::new(), Vec::new(), 0);
    let mut holders = Holders::default();
    // Another machine may write meanwhile, and its revision would be missed before its sections.
    let earlier = BTreeSet::from_iter(stored_kbids(store)?);
    store.each_history(|history| {
        revisions += history.keys.len() as u32;
        let name = holders.add(&history);
        let affected = |it| noting(it, &format!("it is a revision of {name}"));
        problems.extend(history.problems.into_iter().map(affected));
        Ok(())
    })?;
    let knows_all_holders = problems.is_empty();
    let stored = stored_kbids(store)?;
    for kbids in stored.chunks(READ_BATCH) {
        for (&kbid, file) in kbids.iter().zip(store.section_files(kbids)?) {
            let held = holders.take(kbid);
            let file = match file {
                Ok(Some(file)) => file,
                Ok(None) => continue,
                Err(problem) => {
                    problems.push(holders.affected(problem, &held));
                    continue;
                }
            };
            problems.extend(definitions::damaged_files(store, kbid, &file)?);
            match (definitions::verify(store, kbid, &file), &file.label) {
                (Err(problem), Some(label)) => {
                    let what =
                        format!("it is the {} {}", type_name(label.section_type), label.name);
                    problems.push(noting(problem, &what));
                }
                (Err(problem), None) => problems.push(holders.affected(problem, &held)),
                (Ok(()), None)
                    if held.is_empty() && knows_all_holders && earlier.contains(&kbid) =>
                {
                    let problem = store.problem(Collection::Sections, kbid.as_str(), UNHELD);
                    let start = String::from_iter(file.body.chars().take(60));
                    unheld.push(noting(problem, &format!("it starts with {start:?}")));
                }
                (Ok(()), _) => {}
            }
        }
    }
    for (kbid, held) in &holders.by_kbid {
        let problem = store.problem(Collection::Sections, kbid.as_str(), "missing");
        problems.push(holders.affected(problem, held));
    }
    // A file that a skill lists is named already, if it is damaged.
    let named = BTreeSet::from_iter(problems.iter().map(|problem| problem.path.clone()));
    let stored_files = store.all_ids(Collection::Files)?;
    let stored_files = stored_files.iter().filter_map(|id| Id::parse(id));
    for id in BTreeSet::from_iter(stored_files.chain(holders.by_file.keys().copied())) {
        let held = holders.by_file.get(&id).map_or(&[][..], Vec::as_slice);
        let problem =
            store.file(id)?.err().filter(|it| !(held.is_empty() && named.contains(&it.path)));
        problems.extend(problem.map(|it| holders.affected(it, held)));
    }
    Ok(Checked { sections: stored.len() as u32, revisions, problems, unheld })
}

/// The documents that refer to each section and file.
#[derive(Default)]
struct Holders {
    names: Vec<String>,
    /// Places in `names`.
    by_kbid: BTreeMap<Id, Vec<usize>>,
    by_file: BTreeMap<Id, Vec<usize>>,
}

impl Holders {
    /// Answers with the document's name.
    fn add(&mut self, history: &History) -> String {
        let (place, docid) = (self.names.len(), history.docid);
        let note =
            |held: &mut Vec<usize>| held.extend((held.last() != Some(&place)).then_some(place));
        for revision in &history.revisions {
            kbids(revision).for_each(|kbid| note(self.by_kbid.entry(kbid).or_default()));
            file_ids(revision).for_each(|id| note(self.by_file.entry(id).or_default()));
        }
        let name = match history.revisions.first().map(|newest| &newest.content.about) {
            Some(about) => format!("{} ({docid})", about.source.as_ref().unwrap_or(&about.title)),
            None => format!("the document {docid}"),
        };
        self.names.push(name.clone());
        name
    }

    fn take(&mut self, kbid: Id) -> Vec<usize> {
        self.by_kbid.remove(&kbid).unwrap_or_default()
    }

    fn affected(&self, problem: Problem, held: &[usize]) -> Problem {
        let names = Vec::from_iter(held.iter().take(NAMED).map(|&it| self.names[it].as_str()));
        let names = format!("it is part of {}", names.join(", "));
        match held.len() {
            0 => problem,
            1..=NAMED => noting(problem, &names),
            all => noting(problem, &format!("{names} and {} more", all - NAMED)),
        }
    }
}

fn noting(problem: Problem, note: &str) -> Problem {
    Problem { reason: format!("{}; {note}", problem.reason), ..problem }
}
