//! Notes, and changes to learned documents. Every change adds a revision; only a purge removes any.

pub mod draft;
mod files;
pub mod identity;
mod suggest;

use rustc_hash::FxHashSet;

use crate::Worker;
use crate::api::documents::{
    Change, Edit, Guest, Note, Suggestion, Unlearned, Version, Versions, Written,
};
use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{self, keys};
use crate::model::Section;
use crate::records::{Content, History, Revision, Store, Writes};
use crate::split;
use crate::storage::Collection;
use crate::sweep::Sweep;
use crate::types::{Error, Layer, TextFormat, Time};
use crate::{definitions, upkeep};
use draft::{Draft, Given, Source};

impl Guest for Worker {
    fn suggest(name: String, text: String, format: TextFormat) -> Result<Suggestion> {
        suggest::suggest(&name, &text, format.into())
    }

    fn learn_note(layer: Layer, mut note: Note, now: Time) -> Result<Written> {
        let (store, original) = (Store(layer), note.original.take());
        let text = match note.page_starts.is_empty() {
            true => note.text.trim_start_matches(['\r', '\n']),
            false => &note.text,
        };
        let draft = |earlier| {
            let given = Given {
                title: note.title.clone(),
                description: note.description.clone(),
                tags: note.tags.clone(),
                kind: note.kind.map(Into::into),
                folder: note.folder.clone(),
                ..Given::default()
            };
            let mut draft =
                Draft::new(text, note.format.into(), Source::None, given.or_from(earlier))?;
            draft.paginate(note.page_starts.clone()).map(|()| draft)
        };
        let fresh = draft(None)?;
        let namesake = match note.replace {
            true => newest_note(layer, &fresh.content.about.title)?,
            false => None,
        };
        let history = match namesake {
            Some(docid) => store.history(docid)?,
            None => home_of_note(store, &fresh, original.as_ref().map(|it| Id::of(&it.bytes)))?,
        };
        let mut draft = match history.live().first() {
            Some(&earlier) => draft(Some(earlier))?,
            None => fresh,
        };
        draft.keep_original(original)?;
        write(store, history, draft, now)
    }

    fn revise(layer: Layer, target: String, change: Change, now: Time) -> Result<Written> {
        let store = Store(layer);
        let history = identity::resolve(store, &target)?;
        let base = base_revision(&history, &change)?;
        let Content { about, format, frontmatter, page_starts, .. } = &base.content;
        let old_text = || Ok::<_, Error>(split::join(frontmatter, &whole_sections(store, base)?));
        let text = match change.edit {
            // An image has no text but its description.
            Edit::Keep if about.original.is_some() && old_text()? == about.description => {
                let description = change.description.clone().filter(|it| !it.trim().is_empty());
                description.unwrap_or_else(|| about.description.clone())
            }
            Edit::Keep | Edit::Restore(_) => old_text()?,
            Edit::Replace(text) => text,
            Edit::Append(text) if text.trim().is_empty() => {
                return Err(Error::invalid("the text to append is empty"));
            }
            Edit::Append(text) => format!("{}\n\n{}", old_text()?, split::normalise(&text)?),
        };
        // A whole new text also replaces one that is damaged.
        let old = old_text().ok();
        let follows_text = old.as_ref().is_some_and(|old| {
            draft::title_follows_text(&base.content, old, &text).unwrap_or(false)
        });
        let given = Given {
            title: change.title.or((!follows_text).then(|| about.title.clone())),
            description: change.description,
            tags: change.tags,
            kind: change.kind.map(Into::into),
            folder: change.folder,
            ..Given::default()
        };
        let mut draft = Draft::new(&text, *format, Source::of(about), given.or_from(Some(base)))?;
        draft.content.about.original = about.original.clone();
        // Pages go by lines, so they hold only while the old text stays where it was.
        if old.is_some_and(|old| split::normalise(&text).is_ok_and(|it| it.starts_with(&old))) {
            draft.paginate(page_starts.clone())?;
        }
        change.detach.iter().try_for_each(|name| draft.detach(name))?;
        change.attach.into_iter().try_for_each(|upload| draft.attach(upload))?;
        write(store, history, draft, now)
    }

