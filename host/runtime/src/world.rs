//! The worlds of the WIT package, and whether a component fits one.

use std::fmt;

use wasmtime::component::Component;

use crate::Fault;

/// The version of the WIT package that this host speaks.
pub const WIT_VERSION: &str = "0.1.0";
/// The whole package, as one file.
pub const WIT: &str = include_str!(concat!(env!("OUT_DIR"), "/package.wit"));
const PACKAGE: &str = "kbdb:engine/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    Storage,
    Analyser,
    Worker,
    Extractor,
}

impl World {
    const ALL: [Self; 4] = [Self::Storage, Self::Analyser, Self::Worker, Self::Extractor];

    /// The interfaces that tell it from the others. Linking checks the rest.
    fn exports(self) -> &'static [&'static str] {
        match self {
            Self::Storage => &["records", "recovery", "identity"],
            Self::Analyser => &["analysis"],
            Self::Worker => &["indexing"],
            Self::Extractor => &["extraction"],
        }
    }

    fn lacks(self, component: &Component) -> Option<String> {
        let mut names = self.exports().iter().map(|name| interface(name));
        names.find(|name| component.get_export_index(None, name.as_str()).is_none())
    }

    pub(crate) fn of(component: &Component) -> Option<Self> {
        Self::ALL.into_iter().find(|world| world.lacks(component).is_none())
    }

    pub(crate) fn require(self, name: &str, component: &Component) -> Result<(), Fault> {
        let Some(lacking) = self.lacks(component) else { return Ok(()) };
        let cause = match Self::of(component) {
            Some(other) => format!("it implements the `{other}` world, and not `{self}`"),
            None => format!("it does not export {lacking} of the `{self}` world"),
        };
        Err(Fault::Unfit { component: name.into(), cause })
    }
}

/// Refuses a component that was built against a WIT package that does not fit this host's.
pub(crate) fn check_version(name: &str, component: &Component) -> Result<(), Fault> {
    let (engine, shape) = (component.engine(), component.component_type());
    let imports = shape.imports(engine).map(|(interface, _)| interface);
    let interfaces = imports.chain(shape.exports(engine).map(|(interface, _)| interface));
    for interface in interfaces.filter(|interface| interface.starts_with(PACKAGE)) {
        let version = interface.split_once('@').map_or("no version", |(_, version)| version);
        if series(version) != series(WIT_VERSION) {
            return Err(Fault::Version { component: name.into(), found: version.into() });
        }
    }
    Ok(())
}

/// The full name of an interface of the package.
pub(crate) fn interface(name: &str) -> String {
    format!("{PACKAGE}{name}@{WIT_VERSION}")
}

/// Before 1.0, versions fit if only their last number differs.
fn series(version: &str) -> Option<&str> {
    let (series, patch) = version.rsplit_once('.')?;
    patch.parse::<u32>().is_ok().then_some(series)
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Storage => "storage",
            Self::Analyser => "analyser",
            Self::Worker => "worker",
            Self::Extractor => "extractor",
        })
    }
}
