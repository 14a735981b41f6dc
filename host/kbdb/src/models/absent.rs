//! Takes the place of `loaded.rs` without the feature `inference`.

use kbdb_runtime::wit::meaning::Passage;

use super::{Installed, Models};
use crate::{Error, Result};

/// No model can be loaded in this build.
pub enum Loaded {}

/// Nor can a cross-encoder.
pub enum Reranker {}

impl Models {
    /// Always fails.
    pub fn load(&self, _: &Installed) -> Result<Loaded> {
        Err(absence())
    }

    /// Always fails.
    pub fn load_reranker(&self, _: &Installed) -> Result<Reranker> {
        Err(absence())
    }
}

fn absence() -> Error {
    Error::invalid("this program was built without kbdb's feature `inference`")
}

impl Reranker {
    /// Cannot be called.
    pub fn scores(&self, _: &str, _: &[String]) -> Result<Vec<f32>> {
        match *self {}
    }
}

impl Loaded {
    /// Cannot be called.
    pub fn query(&self, _: &str) -> Result<Vec<f32>> {
        match *self {}
    }

    pub(crate) fn in_background(&self, _: &[Passage]) -> Result<Vec<Vec<Vec<f32>>>> {
        match *self {}
    }

    pub(crate) fn threads(&self) -> usize {
        match *self {}
    }
}
