//! Finds what an id names, and reads its content from the source of truth.

use crate::definitions;
use crate::documents::identity;
use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{DocumentRef, Index, SectionRef, keys};
use crate::model::{Document, Origin, Section};
use crate::records::{Read, Store};
use crate::split::Format;
use crate::storage::Collection;
use crate::types::{Error, Layer};

pub struct Subject<'a> {
    pub document: Document,
    /// Empty unless a whole document was asked for.
    pub frontmatter: String,
    /// Only that of a whole document is known.
    pub format: Format,
    pub sections: Vec<Read<Section>>,
    pub whole_document: bool,
    /// Where it stands in the index: every place of a section, or the sections of a document.
    pub places: Vec<SectionRef<'a>>,
}

/// An id names several subjects if a document is in conflict, or if rows share a source.
pub fn find<'a>(index: &'a Index, id: &str) -> Result<Vec<Subject<'a>>> {
    let places = index.sections_with(&keys::kbid(id))?;
    if let Some(&first) = places.first() {
        let document = first.document.read()?;
        let sections = vec![verified(&document, first.read()?)?];
        return Ok(vec![Subject {
            document,
            frontmatter: String::new(),
            format: Format::default(),
            sections,
            whole_document: false,
            places,
        }]);
    }
    let found = named(index, id, |_| true)?;
    if !found.is_empty() {
        return found.into_iter().map(whole).collect();
    }
    for store in index.layer_numbers().map(Store) {
        if let Some(subject) = from_history(store, id)? {
            return Ok(vec![subject]);
        }
    }
    Err(Error::not_found(format!("nothing has the id or source {id:?}"))
        .hint("use a kbid, a docid or a source from `kbdb search` or `kbdb index`"))
}

/// One version of a document: the current one, or the revision that starts with `revision`.
pub fn version<'a>(
    index: &'a Index,
    target: &str,
    revision: Option<&str>,
    layer: Option<Layer>,
) -> Result<Subject<'a>> {
    let is_open = |number: Layer| layer.is_none_or(|layer| layer == number);
    let found = named(index, target, |it| is_open(it.row.layer) && !it.row.class.is_definition())?;
    let learned = found.iter().find(|it| it.row.class == Class::LEARNED).map(|it| it.row.id);
    if let (Some(&first), None) = (found.first(), revision) {
        return whole(first);
    }
    let mut refusal = None;
    for store in index.layer_numbers().filter(|&number| is_open(number)).map(Store) {
        let read = match revision {
            Some(revision) => stored_revision(store, learned.unwrap_or(id_of(target)), revision),
            None => from_history(store, target),
        };
        match read {
            Ok(Some(subject)) => return Ok(subject),
            // A document that was promoted has a history in both layers.
            other => refusal = other.err().or(refusal),
        }
    }
    Err(refusal.unwrap_or_else(|| identity::unknown(target)))
}

/// The index's copy of a section if the file is followed, and else the record's.
pub fn verified(document: &Document, section: Section) -> Result<Read<Section>> {
    let (store, kbid) = (Store(document.layer), section.place.kbid);
    Ok(match document.origin {
        Origin::Followed { .. } => Ok(section),
        Origin::Skill(_) if document.is_followed() || kbid != document.id => Ok(section),
        Origin::Learned { .. } => store.sections(&[section.place])?.remove(0),
        Origin::Skill(_) | Origin::Agent(_) => store.section_file(kbid)?.and_then(|file| {
            let file =
                file.ok_or_else(|| store.problem(Collection::Sections, kbid.as_str(), "missing"))?;
            definitions::verify(store, kbid, &file).map(|()| section)
        }),
    })
}

