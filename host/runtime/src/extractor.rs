//! Extractors. Each file gets an instance of its own, so none can affect or see another.

use std::sync::atomic::{AtomicU32, Ordering};

use wasmtime::component::{ComponentNamedList, ComponentType, Lift, Lower};

use crate::loader::Program;
use crate::part::{Embedded, embedded};
use crate::wit::types::Error;
use crate::{Fault, Loader, Part, World, forward, sandbox};

/// An extractor that is embedded in kbdb.
pub struct BuiltInExtractor {
    pub name: &'static str,
    /// What it answers when it is asked, known here without compiling it.
    pub extensions: &'static [&'static str],
    pub wasm: Embedded,
}

macro_rules! built_in {
    ($name:literal, $extensions:expr) => {
        BuiltInExtractor { name: $name, extensions: &$extensions, wasm: embedded!($name) }
    };
}

/// A program that never reads this links none of them.
pub static BUILT_IN_EXTRACTORS: [BuiltInExtractor; 3] = [
    built_in!("docx-extractor", ["docx"]),
    built_in!("html-extractor", ["htm", "html", "xhtml"]),
    built_in!("pdf-extractor", ["pdf"]),
];

/// A compiled extractor, which many threads can use at once.
pub struct Extractor {
    program: Program<()>,
    instances: AtomicU32,
}

#[derive(ComponentType, Lower)]
#[component(record)]
struct File<'a> {
    name: &'a str,
    bytes: &'a [u8],
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub struct Extracted {
    pub markdown: String,
    /// The line on which each page starts.
    #[component(name = "page-starts")]
    pub page_starts: Vec<u32>,
}

impl Extractor {
    pub fn load(loader: &Loader, part: &Part) -> Result<Self, Fault> {
        let program = loader.load(part, World::Extractor, |_| Ok(()))?;
        Ok(Self { program, instances: AtomicU32::new(0) })
    }

    pub fn extensions(&self) -> Result<Vec<String>, Fault> {
        self.call("extensions", (), |(all,)| Ok(all))
    }

    pub fn extract(&self, name: &str, bytes: &[u8]) -> Result<Result<Extracted, Error>, Fault> {
        self.call("extract", (&[File { name, bytes }][..],), |(answers,): (Vec<_>,)| {
            answers.into_iter().next().ok_or_else(|| wasmtime::format_err!("it gave no answer"))
        })
    }

    /// Each file is a name and its bytes. The answers are as the component gave them, however many.
    pub fn extract_all(
        &self,
        files: &[(&str, &[u8])],
    ) -> Result<Vec<Result<Extracted, Error>>, Fault> {
        let files = Vec::from_iter(files.iter().map(|&(name, bytes)| File { name, bytes }));
        self.call("extract", (&files[..],), |(answers,)| Ok(answers))
    }

    fn call<Params, Results, T>(
        &self,
        function: &str,
        params: Params,
        take: impl FnOnce(Results) -> wasmtime::Result<T>,
    ) -> Result<T, Fault>
    where
        Params: ComponentNamedList + Lower,
        Results: ComponentNamedList + Lift,
    {
        let number = self.instances.fetch_add(1, Ordering::Relaxed);
        let (mut store, instance) = self.program.start(number, &[], ())?;
        let function = forward::export(&mut store, &instance, ("extraction", function));
        let function = function.map_err(Fault::unfit(&self.program.part.name))?;
        sandbox::call(&mut store, |store| take(function.call(store, params)?))
    }
}
