//! Installing a model. It is gathered and tried beside the others, and then takes its place at once.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use kbdb_inference::{FILES, Hub, Prefixes};

use super::{Installed, Loaded, Models, RECORD};
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Error, Progress, Result};

/// Each pair has nothing to do with any other, nor its query with its text.
const UNRELATED: [(&str, &str); 6] = [
    ("how to renew a passport", "Simmer the onions in butter until they are soft, then add rice."),
    ("why does the build fail", "The river floods every spring and leaves fertile soil behind."),
    ("symptoms of iron deficiency", "The function returns an error if the file cannot be opened."),
    ("who painted the ceiling", "Interest is added to the account at the end of each quarter."),
    ("rules of chess openings", "Passengers must keep their seat belts fastened during landing."),
    ("sort a list by date", "The orchestra played the slow movement with unusual warmth."),
];

/// What [`Models::install`] takes.
pub struct Install {
    /// Where the model comes from.
    pub origin: Origin,
    /// What goes before a query, if not what the model is known to want.
    pub query_prefix: Option<String>,
    /// The same for a section.
    pub passage_prefix: Option<String>,
}

/// Where a model comes from.
pub enum Origin {
    /// A folder in the layout of sentence-transformers. It is copied.
    Folder(PathBuf),
    /// A repository on Hugging Face, or on a mirror of it.
    Hub {
        /// `OWNER/NAME`.
        name: String,
        /// Usually [`DEFAULT_HUB`](super::DEFAULT_HUB).
        endpoint: String,
        /// For a private or gated model.
        token: Option<String>,
    },
}

impl Models {
    /// Adds a model in place of any of its name, and makes it the active one. One that is installed
    /// and whole is not downloaded again. Progress is in bytes.
    pub fn install(&self, install: &Install, on_progress: &dyn Fn(Progress)) -> Result<Installed> {
        let name = install.origin.name()?;
        let _alone = self.lock()?;
        let staged = self.folder.join("staged");
        // An install that was killed has left its files.
        let _ = fs::remove_dir_all(&staged);
        private_folder(&staged)?;
        let installed = self
            .gather(&install.origin, &name, &staged, on_progress)
            .and_then(|()| try_out(install, name, &staged))
            .and_then(|model| self.adopt(model, &staged));
        let _ = fs::remove_dir_all(&staged);
        installed
    }

    fn gather(&self, from: &Origin, name: &str, to: &Path, note: &dyn Fn(Progress)) -> Result<()> {
        match from {
            Origin::Folder(folder) => copy(folder, to),
            Origin::Hub { endpoint, token, .. } => {
                match self.list().iter().find(|it| it.name == name && self.load(it).is_ok()) {
                    Some(whole) => copy(&self.folder.join(&whole.id), to),
                    None => Ok(Hub::new(endpoint, token.clone()).download(
                        name,
                        to,
                        &|done, total| note(Progress { done, total }),
                    )?),
                }
            }
        }
    }

    fn adopt(&self, model: Installed, staged: &Path) -> Result<Installed> {
        let record = staged.join(RECORD);
        fs::write(&record, serde_json::json!(model).to_string()).doing("write", &record)?;
        let folder = self.folder.join(&model.id);
        let _ = fs::remove_dir_all(&folder);
        fs::rename(staged, &folder).doing("create", &folder)?;
        let link = folder.join(super::ACTIVE);
        symlink(&model.id, &link).doing("create", &link)?;
        fs::rename(&link, &self.link).doing("replace", &self.link)?;
        for older in self.list().iter().filter(|it| it.name == model.name && !it.active) {
            self.delete(older)?;
        }
        Ok(model)
    }
}

impl Origin {
    fn name(&self) -> Result<String> {
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match self {
            Self::Folder(folder) => {
                let folder = folder.canonicalize().doing("open", folder)?;
                Ok(folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
            }
            Self::Hub { name, .. } => match name.split_once('/') {
                Some((owner, model)) if is_word(owner) && is_word(model) => Ok(name.clone()),
                _ => Err(Error::invalid(format!("{name:?} is neither a folder nor OWNER/NAME"))),
            },
        }
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in FILES.iter().filter(|file| from.join(file).is_file()) {
        let (source, target) = (from.join(file), to.join(file));
        private_folder(target.parent().unwrap_or(to))?;
        fs::copy(&source, target).doing("copy", &source)?;
    }
    Ok(())
}

/// Runs the model, to see that it works and how it scores unrelated texts.
fn try_out(install: &Install, name: String, folder: &Path) -> Result<Installed> {
    let known = Prefixes::of(folder, &name)?;
    let prefixes = Prefixes {
        query: install.query_prefix.clone().unwrap_or(known.query),
        passage: install.passage_prefix.clone().unwrap_or(known.passage),
    };
    let loaded = Loaded::read(folder, prefixes.clone())?;
    let passages = loaded.passages(&UNRELATED.map(|(_, text)| text))?.concat();
    let mut sum = 0.0;
    for (query, _) in UNRELATED {
        let query = loaded.query(query)?;
        sum +=
            passages.iter().flat_map(|it| it.iter().zip(&query)).map(|(a, b)| a * b).sum::<f32>();
    }
    let unrelated = sum / (UNRELATED.len() * passages.len()) as f32;
    if unrelated.is_nan() || unrelated > 0.99 {
        return Err(Error::invalid("cannot use the model: it does not tell texts apart"));
    }
    let sizes = FILES.iter().filter_map(|file| folder.join(file).metadata().ok());
    Ok(Installed {
        name,
        id: kbdb_inference::fingerprint(folder, &prefixes)?,
        active: true,
        bytes: sizes.map(|it| it.len()).sum(),
        dimensions: passages[0].len() as u32,
        query_prefix: prefixes.query,
        passage_prefix: prefixes.passage,
        unrelated,
    })
}
