//! The heavy work, which needs no index and so can run on any instance.

use crate::Worker;
use crate::api::jobs::{Guest, Identity, Input, Intake};
use crate::documents::draft::{Draft, Given, Source};
use crate::documents::identity;
use crate::error::Result;
use crate::id::Id;
use crate::index::Parcel;
use crate::index::merging::Outcome;
use crate::model::{Document, Entry, Origin};
use crate::records::{self, Revision, Store, Writes};
use crate::types::{Error, Layer, Problem};

impl Guest for Worker {
    fn learn(layer: Layer, inputs: Vec<Input>) -> Result<Intake> {
        let store = Store(layer);
        let docids: Vec<_> =
            inputs.iter().map(|input| docid(input, identity::of_learned_file)).collect();
        let (mut writes, mut tally) = (Writes::new(), Tally::default());
        for (input, mut history) in inputs.into_iter().zip(store.histories(&docids)?) {
            let time = input.time;
            let draft = tally.draft(input, history.live().first().copied());
            let Some(mut draft) = draft.map(Draft::for_revision) else { continue };
            draft.put(&mut writes);
            let Draft { content, sections, .. } = draft;
            let (revision, changed) = history.supersede(content, time, &mut writes);
            tally.unchanged += u32::from(!changed);
            let document = history.document(layer, &revision);
            tally.entries.push(Entry { document, sections, stamp: records::stamp(&history.keys) });
            tally.damaged.extend(history.problems.into_iter().map(|it| (history.docid, it)));
        }
        let replaced = tally.entries.iter().map(|entry| entry.document.id).collect();
        // Indexing comes first, so that a text on which the analyser fails is not stored.
        let intake = tally.finish(layer, replaced)?;
        store.commit(writes).map(|()| intake)
    }

    fn follow(layer: Layer, inputs: Vec<Input>) -> Result<Intake> {
        let mut tally = Tally::default();
        // A file that can no longer be read must not stay searchable as it was.
        let docids: Vec<_> =
            inputs.iter().map(|input| docid(input, identity::of_followed_file)).collect();
        for (input, &id) in inputs.into_iter().zip(&docids) {
            let (time, stamp) = (input.time, input.stamp);
            if let Some(Draft { content, sections, .. }) =
                tally.draft(Input { original: None, ..input }, None)
            {
                let origin =
                    Origin::Followed { frontmatter: content.frontmatter, format: content.format };
                let document = Document { id, layer, origin, about: content.about, time };
                tally.entries.push(Entry { document, sections, stamp });
            }
        }
        tally.finish(layer, docids)
    }

    fn load(layer: Layer, docids: Vec<String>) -> Result<Vec<u8>> {
        let store = Store(layer);
        let docids: Vec<_> = docids.iter().filter_map(|docid| Id::parse(docid)).collect();
        let mut tally = Tally::default();
        for history in store.histories(&docids)? {
            for revision in history.live() {
                let mut sections = Vec::new();
                for read in store.sections(&revision.content.sections)? {
                    match read {
                        Ok(section) => sections.push(section),
                        Err(problem) => tally.damaged.push((history.docid, problem)),
                    }
                }
                if !sections.is_empty() {
                    let document = history.document(layer, revision);
                    tally.entries.push(Entry {
                        document,
                        sections,
                        stamp: records::stamp(&history.keys),
                    });
                }
            }
            tally.damaged.extend(history.problems.into_iter().map(|it| (history.docid, it)));
        }
        Ok(tally.finish(layer, docids)?.parcel)
    }

    fn read_file(layer: Layer, id: String) -> Result<Vec<u8>> {
        let id = Id::parse(&id).ok_or_else(|| Error::invalid(format!("{id:?} is not an id")))?;
        Ok(Store(layer).file(id)??)
    }

    fn merge(plan: Vec<u8>) -> Result<Vec<u8>> {
        Ok(postcard::to_vec(&Outcome::of(&plan)?)?)
    }
}

fn docid(input: &Input, of_file: fn(&str) -> Id) -> Id {
    match &input.identity {
        Identity::Path(path) => of_file(path),
        Identity::Row(row) => identity::of_row(&row.collection, &row.key),
    }
}

#[derive(Default)]
struct Tally {
    entries: Vec<Entry>,
    unchanged: u32,
    skipped: Vec<(String, Error)>,
    damaged: Vec<(Id, Problem)>,
}

impl Tally {
    /// Splits an input, or notes why it is skipped.
    fn draft(&mut self, input: Input, earlier: Option<&Revision>) -> Option<Draft> {
        let (path, source) = match input.identity {
            Identity::Path(path) => (path.clone(), Source::File(path)),
            Identity::Row(row) => (
                format!("{} row {}", row.collection, row.key),
                row.source.map_or(Source::None, Source::Row),
            ),
        };
        let Input { title, tags, kind, folder, .. } = input;
        let given = Given { title, tags, kind: kind.map(Into::into), folder, ..Given::default() };
        Draft::for_index(&input.text, input.format.into(), source, given.or_from(earlier))
            .and_then(|mut draft| {
                draft.paginate(input.page_starts)?;
                draft.keep_original(input.original).map(|()| draft)
            })
            .map_err(|error| self.skipped.push((path, error)))
            .ok()
    }

    fn finish(self, layer: Layer, replaced: Vec<Id>) -> Result<Intake> {
        let parcel = Parcel::new(layer, replaced, &self.entries, self.damaged)?;
        Ok(Intake {
            parcel: postcard::to_vec(&parcel)?,
            docids: self.entries.iter().map(|entry| entry.document.id.to_string()).collect(),
            sections: self.entries.iter().map(|entry| entry.sections.len() as u32).sum(),
            unchanged: self.unchanged,
            skipped: self.skipped,
        })
    }
}
