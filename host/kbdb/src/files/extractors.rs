//! The one registry of extractors, by the extension of a file's name.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kbdb_runtime::{self as runtime, BuiltInExtractor, Extracted, Fault, Limits, Loader, Part};
use xxhash_rust::xxh3::Xxh3;

use super::{Text, extension};
use crate::components::Offer;
use crate::plugins::Installed;
use crate::{Environment, Error, Result};

/// For one file. A manual of several thousand pages stays well within both.
const LIMITS: Limits = Limits { memory_bytes: 1 << 30, time: Duration::from_secs(120) };

pub(crate) struct Extractors(BTreeMap<String, Arc<Extractor>>);

pub(crate) struct Extractor {
    source: Source,
    loader: Loader,
    compiled: OnceLock<Result<runtime::Extractor>>,
    signature: OnceLock<u64>,
}

enum Source {
    Part(Part),
    /// A plugin's, which may be large and is not read until it is needed.
    Offer(Box<Offer>, Box<Environment>),
}

/// Those that this build has.
pub(crate) fn built_in() -> &'static [BuiltInExtractor] {
    #[cfg(feature = "extractors")]
    return &runtime::BUILT_IN_EXTRACTORS;
    #[cfg(not(feature = "extractors"))]
    &[]
}

pub(crate) fn built_in_part(extractor: &BuiltInExtractor) -> Part {
    Part { limits: LIMITS, ..Part::new(extractor.name, extractor.wasm) }
}

impl Extractors {
    /// The first that reads an extension gets it: of those chosen in code, then of plugins', then of
    /// the built-in ones. The last two kinds are not compiled until they have a file to read.
    pub fn new(loader: &Loader, environment: &Environment) -> Result<Self> {
        let mut all = BTreeMap::new();
        let mut add = |extractor: &Arc<Extractor>, extension: &str| {
            all.entry(extension.to_owned()).or_insert_with(|| extractor.clone());
        };
        for part in &environment.components.extractors {
            let extractor = Extractor::new(loader, Source::Part(part.clone()));
            extractor.compiled()?.extensions()?.iter().for_each(|it| add(&extractor, it));
        }
        for offer in Installed::read(environment)?.extractors() {
            let source = Source::Offer(offer.clone().into(), environment.clone().into());
            let extractor = Extractor::new(loader, source);
            offer.extensions.iter().for_each(|it| add(&extractor, it));
        }
        for own in built_in() {
            let extractor = Extractor::new(loader, Source::Part(built_in_part(own)));
            own.extensions.iter().for_each(|it| add(&extractor, it));
        }
        Ok(Self(all))
    }

    pub fn extensions(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn of(&self, path: &Path) -> Option<&Extractor> {
        self.0.get(&extension(path)).map(Arc::as_ref)
    }
}

impl Extractor {
    fn new(loader: &Loader, source: Source) -> Arc<Self> {
        let (compiled, signature) = Default::default();
        Arc::new(Self { source, loader: loader.clone(), compiled, signature })
    }

    /// Changes whenever it could read a file differently.
    pub fn signature(&self) -> u64 {
        *self.signature.get_or_init(|| {
            let mut hash = Xxh3::new();
            match &self.source {
                Source::Part(part) => (part.identity(), part.limits).hash(&mut hash),
                Source::Offer(offer, _) => offer.identity().hash(&mut hash),
            }
            hash.digest()
        })
    }

    /// The inner error is the file's fault, and the outer one is not.
    pub fn extract(&self, path: &Path, bytes: &[u8]) -> Result<Result<Text>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match self.compiled()?.extract(&name, bytes) {
            Ok(Ok(Extracted { markdown, page_starts })) => {
                Ok(Ok(Text::extracted(markdown, page_starts)))
            }
            Ok(Err(refusal)) => Ok(Err(refusal.into())),
            Err(fault @ (Fault::Trap { .. } | Fault::Timeout { .. })) => Ok(Err(fault.into())),
            Err(fault) => Err(fault.into()),
        }
    }

    fn compiled(&self) -> Result<&runtime::Extractor> {
        let load = || {
            let part = match &self.source {
                Source::Part(part) => part.clone(),
                Source::Offer(offer, environment) => offer.part(environment)?,
            };
            Ok(runtime::Extractor::load(&self.loader, &part)?)
        };
        self.compiled.get_or_init(load).as_ref().map_err(Error::clone)
    }
}
