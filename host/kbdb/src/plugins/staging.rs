//! Reads a plugin for a person to review, and installs exactly what they saw.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::installed::{Entry, SKILLS};
use super::{Installed, Manifest, Plugin};
use crate::components::{self, Kind, Offer, Part};
use crate::error::Doing;
use crate::operations::{Fetch, Problem, ValidateSkills};
use crate::sharing::{self, git};
use crate::skills::remotes::without_credentials;
use crate::skills::{self, folder};
use crate::{Code, Database, Environment, Error, Project, Result, reveal};

/// The skills are held in memory.
const SKILLS_BYTES: u64 = 256 << 20;

/// Where a plugin lies.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// A folder, or a git URL.
    pub location: String,
    /// The plugin's folder within that.
    pub sub_path: Option<String>,
    /// A branch, a tag or a commit.
    pub reference: Option<String>,
}

/// A plugin that was read and checked. It has been granted nothing yet.
pub struct Staged {
    /// What is left out, and what is wrong with its skills.
    pub warnings: Vec<Problem>,
    entry: Entry,
    /// The version that it replaces.
    replaces: Option<String>,
    /// Each by its folder's path within the plugin.
    skills: Vec<(PathBuf, Vec<skills::File>)>,
    environment: Environment,
    _download: TempDir,
}

impl Staged {
    /// Downloads a plugin if need be, and refuses one whose components do not fit their roles.
    pub fn read(origin: &Origin, environment: &Environment) -> Result<Self> {
        let download = tempfile::tempdir()?;
        let (top, source, commit, warnings) = obtain(origin, download.path(), environment)?;
        let manifest = Manifest::read(&top)?;
        let (mut components, loader) = (manifest.offers()?, environment.loader()?);
        let installed = Installed::read(environment)?;
        let earlier = installed.get(&manifest.name).ok();
        for offer in &mut components {
            let ungranted = Part::new(&offer.name, offer.wasm()?);
            match offer.role {
                Kind::Role(role) => loader.require(&ungranted, role.world())?,
                Kind::Extractor => {
                    offer.extensions = components::extensions_of(&ungranted, &loader)?
                }
            }
            offer.plugin = Some(manifest.name.clone());
            // Credentials do not pass to a stranger who took the name.
            let mut kept =
                earlier.iter().filter(|it| it.source == source).flat_map(|it| &it.components);
            if let Some(kept) = kept.find(|it| (it.role, &it.name) == (offer.role, &offer.name)) {
                offer.inherit(kept);
            }
        }
        let Manifest { name, version, description, folder: top, .. } = manifest;
        let (folder, skills) = Default::default();
        let mut staged = Self {
            warnings,
            replaces: earlier.map(|it| format!("{} from {}", it.version, it.source)),
            entry: Entry { name, version, description, source, commit, folder, components, skills },
            skills: Vec::new(),
            environment: environment.clone(),
            _download: download,
        };
        staged.read_skills(&top)?;
        Ok(staged)
    }

    /// Installing grants these their terms. A role's component gets its own when it is chosen.
    pub fn extractors(&mut self) -> impl Iterator<Item = &mut Offer> {
        self.entry.components.iter_mut().filter(|offer| offer.role == Kind::Extractor)
    }

    /// What it is, and what it asks for.
    pub fn plugin(&self) -> Plugin {
        self.entry.describe(&self.environment)
    }

    /// The same for a person, with each skill's instructions and files.
    pub fn review(&self) -> String {
        let Plugin { name, version, description, source, components, .. } = self.plugin();
        let mut text = format!("Install the plugin {name} {version} from {source}\n");
        text.extend(description.map(|it| format!("  {}\n", it.replace('\n', "\\n"))));
        text.extend(self.replaces.iter().map(|it| format!("  It replaces version {it}\n")));
        for (path, files) in &self.skills {
            let _ = writeln!(text, "\nThe skill in {path:?}");
            for file in files {
                let _ = writeln!(text, "  {:?}, {} bytes", file.path, file.bytes.len());
            }
            for file in files.iter().filter(|file| folder::is_main_file(file.path.as_ref())) {
                let main = encoding_rs::UTF_8.decode(&file.bytes).0;
                text.extend(main.lines().map(|line| format!("  | {line}\n")));
            }
        }
        // Last, so that no long skill pushes them off the screen.
        text.extend(components.iter().map(|component| format!("\n{component}")));
        reveal(text)
    }

