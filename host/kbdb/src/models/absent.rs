//! Takes the place of `loaded.rs` without the feature `inference`.

use kbdb_runtime::wit::meaning::Passage;

use super::{Installed, Models};
use crate::{Error, Result};

/// No model can be loaded in this build.
pub enum Loaded {}

impl Models {
    /// Always fails.
    pub fn load(&self, _: &Installed) -> Result<Loaded> {
        Err(Error::invalid("this program was built without kbdb's feature `inference`"))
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
