//! The files of a document: its original, and its attachments. No two have the same name.

use super::draft::Draft;
use crate::api::jobs::Upload;
use crate::definitions::folder::manifest::is_safe_name;
use crate::error::Result;
use crate::id::Id;
use crate::limits::{self, at_most};
use crate::model::StoredFile;
use crate::types::Error;

impl Draft {
    pub fn keep_original(&mut self, upload: Option<Upload>) -> Result<()> {
        let Some(upload) = upload else { return Ok(()) };
        let file = self.take(upload)?;
        let about = &mut self.content.about;
        about.attachments.retain(|other| other.name != file.name);
        about.original = Some(file);
        Ok(())
    }

    pub fn attach(&mut self, upload: Upload) -> Result<()> {
        let file = self.take(upload)?;
        let about = &mut self.content.about;
        if about.original.as_ref().is_some_and(|original| original.name == file.name) {
            return Err(Error::invalid(format!("{} is the name of the original", file.name))
                .hint("rename the attachment, or learn the file to replace the original"));
        }
        about.attachments.retain(|other| other.name != file.name);
        about.attachments.push(file);
        about.attachments.sort_by(|a, b| a.name.cmp(&b.name));
        at_most(limits::ATTACHMENTS, "the document", about.attachments.len(), "attachments")
    }

    pub fn detach(&mut self, name: &str) -> Result<()> {
        let about = &mut self.content.about;
        if about.files().all(|file| file.name != name) {
            return Err(Error::not_found(format!("the document has no file {name:?}")));
        }
        about.original.take_if(|file| file.name == name);
        about.attachments.retain(|file| file.name != name);
        Ok(())
    }

    fn take(&mut self, Upload { name, bytes }: Upload) -> Result<StoredFile> {
        // Some systems allow these in a name, and the file must be one that all can save.
        let name = name.replace(|c: char| c == '\\' || c.is_control(), "_");
        if !is_safe_name(&name) {
            return Err(Error::invalid(format!("{name:?} cannot be the name of a file")));
        }
        at_most(limits::FILE_BYTES, &name, bytes.len(), "bytes")?;
        let file = StoredFile { name, id: Id::of(&bytes), size: bytes.len() as u32 };
        self.new_files.push(bytes);
        Ok(file)
    }
}
