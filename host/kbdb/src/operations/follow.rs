//! Following folders and files: searching them where they are.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Intake, Needs, Operation};
use crate::config::Config;
use crate::files::{self, Selection, Tree};
use crate::outside::Outside;
use crate::scope::ScopePaths;
use crate::skills::catalogue;
use crate::{Code, Error, FollowedPath, Result, Scope};

/// Starts to follow paths, and answers once their files are searchable. Following a path again
/// changes the options that are given, and keeps the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Follow {
    /// Absolute paths.
    pub paths: Vec<PathBuf>,
    /// Each of its documents gets these.
    pub tags: Option<Vec<String>>,
    /// The name of a folder outside the project.
    #[serde(rename = "as")]
    pub name: Option<String>,
    /// Globs for further files of a folder, such as source code.
    pub include: Option<Vec<String>>,
    /// Globs for files to leave out.
    pub exclude: Option<Vec<String>>,
    /// Serve the skill folders below the paths, instead of searching their documents.
    pub skills: bool,
    /// Whose searches reach it.
    pub scope: Scope,
}

impl Operation for Follow {
    const METHOD: &str = "follow";
    const EFFECT: Effect = Effect::Writes;
    const STOPS_MIDWAY: bool = true;
    type Output = Intake;

    fn run(&self, context: &Context) -> Result<Intake> {
        if self.paths.is_empty() {
            return Err(Error::invalid("no path was given"));
        }
        let (scope, _writing) = (self.scope, context.write_to(self.scope)?);
        let (mut settings, mut roots) = (Settings::read(context, scope)?, Vec::new());
        let before = (settings.config.follow.clone(), settings.outside.clone());
        for path in &self.paths {
            let path = files::canonical(path).map_err(|error| error.at(path))?;
            roots.push(self.add(path, &mut settings)?);
        }
        if self.skills {
            context.prefer(|it| it.followed.extend(roots.iter().cloned()))?;
        }
        settings.save()?;

        let indexed = self.index(context, &roots);
        // Otherwise the next request would take up the work that was just stopped.
        if indexed.as_ref().is_err_and(|error| error.code == Code::Cancelled) {
            let mut settings = Settings::read(context, scope)?;
            (settings.config.follow, settings.outside) = before;
            settings.save()?;
            context.session.sources().configure(context, scope)?;
        }
        indexed
    }
}

impl Follow {
    /// Makes what lies at or below these sources searchable, and counts it.
    fn index(&self, context: &Context, roots: &[String]) -> Result<Intake> {
        let scope = self.scope;
        let mut following = context.session.sources();
        following.configure(context, scope)?;
        let is_ours =
            |source: &str| roots.iter().any(|it| it == "." || Path::new(source).starts_with(it));
        let mut intake = Intake::default();
        if self.skills {
            following.catch_up(context, None)?;
            let mut skills = catalogue::all(context)?;
            skills.retain(|it| {
                it.layer == scope.followed_skills_layer()
                    && it.source.as_deref().is_some_and(is_ours)
            });
            intake.skills = Some(skills.len() as u32);
        } else {
            let mut sources = following.compare_all(context, scope)?;
            sources.retain(|source| is_ours(source));
            (intake.documents, intake.sections) = context
                .workers
                .call(|api, it| api.indexing.call_count_followed(it, scope.layer(), &sources))?;
        }
        intake.skipped = following.skipped(scope);
        intake.skipped.retain(|problem| is_ours(&problem.path));
        Ok(intake)
    }

    /// Answers with the path's source.
    fn add(&self, path: PathBuf, settings: &mut Settings) -> Result<String> {
        let source = settings.outside.name(&settings.paths, &path, self.name.as_deref())?;
        let list = match settings.paths.root.as_ref().is_some_and(|root| path.starts_with(root)) {
            true => &mut settings.config.follow,
            false => &mut settings.outside.follow,
        };
        let place = list
            .iter()
            .position(|it| it.skills == self.skills && is_same(&it.path, &source))
            .unwrap_or_else(|| {
                let (tags, selection) = Default::default();
                list.push(FollowedPath {
                    path: source.clone(),
                    tags,
                    selection,
                    skills: self.skills,
                });
                list.len() - 1
            });
        let FollowedPath { tags, selection, .. } = &mut list[place];
        let Selection { include, exclude } = selection;
        for (kept, given) in
            [(tags, &self.tags), (include, &self.include), (exclude, &self.exclude)]
        {
            if let Some(given) = given {
                *kept = given.iter().filter(|it| !it.is_empty()).cloned().collect();
            }
        }
        // A bad glob must not reach the config.
        Tree::new(path, source.clone(), selection)?;
        Ok(source)
    }
}

