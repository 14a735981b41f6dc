//! A component's file, pinned to its hash, with the terms that it is to run on.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kbdb_runtime::{Endpoint, FolderGrant, Grants, Limits, Part, Role, Wasm};
use serde::{Deserialize, Serialize};

use super::{Folder, Kind, Terms};
use crate::error::Doing;
use crate::plugins::{Installed, Manifest};
use crate::{Code, Environment, Error, Result, files};

/// Several times a component that brings a whole interpreter.
const WASM_BYTES: u64 = 256 << 20;
/// Where a storage finds the folders that come with its role.
const RESERVED: [&str; 3] = ["/records", "/journal", "/cache"];

/// What [`SwapComponent`](crate::operations::SwapComponent) takes, and what kbdb keeps of a choice.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    /// What failures call it.
    pub name: String,
    /// What it is for.
    pub role: Kind,
    /// An absolute path.
    pub file: PathBuf,
    /// A file with another hash is refused.
    pub sha256: String,
    /// The installed plugin that it comes from.
    pub plugin: Option<String>,
    /// Those of the files that an installed extractor reads.
    #[serde(default)]
    pub extensions: Vec<String>,
    /// What it is granted.
    pub terms: Terms,
    /// The user's values for its settings.
    pub values: BTreeMap<String, String>,
    /// The values of the variables in its terms, as they were when it was granted them.
    pub variables: BTreeMap<String, String>,
}

impl Offer {
    /// The component for a role in a file, a plugin's folder or the installed plugin of that name.
    /// A file has the terms that a manifest beside it gives it, and else none.
    pub fn find(given: &Path, role: Kind, environment: &Environment) -> Result<Self> {
        let installed = Installed::read(environment)?;
        let plugin = given.to_str().and_then(|name| installed.get(name).ok());
        let offers = match plugin {
            Some(plugin) => plugin.components.clone(),
            None if given.is_dir() => Manifest::read(given)?.offers()?,
            None => return Self::of_file(given, role),
        };
        offers.into_iter().find(|offer| offer.role == role).ok_or_else(|| {
            Error::invalid(format!("the plugin has no component for {role}")).at(given)
        })
    }

    /// The same for a file alone, in the role whose world it implements.
    pub fn of_any_role(file: &Path, environment: &Environment) -> Result<Self> {
        let bare = Self::bare(file, Kind::Extractor)?.part(environment)?;
        let world = environment.loader()?.world_of(&bare)?;
        Self::of_file(file, Kind::all().find(|it| it.world() == world).unwrap_or(Kind::Extractor))
    }

    fn of_file(file: &Path, role: Kind) -> Result<Self> {
        let bare = Self::bare(file, role)?;
        let folder = bare.file.parent().filter(|folder| Manifest::is_in(folder));
        let manifest = folder.map(Manifest::read).transpose()?;
        let terms = manifest.and_then(|manifest| manifest.terms_of(&bare.file, role));
        Ok(Self { terms: terms.unwrap_or_default(), ..bare })
    }

    /// It is granted nothing.
    pub(crate) fn bare(file: &Path, role: Kind) -> Result<Self> {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let file = file.canonicalize().doing("open", file)?;
        let (sha256, (plugin, terms, values, variables)) =
            (read(&file)?.sha256(), Default::default());
        Ok(Self {
            name,
            role,
            file,
            sha256,
            plugin,
            extensions: Vec::new(),
            terms,
            values,
            variables,
        })
    }

    /// Whether it may be given a setting of this name.
    pub fn takes(&self, setting: &str) -> bool {
        self.terms.settings.is_empty() || self.terms.settings.contains_key(setting)
    }

    /// Gives a setting a value, or takes it away.
    pub fn set(&mut self, setting: &str, value: Option<String>) -> Result<()> {
        if !self.takes(setting) {
            let known = Vec::from_iter(self.terms.settings.keys().cloned()).join(", ");
            let message = format!("{} has no setting {setting:?}", self.name);
            return Err(Error::invalid(message).hint(format!("it has {known}")));
        }
        match value {
            Some(value) => self.values.insert(setting.into(), value),
            None => self.values.remove(setting),
        };
        Ok(())
    }

    /// Keeps the values that the user gave to an earlier version.
    pub fn inherit(&mut self, earlier: &Self) {
        let kept = earlier.values.iter().filter(|(setting, _)| self.takes(setting));
        self.values = kept.map(|(setting, value)| (setting.clone(), value.clone())).collect();
    }

    /// Notes the value of each variable in its terms. One without a value keeps the last.
    pub fn capture(&mut self, value_of: impl Fn(&str) -> Option<String>) {
        let present =
            self.terms.variables.iter().filter_map(|it| Some((it.clone(), value_of(it)?)));
        self.variables.extend(present);
    }

    /// The required settings that have no value.
    pub fn missing(&self) -> Vec<String> {
        let (settings, given) = (self.terms.settings.iter(), self.settings());
        let missing = settings.filter(|(name, it)| it.required && !given.contains_key(*name));
        missing.map(|(name, _)| name.clone()).collect()
    }

    /// Reads the file, and checks it against the pin.
    pub fn part(&self, environment: &Environment) -> Result<Part> {
        let (grants, limits) = (self.grants(environment)?, self.limits(environment));
        Ok(Part {
            grants,
            limits,
            settings: self.settings(),
            ..Part::new(&self.name, self.wasm()?)
        })
    }

