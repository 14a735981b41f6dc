//! A model in memory.

use std::path::Path;

use kbdb_inference::{Background, Embedder, Passage, Prefixes, Vector};
use kbdb_runtime::wit::meaning as wit;

use super::{Installed, Models};
use crate::{Code, Error, Result};

/// Turns texts into vectors of length 1.
pub struct Loaded {
    embedder: Embedder,
    background: Background,
}

impl Models {
    /// Verifies a model's files, and reads them.
    pub fn load(&self, model: &Installed) -> Result<Loaded> {
        let folder = self.folder.join(&model.id);
        let prefixes =
            Prefixes { query: model.query_prefix.clone(), passage: model.passage_prefix.clone() };
        if kbdb_inference::fingerprint(&folder, &prefixes)? != model.id {
            return Err(Error::new(Code::Damaged, format!("the model {} is damaged", model.name))
                .hint("install it again with `kbdb model install`"));
        }
        Loaded::read(&folder, prefixes)
    }
}

impl Loaded {
    pub(super) fn read(folder: &Path, prefixes: Prefixes) -> Result<Self> {
        Ok(Self { embedder: Embedder::load(folder, prefixes)?, background: Background::new()? })
    }

    /// The vector of a query or a task.
    pub fn query(&self, text: &str) -> Result<Vector> {
        Ok(self.embedder.embed_query(text)?)
    }

    /// For each text, a vector for each window of the model's length.
    pub fn passages(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<Vector>>> {
        let passages = texts.iter().map(|text| Passage { heading: "", text: text.as_ref() });
        Ok(self.embedder.embed_passages(&Vec::from_iter(passages))?)
    }

    /// For each passage, the vectors of all its texts' windows.
    pub(crate) fn in_background(&self, passages: &[wit::Passage]) -> Result<Vec<Vec<Vector>>> {
        let texts = passages.iter().flat_map(|wit::Passage { heading, texts, .. }| {
            texts.iter().map(move |text| Passage { heading, text })
        });
        let texts = Vec::from_iter(texts);
        let mut vectors = self.background.run(|| self.embedder.embed_passages(&texts))?.into_iter();
        let own = |it: &wit::Passage| vectors.by_ref().take(it.texts.len()).flatten().collect();
        Ok(passages.iter().map(own).collect())
    }

    pub(crate) fn threads(&self) -> usize {
        self.background.threads()
    }
}

impl From<kbdb_inference::Error> for Error {
    fn from(error: kbdb_inference::Error) -> Self {
        use kbdb_inference::Error::{Io, Network, NotFound, Unfit};
        match error {
            Unfit(cause) => Self::invalid(format!("cannot use the model: {cause}"))
                .hint("kbdb runs sentence-transformers models with a BERT encoder in safetensors"),
            NotFound(cause) => Self::new(Code::NotFound, cause)
                .hint("check its name; a private or gated model needs HF_TOKEN"),
            Network(cause) => Self::new(Code::Unavailable, cause)
                .hint("try again, name a mirror in HF_ENDPOINT, or install from a folder"),
            Io(cause) => cause.into(),
        }
    }
}
