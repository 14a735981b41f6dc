//! Mending damaged records. [`repository`](crate::repository) finds copies of them in git.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use kbdb_runtime::wit::transfer::{Key, Stored};
use kbdb_runtime::wit::types::Problem;
use kbdb_runtime::wit::upkeep as wit;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Bytes, Misplaced, RecordCopy, keys_at, read};
use crate::environment::private_folder;
use crate::error::Doing;
use crate::operations::upkeep::{check_records, shown_path};
use crate::operations::{Context, Effect, Needs, Operation};
use crate::repository::markers;
use crate::{Environment, Result, Scope, files};

/// Mends what `db check` finds in both scopes, from the sides of a conflict and from `copies`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Repair {
    /// Only one that matches its id is used, and only in the place of a damaged or missing record.
    pub copies: Vec<RecordCopy>,
    /// No more copies will come: rebuild what is derived, and move the rest out of the database.
    pub set_aside: bool,
}

/// A file that a repair dealt with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mended {
    /// Which file it is.
    pub path: String,
    /// What was done with it.
    pub action: Mending,
    /// Where the bytes that were there before now lie.
    pub kept_at: Option<PathBuf>,
}

/// What a repair does with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mending {
    /// It held the markers of a git conflict.
    Settled,
    /// A sound copy took its place.
    Restored,
    /// Only what can be derived was damaged.
    Rebuilt,
    /// It lay in the wrong folder.
    Moved,
    /// It could not be mended, and left the database.
    SetAside,
}

impl Operation for Repair {
    const METHOD: &str = "db.repair";
    const EFFECT: Effect = Effect::Writes;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Vec<Mended>;

    fn run(&self, context: &Context) -> Result<Vec<Mended>> {
        let mut all = Vec::new();
        for scope in Scope::ALL {
            let _writing = context.write_to(scope)?;
            let mender = Mender { context, scope, gives_up: self.set_aside };
            let mut mended = [mender.move_misplaced()?, mender.mend(&self.copies)?].concat();
            if self.set_aside {
                mended.extend(mender.set_aside_unheld()?);
            }
            let shown = |it: Mended| Mended { path: shown_path(context, scope, it.path), ..it };
            all.extend(mended.into_iter().map(shown));
        }
        Ok(all)
    }
}

struct Mender<'a> {
    context: &'a Context<'a>,
    scope: Scope,
    gives_up: bool,
}