/// Stops following a path. Its files leave the index, and are not touched.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unfollow {
    /// The source that [`ListFollowed`] shows, or an absolute path.
    pub path: String,
    /// If absent, the first that follows the path.
    pub scope: Option<Scope>,
}

/// A path that is no longer followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unfollowed {
    /// Its source.
    pub path: String,
    /// Always true, since a path that is not followed is an error.
    pub removed: bool,
}

impl Operation for Unfollow {
    const METHOD: &str = "unfollow";
    const EFFECT: Effect = Effect::WritesOnce;
    // It has to work when what is followed is the trouble.
    const NEEDS: Needs = Needs::Nothing;
    type Output = Unfollowed;

    fn run(&self, context: &Context) -> Result<Unfollowed> {
        let Followed { setting, scope, .. } = Followed::find(context, &self.path, self.scope)?;
        let _writing = context.write_to(scope)?;
        let mut settings = Settings::read(context, scope)?;
        for list in [&mut settings.config.follow, &mut settings.outside.follow] {
            list.retain(|followed| followed.path != setting.path);
        }
        settings.save()?;
        if context.preferences()?.followed.contains(setting.source()) {
            context.prefer(|it| _ = it.followed.remove(setting.source()))?;
        }
        context.session.sources().configure(context, scope)?;
        Ok(Unfollowed { path: setting.path, removed: true })
    }
}

/// Lists what is followed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListFollowed {}

/// A followed folder or file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Followed {
    /// What is stored about it.
    #[serde(flatten)]
    pub setting: FollowedPath,
    /// Where it lies on this machine.
    pub location: PathBuf,
    /// The scope that follows it.
    pub scope: Scope,
}

impl Operation for ListFollowed {
    const METHOD: &str = "follow.list";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Vec<Followed>;

    fn run(&self, context: &Context) -> Result<Vec<Followed>> {
        let shown = |it: Followed| Followed { location: context.shown(it.location), ..it };
        Ok(Followed::all(context)?.into_iter().map(shown).collect())
    }
}

impl Followed {
    pub(crate) fn all(context: &Context) -> Result<Vec<Self>> {
        Ok([Self::in_scope(context, Scope::Shared)?, Self::in_scope(context, Scope::Mine)?]
            .concat())
    }

    pub(crate) fn in_scope(context: &Context, scope: Scope) -> Result<Vec<Self>> {
        let Settings { paths, config, outside } = Settings::read(context, scope)?;
        let inside = config.follow.into_iter().filter_map(|setting| {
            let location = paths.root.as_ref()?.join(&setting.path).components().collect();
            Some(Self { setting, location, scope })
        });
        let located = |setting: &FollowedPath| {
            Some(Self {
                location: outside.path_of(&setting.path)?,
                setting: setting.clone(),
                scope,
            })
        };
        Ok(inside.chain(outside.follow.iter().filter_map(located)).collect())
    }

    /// By its source, or by where it lies: absolute, or relative to the project.
    pub(super) fn find(context: &Context, path: &str, scope: Option<Scope>) -> Result<Self> {
        let location = files::resolve(&context.project.root().join(path));
        let mut all = Self::all(context)?;
        all.retain(|it| is_same(&it.setting.path, path) || Some(&it.location) == location.as_ref());
        all.retain(|it| scope.is_none_or(|scope| scope == it.scope));
        all.pop().ok_or_else(|| {
            Error::new(Code::NotFound, format!("{path} is not followed"))
                .hint("`kbdb follow` lists what is; --exclude GLOB omits part of a folder")
        })
    }
}

/// What a scope follows, inside the project and outside it.
struct Settings {
    paths: ScopePaths,
    config: Config,
    outside: Outside,
}

impl Settings {
    fn read(context: &Context, scope: Scope) -> Result<Self> {
        let paths = context.paths(scope);
        Ok(Self { config: context.config(scope)?, outside: Outside::read(&paths)?, paths })
    }

    fn save(self) -> Result<()> {
        self.config.save()?;
        self.outside.save(&self.paths)
    }
}

fn is_same(a: &str, b: &str) -> bool {
    Path::new(".").join(a) == Path::new(".").join(b)
}
