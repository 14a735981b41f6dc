//! The analyser's instance.

use std::collections::BTreeMap;

use crate::forward::forwarded;
use crate::loader::Program;
use crate::wit::analysis::{self, Analysed, Occurrence, Query};
use crate::{Fault, Loader, Part, World};

forwarded! {
    /// One instance of an analyser.
    pub struct Analyser(());

    impl analysis {
        fn analyse as analyse(texts: Vec<String>) -> Analysed;
        fn parse as parse(text: String) -> Query;
        fn locate as locate(texts: Vec<String>, terms: Vec<String>) -> Vec<Vec<Occurrence>>;
        fn languages as languages() -> Vec<String>;
        fn stop_words as stop_words() -> Vec<String>;
    }
}

impl Analyser {
    /// Starts one alone, without a worker.
    pub fn start(loader: &Loader, part: &Part) -> Result<Self, Fault> {
        Self::new(&Self::load(loader, part)?, 0, BTreeMap::new())
    }

    pub(crate) fn load(loader: &Loader, part: &Part) -> Result<Program<()>, Fault> {
        loader.load(part, World::Analyser, |_| Ok(()))
    }

    pub(crate) fn new(
        program: &Program<()>,
        number: u32,
        of_project: BTreeMap<String, String>,
    ) -> Result<Self, Fault> {
        let (mut store, instance) = program.start(number, &[], ())?;
        store.data_mut().project_settings = of_project;
        Self::link(store, instance)
    }
}