impl Mender<'_> {
    fn move_misplaced(&self) -> Result<Vec<Mended>> {
        let mut mended = Vec::new();
        for Misplaced { path, key, .. } in Misplaced::all(self.context, self.scope)? {
            let file = self.context.paths(self.scope).records.join(&path);
            let Ok(bytes) = files::read_bytes(&file, files::FILE_BYTES) else { continue };
            let kept_at = Some(set_aside(self.context.environment, &path, &bytes)?);
            let copies = [markers::versions(&bytes), vec![bytes]].concat();
            let action = match choose(self.context, &key, copies)? {
                Some(bytes) => {
                    self.commit(&[Stored { key, bytes }], &[]).map(|()| Mending::Moved)?
                }
                None => Mending::SetAside,
            };
            fs::remove_file(&file).doing("remove", &file)?;
            mended.push(Mended { path, action, kept_at });
        }
        Ok(mended)
    }

    fn mend(&self, copies: &[RecordCopy]) -> Result<Vec<Mended>> {
        let Self { context, scope, gives_up } = *self;
        let wit::Checked { problems, unheld, .. } = check_records(context, scope)?;
        let mut paths = BTreeSet::from_iter(problems.into_iter().map(|problem| problem.path));
        paths.extend(self.missing_holders(unheld, copies)?);
        let mut offered: BTreeMap<&str, Vec<Vec<u8>>> = BTreeMap::new();
        copies
            .iter()
            .for_each(|it| offered.entry(&it.path).or_default().push(it.content.0.clone()));
        let (mut mended, mut puts, mut deletes) = (Vec::new(), Vec::new(), Vec::new());
        for (key, path) in self.located(Vec::from_iter(paths))? {
            let damaged = read(context, scope, std::slice::from_ref(&key))?.pop().flatten();
            let sides = damaged.as_deref().map_or_default(markers::versions);
            let copies = offered.remove(path.as_str()).unwrap_or_default();
            let found = match choose(context, &key, sides)? {
                Some(side) => Some((side, Mending::Settled)),
                None => choose(context, &key, copies)?.map(|copy| (copy, Mending::Restored)),
            };
            let found = match (found, &damaged) {
                (None, Some(bytes)) if gives_up => {
                    rebuild(context, &key, bytes)?.map(|bytes| (bytes, Mending::Rebuilt))
                }
                (found, _) => found,
            };
            let action = match found {
                Some((bytes, action)) => {
                    puts.push(Stored { key, bytes });
                    action
                }
                None if gives_up && damaged.is_some() => {
                    deletes.push(key);
                    Mending::SetAside
                }
                None => continue,
            };
            let kept_at =
                damaged.map(|it| set_aside(context.environment, &path, &it)).transpose()?;
            mended.push(Mended { path, action, kept_at });
        }
        self.commit(&puts, &deletes).map(|()| mended)
    }

    /// The paths of those copies that are missing here, and name a section that nothing else does.
    fn missing_holders(&self, unheld: Vec<Problem>, copies: &[RecordCopy]) -> Result<Vec<String>> {
        let Self { context, scope, .. } = *self;
        let unheld = self.located(unheld.into_iter().map(|problem| problem.path).collect())?;
        let kbids = BTreeSet::from_iter(unheld.iter().map(|(key, _)| key.id.as_bytes()));
        let names_one = |copy: &&RecordCopy| {
            copy.content.0.split(|&byte| byte == b'"').any(|word| kbids.contains(word))
        };
        let holders = copies.iter().filter(names_one).map(|copy| copy.path.clone());
        let (keys, paths): (Vec<_>, Vec<_>) = self.located(holders.collect())?.into_iter().unzip();
        let present = read(context, scope, &keys)?.into_iter().zip(paths);
        Ok(present.filter(|(bytes, _)| bytes.is_none()).map(|(_, path)| path).collect())
    }

    /// They may be all that is left of a document, and the next `gc` would remove them.
    fn set_aside_unheld(&self) -> Result<Vec<Mended>> {
        let Self { context, scope, .. } = *self;
        let unheld = check_records(context, scope)?.unheld.into_iter();
        let (mut mended, mut deletes) = (Vec::new(), Vec::new());
        for (key, path) in self.located(unheld.map(|problem| problem.path).collect())? {
            if let Some(bytes) = read(context, scope, std::slice::from_ref(&key))?.pop().flatten() {
                let kept_at = Some(set_aside(context.environment, &path, &bytes)?);
                mended.push(Mended { path, action: Mending::SetAside, kept_at });
                deletes.push(key);
            }
        }
        self.commit(&[], &deletes).map(|()| mended)
    }

    /// Those of the paths where a record could lie, with its key.
    fn located(&self, paths: Vec<String>) -> Result<Vec<(Key, String)>> {
        let keys = keys_at(self.context, self.scope, &paths)?.into_iter().zip(paths);
        Ok(keys.filter_map(|(key, path)| Some((key?, path))).collect())
    }

    fn commit(&self, puts: &[Stored], deletes: &[Key]) -> Result<()> {
        let layer = self.scope.layer();
        self.context.workers.call(|api, store| api.transfer.call_mend(store, layer, puts, deletes))
    }
}

/// Keeps a file's bytes durably in the user's own folder, and answers with where.
pub(crate) fn set_aside(environment: &Environment, path: &str, bytes: &[u8]) -> Result<PathBuf> {
    let folder = private_folder(&environment.home.join("set-aside"))?;
    files::sync_folder(&environment.home)?;
    // Named by its content, so that it takes the place of nothing else.
    let kept = folder.join(format!("{}.{:032x}", path.replace('/', "-"), xxh3_128(bytes)));
    files::write_durably(&kept, bytes).map(|()| kept)
}

fn choose(context: &Context, key: &Key, mut copies: Vec<Vec<u8>>) -> Result<Option<Vec<u8>>> {
    let layer = Scope::Shared.layer();
    let place = context
        .workers
        .call(|api, it| api.transfer.call_choose(it, layer, key, &copies).map(Ok))?;
    Ok(place
        .map(|place| place as usize)
        .filter(|&it| it < copies.len())
        .map(|it| copies.swap_remove(it)))
}

fn rebuild(context: &Context, key: &Key, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let (layer, damaged) =
        (Scope::Shared.layer(), Stored { key: key.clone(), bytes: bytes.into() });
    context.workers.call(|api, it| api.transfer.call_rebuild(it, layer, &damaged).map(Ok))
}

/// Says which of several versions of a record should stand. It stores nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choose {
    /// Relative to `.kbdb`.
    pub path: String,
    /// The versions to choose among.
    pub copies: Vec<Bytes>,
}

impl Operation for Choose {
    const METHOD: &str = "db.choose";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::Nothing;
    /// Nothing if none matches its id.
    type Output = Option<Bytes>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let key =
            keys_at(context, Scope::Shared, std::slice::from_ref(&self.path))?.pop().flatten();
        let copies = self.copies.iter().map(|copy| copy.0.clone()).collect();
        Ok(key.map(|key| choose(context, &key, copies)).transpose()?.flatten().map(Bytes))
    }
}