/// The `wanted` documents that have this id, or else this source.
fn named<'a>(
    index: &'a Index,
    name: &str,
    wanted: impl Fn(&DocumentRef) -> bool,
) -> Result<Vec<DocumentRef<'a>>> {
    let mut found = Id::parse(name).map_or(Ok(Vec::new()), |_| index.documents_by_id(name))?;
    found.retain(&wanted);
    if !found.is_empty() {
        return Ok(found);
    }
    best_spelt(
        index.documents_with(&keys::source(name))?.into_iter().filter(wanted).collect(),
        name,
    )
}

/// The exact spelling wins over other normal forms, and a followed file over its learned copy.
fn best_spelt<'a>(found: Vec<DocumentRef<'a>>, source: &str) -> Result<Vec<DocumentRef<'a>>> {
    let ranks = DocumentRef::read_all(&found)?.into_iter().zip(found).map(|(document, found)| {
        (
            (document.about.source.as_deref() == Some(source), found.row.class == Class::FOLLOWED),
            found,
        )
    });
    let ranks: Vec<_> = ranks.collect();
    let best = ranks.iter().map(|(rank, _)| *rank).max();
    Ok(ranks.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, found)| found).collect())
}

fn whole(found: DocumentRef<'_>) -> Result<Subject<'_>> {
    let document = found.read()?;
    let places = found.sections().collect();
    let Some(revision) = document.revision() else {
        let sections = found.read_sections()?.into_iter().map(Ok).collect();
        let (frontmatter, format) = match &document.origin {
            Origin::Followed { frontmatter, format } => (frontmatter.clone(), *format),
            _ => Default::default(),
        };
        return Ok(Subject {
            document,
            frontmatter,
            format,
            sections,
            whole_document: true,
            places,
        });
    };
    let subject = stored_revision(Store(document.layer), document.id, revision.as_str())?;
    let gone = || Error::not_found(format!("{} was removed just now", document.id));
    Ok(Subject { places, ..subject.ok_or_else(gone)? })
}

/// What is not searchable: `ID@REVISION`, or a document that is deleted or wholly damaged.
fn from_history<'a>(store: Store, id: &str) -> Result<Option<Subject<'a>>> {
    if let Some((name, revision)) = id.rsplit_once('@')
        && let Some(subject) = stored_revision(store, id_of(name), revision)?
    {
        return Ok(Some(subject));
    }
    let id = id_of(id);
    if let Some(file) = store.section_file(id)?? {
        store.verify(id, &file)?;
        return Err(Error::not_found(format!("the section {id} was superseded or unlearned"))
            .hint("search again for what is current; `kbdb history DOCID` leads to old versions"));
    }
    let history = store.history(id)?;
    match history.revisions.first() {
        Some(last) if history.live().is_empty() => {
            Err(Error::not_found(format!("{:?} is deleted", last.content.about.title)).hint(
                format!("`kbdb history {id}` lists its revisions; recall one as {id}@REVISION"),
            ))
        }
        Some(last) => stored_revision(store, id, last.id.as_str()),
        None => history.problems.into_iter().next().map_or(Ok(None), |problem| Err(problem.into())),
    }
}

fn id_of(name: &str) -> Id {
    Id::parse(name).unwrap_or_else(|| identity::of_learned_file(name))
}

fn stored_revision<'a>(store: Store, docid: Id, prefix: &str) -> Result<Option<Subject<'a>>> {
    let history = store.history(docid)?;
    if history.keys.is_empty() {
        return Ok(None);
    }
    let revision = history
        .find(prefix)
        .map_err(|error| history.problems.first().cloned().map_or(error, Error::from))?;
    if revision.content.is_deletion() {
        return Err(Error::not_found(format!("revision {} is a deletion", revision.id))
            .hint(format!("`kbdb history {docid}` lists the revisions before it")));
    }
    Ok(Some(Subject {
        document: history.document(store.0, revision),
        frontmatter: revision.content.frontmatter.clone(),
        format: revision.content.format,
        sections: store.sections(&revision.content.sections)?,
        whole_document: true,
        places: Vec::new(),
    }))
}