    /// Publishes its skills and extractors, in place of those of a plugin with its name.
    pub fn install(mut self) -> Result<Plugin> {
        let environment = self.environment.clone();
        self.extractors().try_for_each(|offer| offer.grants(&environment).map(drop))?;
        let (mut installed, _lock) = Installed::lock(&environment)?;
        let all = Installed::folder(&environment);
        let own =
            tempfile::Builder::new().prefix(&format!("{}-", self.entry.name)).tempdir_in(&all);
        let own = own.doing("write to", &all)?;
        for offer in &mut self.entry.components {
            *offer = offer.copied_to(own.path())?;
        }
        for (path, files) in &self.skills {
            let skill = own.path().join(path);
            for file in files {
                skills::create_file(&skill.join(&file.path), file, 0o444)
                    .doing("write to", &skill)?;
            }
        }
        sync_tree(own.path()).doing("sync", own.path())?;
        self.entry.folder = folder::own_name(&own.keep());
        let plugin = self.plugin();
        installed.replace(&plugin.name, Some(self.entry)).map(|()| plugin)
    }

    /// A skill installs whole or not at all.
    fn read_skills(&mut self, top: &Path) -> Result<()> {
        let root = top.join(SKILLS);
        if root.is_symlink() {
            return Err(Error::invalid("it is a link").at(&root));
        }
        let found =
            if root.exists() { folder::find(&root, &mut |_| {}) } else { Default::default() };
        let within = |path: &Path| path.trim_prefix(top).to_owned();
        let (mut skipped, mut taken, mut bytes) = (found.skipped, Vec::new(), 0);
        for skill in found.skills {
            let lacking = self.warnings.iter().find(|it| top.join(&it.path).starts_with(&skill));
            let listing = match lacking {
                Some(Problem { path, .. }) => Err(format!("it would lack {path}")),
                None => folder::list(&skill, false, &mut |_| {}),
            };
            bytes += listing.as_ref().map_or(0, folder::Listing::bytes);
            if bytes > SKILLS_BYTES {
                let message = format!("its skills are larger than {} MiB", SKILLS_BYTES >> 20);
                return Err(Error::new(Code::LimitExceeded, message));
            }
            match listing.and_then(|listing| listing.read()) {
                Ok(files) => {
                    self.entry.skills.push(folder::own_name(&skill));
                    self.skills.push((within(&skill), files));
                    taken.push(skill);
                }
                Err(reason) => skipped.push((skill, reason)),
            }
        }
        let findings =
            validate(taken, &self.environment)?.into_iter().map(|it| (it.path.into(), it.reason));
        let problem = |(path, reason): (PathBuf, _)| Problem {
            path: within(&path).display().to_string(),
            reason,
        };
        self.warnings.extend(skipped.into_iter().chain(findings).map(problem));
        Ok(())
    }
}

/// The plugin's folder, its source and commit, and what a download left out.
fn obtain(
    origin: &Origin,
    scratch: &Path,
    environment: &Environment,
) -> Result<(PathBuf, String, Option<String>, Vec<Problem>)> {
    let Origin { location, sub_path, reference } = origin.clone();
    let is_folder =
        Path::new(&location).is_dir() && !location.trim_end_matches('/').ends_with(".git");
    if is_folder && reference.is_none() {
        let top = Path::new(&location).join(sub_path.unwrap_or_default());
        let top = top.canonicalize().doing("open", &top)?;
        return Ok((top.clone(), top.display().to_string(), None, Vec::new()));
    }
    let url = git::location(&location)?;
    let request = Fetch { url, sub_path, reference, to: scratch.join("plugin") };
    let fetched = sharing::fetch(&request, environment)?;
    let url = without_credentials(&fetched.source.url);
    let source = fetched.source.sub_path.map_or(url.clone(), |path| format!("{url} ({path})"));
    Ok((fetched.path, source, fetched.source.commit, fetched.skipped))
}

/// In an empty database, since the project's may be waiting for this very plugin.
fn validate(paths: Vec<PathBuf>, environment: &Environment) -> Result<Vec<Problem>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let empty = Project::create(&environment.cache.join("empty"), environment)?;
    Ok(Database::in_process(empty, environment.clone()).run(&ValidateSkills { paths })?.problems)
}

fn sync_tree(path: &Path) -> std::io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync_tree(&entry?.path()))?;
    }
    File::open(path)?.sync_all()
}
