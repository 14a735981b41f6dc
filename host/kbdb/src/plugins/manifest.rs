//! `plugin.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::components::{Folder, Kind, Offer, Setting, Terms};
use crate::error::Doing;
use crate::{Error, Result, files};

const FILE: &str = "plugin.toml";
const MANIFEST_BYTES: u64 = 1 << 20;
const NAME_CHARACTERS: usize = 64;
const MAX_COMPONENTS: usize = 64;

#[derive(Deserialize)]
pub(crate) struct Manifest {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    #[serde(default, rename = "component", alias = "components")]
    components: Vec<Declared>,
    /// Such as `license`. They are for people.
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
    /// Canonical.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// A key that is misspelled here would leave a component without what it needs, so it is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Declared {
    file: PathBuf,
    role: Kind,
    #[serde(default)]
    folders: Vec<Folder>,
    #[serde(default)]
    http: Vec<String>,
    #[serde(default)]
    sockets: Vec<String>,
    #[serde(default)]
    variables: Vec<String>,
    memory_mib: Option<u32>,
    seconds: Option<u32>,
    #[serde(default)]
    settings: BTreeMap<String, Setting>,
}

impl Manifest {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let (path, folder) = (folder.join(FILE), folder.canonicalize().doing("open", folder)?);
        let parse = |text: String| {
            toml_edit::de::from_str::<Self>(&text).map_err(|it| Error::invalid(it.to_string()))
        };
        let manifest = files::read_regular(&path, MANIFEST_BYTES).and_then(parse);
        let manifest = manifest.and_then(|manifest| manifest.check().map(|()| manifest));
        let hint = "a plugin is a folder whose plugin.toml gives its `name` and `version`";
        Ok(Self { folder, ..manifest.map_err(|error| error.at(&path).hint(hint))? })
    }

    /// What it asks for on behalf of one of its files, whose path is canonical.
    pub fn terms_of(&self, file: &Path, role: Kind) -> Option<Terms> {
        let is_it = |it: &&Declared| it.role == role && self.path_of(it).is_ok_and(|it| it == file);
        self.components.iter().find(is_it).map(Declared::terms)
    }

    pub fn offers(&self) -> Result<Vec<Offer>> {
        let offer = |declared: &Declared| {
            let bare = Offer::bare(&self.path_of(declared)?, declared.role)?;
            Ok(Offer { name: self.name_of(declared), terms: declared.terms(), ..bare })
        };
        self.components.iter().map(offer).collect()
    }

    fn check(&self) -> Result<()> {
        let is_allowed =
            |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || b"-_".contains(&it);
        let Self { name, version, components, .. } = self;
        if !name.starts_with(char::is_alphanumeric)
            || name.len() > NAME_CHARACTERS
            || !name.bytes().all(is_allowed)
        {
            let rule = format!(
                "up to {NAME_CHARACTERS} of a-z, 0-9, - and _, with a letter or digit first"
            );
            return Err(Error::invalid(format!("the name {name:?} is not {rule}")));
        }
        if version.is_empty()
            || version.len() > NAME_CHARACTERS
            || !version.bytes().all(|it| it.is_ascii_graphic())
        {
            return Err(Error::invalid(format!("{version:?} is not a version, such as \"1.0.0\"")));
        }
        if let Some((key, _)) = self.others.iter().find(|(_, value)| value[0]["file"].is_string()) {
            return Err(Error::invalid(format!("[[{key}]] is unknown; write [[component]]")));
        }
        if components.len() > MAX_COMPONENTS {
            return Err(Error::invalid(format!("it has more than {MAX_COMPONENTS} components")));
        }
        for (place, later) in components.iter().enumerate() {
            // A role names its component, and an extractor goes by its own name.
            let clashes = |it: &Declared| {
                it.role == later.role
                    && (it.role != Kind::Extractor || self.name_of(it) == self.name_of(later))
            };
            if components[..place].iter().any(clashes) {
                return Err(Error::invalid(format!("{:?} is a second {}", later.file, later.role)));
            }
        }
        Ok(())
    }

    fn name_of(&self, declared: &Declared) -> String {
        let stem = declared.file.file_stem().unwrap_or_default().to_string_lossy();
        // Cargo names a library's file with underscores.
        match stem.replace('_', "-") == self.name.replace('_', "-") {
            true => self.name.clone(),
            false => format!("{}/{stem}", self.name),
        }
    }

    fn path_of(&self, Declared { file, .. }: &Declared) -> Result<PathBuf> {
        let path = self.folder.join(file);
        let real =
            path.canonicalize().doing("open", &path).map_err(|it| it.hint("build it first"))?;
        match real.starts_with(&self.folder) {
            true => Ok(real),
            false => Err(Error::invalid(format!("{file:?} leads out of the plugin's folder"))),
        }
    }
}

impl Declared {
    fn terms(&self) -> Terms {
        Terms {
            folders: self.folders.clone(),
            http: self.http.clone(),
            sockets: self.sockets.clone(),
            variables: self.variables.clone(),
            memory_mib: self.memory_mib,
            seconds: self.seconds,
            settings: self.settings.clone(),
        }
    }
}