    fn copy(layer: Layer, target: String, to: Layer, now: Time) -> Result<Written> {
        let history = identity::resolve(Store(layer), &target)?;
        let [current] = history.live()[..] else {
            return Err(Error::conflict(format!("{target} is deleted, or has two versions"))
                .hint(format!("`kbdb history {}` shows which", history.docid)));
        };
        let sections = whole_sections(Store(layer), current)?;
        let files = Store(layer).files(&Vec::from_iter(upkeep::file_ids(current)))?;
        let new_files = files.into_iter().map(|read| Ok(read?)).collect::<Result<_>>()?;
        let draft = Draft { content: current.content.clone(), sections, new_files };
        write(Store(to), Store(to).history(history.docid)?, draft, now)
    }

    fn history(layer: Layer, target: String) -> Result<Versions> {
        let history = identity::resolve(Store(layer), &target)?;
        let heads = history.heads();
        let revisions = history.revisions.iter().map(|revision| Version {
            revision: revision.id.to_string(),
            parents: revision.parents.iter().map(Id::to_string).collect(),
            created_at: revision.time,
            title: revision.content.about.title.clone(),
            sections: revision.content.sections.len() as u32,
            deleted: revision.content.is_deletion(),
            current: heads.iter().any(|head| head.id == revision.id),
        });
        Ok(Versions {
            docid: history.docid.to_string(),
            source: newest(&history)?.content.about.source.clone(),
            conflict: history.in_conflict(),
            revisions: revisions.collect(),
        })
    }

    fn unlearn(layer: Layer, target: String, purge: bool, now: Time) -> Result<Unlearned> {
        let store = Store(layer);
        let mut history = identity::resolve(store, &target)?;
        let title = history.revisions.first().map_or_default(|it| it.content.about.title.clone());
        let removed = purge || !history.live().is_empty();
        let mut writes = Writes::new();
        writes.expect(&history);
        if purge {
            erase(store, &history, writes)?;
        } else if removed {
            let deletion = newest(&history)?.content.deletion();
            history.supersede(deletion, now, &mut writes);
            store.commit(writes)?;
        }
        Ok(Unlearned { docid: history.docid.to_string(), title, removed })
    }
}

fn write(store: Store, mut history: History, mut draft: Draft, now: Time) -> Result<Written> {
    let mut writes = Writes::new();
    writes.expect(&history);
    draft.put(&mut writes);
    let (revision, changed) = history.supersede(draft.content, now, &mut writes);
    store.commit(writes)?;
    Ok(Written {
        docid: history.docid.to_string(),
        revision: revision.id.to_string(),
        title: revision.content.about.title,
        sections: draft.sections.len() as u32,
        changed,
    })
}

/// The same note is the same document, but learning it again must not undo a later revision.
fn home_of_note(store: Store, draft: &Draft, original: Option<Id>) -> Result<History> {
    let Content { about, frontmatter, sections, .. } = &draft.content;
    let mut text = split::join(frontmatter, &draft.sections);
    // Two images can have the same description.
    text.extend(original.iter().map(Id::as_str));
    let mut attempt = 0;
    loop {
        let history = store.history(identity::of_note(&about.title, &text, attempt))?;
        let same = |live: &&Revision| {
            live.content.sections == *sections && live.content.about.title == about.title
        };
        if history.problems.is_empty() && history.live().iter().all(same) {
            return Ok(history);
        }
        attempt += 1;
    }
}

fn newest_note(layer: Layer, title: &str) -> Result<Option<Id>> {
    index::with(|index| {
        for found in index.documents_with(&keys::name(title))? {
            if found.row.class == Class::LEARNED
                && found.row.layer == layer
                && found.read()?.about.source.is_none()
            {
                return Ok(Some(found.row.id));
            }
        }
        Ok(None)
    })
}

