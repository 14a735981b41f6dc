//! The analyser's instance.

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
    }
}

impl Analyser {
    /// Starts one alone, without a worker.
    pub fn start(loader: &Loader, part: &Part) -> Result<Self, Fault> {
        Self::new(&Self::load(loader, part)?, 0)
    }

    pub(crate) fn load(loader: &Loader, part: &Part) -> Result<Program<()>, Fault> {
        loader.load(part, World::Analyser, |_| Ok(()))
    }

    pub(crate) fn new(program: &Program<()>, number: u32) -> Result<Self, Fault> {
        let (store, instance) = program.start(number, &[], ())?;
        Self::link(store, instance)
    }
}
