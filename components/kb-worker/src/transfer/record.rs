//! A record of any collection that matches its key.

use super::key;
use crate::definitions::folder::manifest::Listed;
use crate::id::Id;
use crate::records::section_file::{self, Label, SectionFile};
use crate::records::{Read, Revision, Store};
use crate::storage::{Collection, Key};
use crate::{definitions, upkeep};

pub enum Record {
    /// With the files that it lists, if it is a skill.
    Section(SectionFile, Vec<Listed>),
    Revision(Box<Revision>),
    File,
}

impl Record {
    pub fn verify(store: Store, Key { collection, id }: &Key, bytes: &[u8]) -> Read<Self> {
        let problem = |reason: String| store.problem(*collection, id, reason);
        let own_id = match collection {
            Collection::Revisions => id.split_once('-').and_then(|(docid, _)| Id::parse(docid)),
            _ => Id::parse(id),
        };
        let own_id = own_id.ok_or_else(|| problem("it is not named by an id".into()))?;
        match collection {
            Collection::Revisions => Revision::parse(id, bytes.to_vec())
                .map(|it| Self::Revision(it.into()))
                .map_err(problem),
            Collection::Sections => {
                let file = section_file::parse(id, bytes.to_vec()).map_err(problem)?;
                definitions::verify(store, own_id, &file)?;
                let files = definitions::listed_files(store, own_id, &file);
                Ok(Self::Section(file, files))
            }
            Collection::Files if Id::of(bytes) == own_id => Ok(Self::File),
            Collection::Files => Err(problem("the content does not match its name".into())),
        }
    }

    /// Present for a skill or an agent.
    pub fn label(&self) -> Option<&Label> {
        match self {
            Self::Section(file, _) => file.label.as_ref(),
            _ => None,
        }
    }

    /// The records without which this one is not whole.
    pub fn needs(&self) -> Vec<Key> {
        match self {
            Self::Revision(revision) => {
                let sections = upkeep::kbids(revision).map(|kbid| key(Collection::Sections, kbid));
                let files = upkeep::file_ids(revision).map(|id| key(Collection::Files, id));
                sections.chain(files).collect()
            }
            Self::Section(_, files) => {
                files.iter().filter_map(Listed::id).map(|id| key(Collection::Files, id)).collect()
            }
            Self::File => Vec::new(),
        }
    }
}