fn newest(history: &History) -> Result<&Revision> {
    history.revisions.first().ok_or_else(|| match history.problems.first() {
        Some(problem) => problem.clone().into(),
        None => Error::not_found(format!("{} has no revisions", history.docid)),
    })
}

/// The revision that a change starts from.
fn base_revision<'a>(history: &'a History, change: &Change) -> Result<&'a Revision> {
    let docid = history.docid;
    if let Some(expected) = &change.expect {
        let current = newest(history)?.id;
        if expected.is_empty()
            || !history.heads().iter().any(|it| it.id.as_str().starts_with(expected))
        {
            return Err(Error::conflict(format!(
                "{docid} is now at revision {current}, not {expected}"
            ))
            .hint("recall it again, and apply the change to what it says now"));
        }
    }
    let restore =
        format!("`kbdb history {docid}` lists its revisions, and `--restore REVISION` picks one");
    match (&change.edit, history.live().first()) {
        _ if change.expect.is_some() && history.in_conflict() => {
            Err(Error::conflict(format!("{docid} has two versions, so no one revision is current"))
                .hint("recall both, and settle them with a whole text and no expected revision"))
        }
        (Edit::Restore(prefix), _) => match history.find(prefix)? {
            deletion if deletion.content.is_deletion() => {
                Err(Error::invalid(format!("revision {} is a deletion", deletion.id)).hint(restore))
            }
            revision => Ok(revision),
        },
        (_, None) => Err(newest(history)
            .err()
            .unwrap_or_else(|| Error::not_found(format!("{docid} is deleted")).hint(restore))),
        (Edit::Keep | Edit::Append(_), _) if history.in_conflict() => Err(Error::conflict(
            format!("{docid} has two versions; only a whole text settles that"),
        )
        .hint(restore)),
        (_, Some(current)) => Ok(current),
    }
}

fn whole_sections(store: Store, revision: &Revision) -> Result<Vec<Section>> {
    store.sections(&revision.content.sections)?.into_iter().map(|read| Ok(read?)).collect()
}

/// Deletes a document's revisions, and the sections and files that only they refer to.
fn erase(store: Store, history: &History, mut writes: Writes) -> Result<()> {
    let sweep = Sweep::begin(store)?;
    let (mut needed, mut needed_files) = (FxHashSet::default(), FxHashSet::default());
    store.each_history(|other| {
        if other.docid != history.docid {
            upkeep::require_whole(&other)?;
            needed.extend(other.revisions.iter().flat_map(upkeep::kbids));
            needed_files.extend(other.revisions.iter().flat_map(upkeep::file_ids));
        }
        Ok(())
    })?;
    history.keys.iter().for_each(|key| writes.delete(Collection::Revisions, key.clone()));
    let mut own: FxHashSet<Id> = history.revisions.iter().flat_map(upkeep::kbids).collect();
    let files = history.revisions.iter().flat_map(upkeep::file_ids).map(|id| id.to_string());
    let mut files = Vec::from_iter(FxHashSet::from_iter(files));
    // Any loose section or file may be one of a damaged revision.
    if !history.problems.is_empty() {
        own.extend(upkeep::loose_content(store, upkeep::stored_kbids(store)?, &needed)?);
        files = store.all_ids(Collection::Files)?;
    }
    if !files.is_empty() {
        let mut unheld = upkeep::stored_kbids(store)?;
        unheld.retain(|kbid| !needed.contains(kbid));
        let loose = definitions::folder::loose_files(store, files, needed_files, &unheld)?;
        loose.into_iter().for_each(|id| writes.delete(Collection::Files, id));
    }
    own.difference(&needed).for_each(|kbid| writes.delete(Collection::Sections, kbid.to_string()));
    sweep.commit(writes).map(drop)
}