    /// Fails unless its terms are complete, and safe to grant.
    pub fn grants(&self, environment: &Environment) -> Result<Grants> {
        if let Some(setting) = self.missing().first() {
            let hint = format!("add --set {setting}=VALUE, or --set-from {setting}=FILE");
            return Err(self.refusal(format!("the setting {setting} needs a value")).hint(hint));
        }
        if [self.terms.memory_mib, self.terms.seconds].contains(&Some(0)) {
            return Err(self.refusal("a limit cannot be 0".into()));
        }
        let Terms { folders, http, sockets, .. } = self.filled_terms();
        let is_below = |it: &Folder, top: &Folder| {
            Path::new(&it.path).ancestors().skip(1).any(|it| it == Path::new(&top.path))
        };
        let can_be_replaced =
            |it: &&Folder| folders.iter().any(|top| top.writable && is_below(it, top));
        if let Some(Folder { path, .. }) = folders.iter().find(can_be_replaced) {
            return Err(self.refusal(format!("{path} lies within a folder that it may write")));
        }
        let endpoints = |texts: &[String], parse: fn(&str) -> Result<Endpoint, String>| {
            texts.iter().map(|text| parse(text)).collect::<Result<Vec<_>, _>>()
        };
        let grants = || {
            Ok(Grants {
                folders: folders
                    .iter()
                    .map(|it| grant(it, environment))
                    .collect::<Result<_, _>>()?,
                http: endpoints(&http, Endpoint::of_origin)?,
                sockets: endpoints(&sockets, str::parse)?,
                variables: self.variables.clone(),
            })
        };
        grants().map_err(|cause| self.refusal(cause))
    }

    /// Everything that its answers can depend on, known without reading its file.
    pub(crate) fn identity(&self) -> impl Hash {
        (&self.sha256, &self.terms, &self.values, &self.variables)
    }

    /// Writes a copy of the file that only this user can read, and refers to that.
    pub(crate) fn copied_to(&self, folder: &Path) -> Result<Self> {
        let file = folder.join(&self.sha256).with_extension("wasm");
        files::write_privately(&file, &self.wasm()?)?;
        Ok(Self { file, ..self.clone() })
    }

    pub(crate) fn wasm(&self) -> Result<Wasm> {
        let (wasm, name) = (read(&self.file), &self.name);
        let cause = match wasm {
            Ok(wasm) if wasm.sha256() == self.sha256 => return Ok(wasm),
            Ok(_) => format!("{} does not have the pinned SHA-256", self.file.display()),
            Err(error) => error.message,
        };
        let hint = match self.role {
            Kind::Role(role) => {
                format!("`kbdb component use {role}` with its file again, or reset it")
            }
            Kind::Extractor => "install its plugin again, or remove it".to_owned(),
        };
        Err(Error::new(Code::Damaged, format!("the {name} component: {cause}")).hint(hint))
    }

    pub(super) fn limits(&self, environment: &Environment) -> Limits {
        let usual = match self.role {
            Kind::Role(Role::Worker) => environment.limits(),
            // A call may carry a whole batch to a server.
            Kind::Role(Role::Storage) => {
                Limits { time: Duration::from_secs(120), ..Limits::default() }
            }
            Kind::Role(Role::Analyser) | Kind::Extractor => Limits::default(),
        };
        let memory = self.terms.memory_mib.map_or(usual.memory_bytes, |it| (it as usize) << 20);
        Limits {
            memory_bytes: memory.min(environment.limits().memory_bytes),
            time: self.terms.seconds.map_or(usual.time, |it| Duration::from_secs(it.into())),
        }
    }

    pub(super) fn settings(&self) -> BTreeMap<String, String> {
        let declared = self.terms.settings.iter();
        let defaults = declared.filter_map(|(name, it)| Some((name.clone(), it.default.clone()?)));
        defaults.chain(self.values.clone()).collect()
    }

    /// A setting that the manifest does not describe may be a password.
    pub(super) fn is_secret(&self, setting: &str) -> bool {
        self.terms.settings.get(setting).is_none_or(|it| it.secret)
    }

    /// With the values of settings in place of their names. Grants are shown, so no secret goes in.
    pub(super) fn filled_terms(&self) -> Terms {
        let (mut terms, mut settings) = (self.terms.clone(), self.settings());
        settings.retain(|name, _| !self.is_secret(name));
        let paths = terms.folders.iter_mut().map(|folder| &mut folder.path);
        for text in paths.chain(&mut terms.http).chain(&mut terms.sockets) {
            for (name, value) in &settings {
                *text = text.replace(&format!("{{{name}}}"), value);
            }
        }
        terms
    }

    fn refusal(&self, cause: String) -> Error {
        Error::invalid(format!("the {} component: {cause}", self.name))
    }
}

/// Leaves out the values, which may be credentials.
impl fmt::Debug for Offer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Offer").field("file", &self.file).finish_non_exhaustive()
    }
}

fn read(file: &Path) -> Result<Wasm> {
    files::read_bytes(file, WASM_BYTES).map(Wasm::from).map_err(|error| error.at(file))
}

fn grant(
    Folder { path, at, writable }: &Folder,
    environment: &Environment,
) -> Result<FolderGrant, String> {
    if !Path::new(path).is_absolute() || !Path::new(at).is_absolute() {
        return Err(format!("the folder {path:?}, at {at:?}, needs two absolute paths"));
    }
    if let Some(reserved) = RESERVED.iter().find(|reserved| Path::new(at).starts_with(reserved)) {
        return Err(format!("no folder can be granted at {reserved}"));
    }
    let grant = FolderGrant { host: path.into(), guest: at.clone(), writable: *writable };
    grant.require_real()?;
    // They hold credentials, the personal database, and machine code that kbdb runs.
    let mut own =
        [&environment.home, &environment.cache].into_iter().filter_map(|it| files::resolve(it));
    match own.find(|own| own.starts_with(path) || grant.host.starts_with(own)) {
        Some(own) => Err(format!("{path} overlaps kbdb's own folder {}", own.display())),
        None => Ok(grant),
    }
}
