//! Mends a database with what git remembers of it.

use std::collections::BTreeSet;
use std::mem;

use serde::Serialize;

use super::objects::{self, Object};
use super::{ask, attributes, is_in_repository, markers};
use crate::config::{self, Config};
use crate::operations::{Check, Checked, Mended, Mending, Problem, Rebuild, Repair, set_aside};
use crate::{Code, Database, Error, Result, files};

/// How much of git's copies goes into one request.
const BATCH_BYTES: usize = 16 << 20;

/// What a repair did.
#[derive(Clone, Debug, Serialize)]
pub struct Repaired {
    /// The state afterwards.
    #[serde(flatten)]
    pub checked: Checked,
    /// The files that it dealt with.
    pub repaired: Vec<Mended>,
}

/// Settles conflict markers, restores records from git, and sets aside what it cannot mend. Whatever it
/// replaces or removes stays in the user's own folder. It changes nothing in git.
pub fn repair(database: &Database) -> Result<Repaired> {
    let folder = database.project().folder();
    let mut repaired = Vec::from_iter(repair_config(database)?);
    repaired.extend(repair_attributes(database)?);
    if !database.run(&Check {})?.ok {
        repaired.extend(database.run(&Repair::default())?);
        if is_in_repository(folder) {
            restore(database, &mut repaired)?;
        }
        repaired.extend(database.run(&Repair { set_aside: true, ..Repair::default() })?);
    }
    database.run(&Rebuild {})?;
    Ok(Repaired { checked: database.run(&Check {})?, repaired })
}

/// It takes rounds, since a record that comes back can refer to others that are missing.
fn restore(database: &Database, repaired: &mut Vec<Mended>) -> Result<()> {
    let folder = database.project().folder();
    let mut untried = objects::ever(folder)?;
    // A revision that is missing is in no problem's name. One whose removal was committed stays out.
    let mut deleted = objects::staged(folder)?;
    deleted.retain(|it| !folder.join(&it.path).exists());
    loop {
        let problems = database.run(&Check {})?.problems.into_iter();
        let paths = BTreeSet::from_iter(problems.map(|problem| problem.path));
        let mut wanted = Vec::from_iter(untried.extract_if(.., |it| paths.contains(&it.path)));
        wanted.append(&mut deleted);
        if wanted.is_empty() {
            return Ok(());
        }
        let (mut request, mut bytes) = (Repair::default(), 0);
        objects::read(folder, &wanted, |copy| {
            bytes += copy.content.0.len();
            request.copies.push(copy);
            if bytes >= BATCH_BYTES {
                bytes = 0;
                repaired.extend(database.run(&mem::take(&mut request))?);
            }
            Ok(())
        })?;
        repaired.extend(database.run(&request)?);
    }
}

fn repair_attributes(database: &Database) -> Result<Option<Mended>> {
    let folder = database.project().folder();
    let Some(Problem { path, .. }) = attributes::problem(folder) else { return Ok(None) };
    let damaged = files::read_bytes(&folder.join(&path), files::DOCUMENT_BYTES).ok();
    let kept_at = damaged.map(|it| set_aside(database.environment(), &path, &it)).transpose()?;
    files::write_durably(&folder.join(&path), &attributes::text())?;
    Ok(Some(Mended { path, action: Mending::Rebuilt, kept_at }))
}

/// No daemon starts until the config can be read, so this comes first.
fn repair_config(database: &Database) -> Result<Option<Mended>> {
    let folder = database.project().folder();
    let error = match Config::at(folder) {
        Err(error) if error.code == Code::Damaged => error,
        sound => return sound.map(|_| None),
    };
    let path = folder.join(config::FILE);
    let damaged = match files::read_bytes(&path, files::DOCUMENT_BYTES) {
        Err(error) if error.code == Code::NotFound => None,
        read => Some(read.map_err(|error| error.at(&path))?),
    };
    let unmended = |error: Error| error.hint(format!("mend {} in an editor", path.display()));
    let (text, action) = match damaged.as_deref().and_then(markers::sides) {
        Some(sides) => {
            // Git has the common ancestor only until the merge is committed.
            let base = ask(folder, &["cat-file", "blob", &format!(":1:./{}", config::FILE)]);
            let [ours, theirs] = sides.map(String::from_utf8_lossy_owned);
            let merged = config::merge(&(base.unwrap_or_default() + "\n"), &ours, &theirs);
            (merged.map_err(unmended)?, Mending::Settled)
        }
        None => match last_sound_config(database)? {
            Some(text) => (text, Mending::Restored),
            None if damaged.is_none() => return Err(error),
            None => return Err(unmended(error)),
        },
    };
    let keep = |bytes: Vec<u8>| set_aside(database.environment(), config::FILE, &bytes);
    let kept_at = damaged.map(keep).transpose()?;
    files::write_durably(&path, &text)?;
    Ok(Some(Mended { path: config::FILE.into(), action, kept_at }))
}

/// The staged one, or else that of `HEAD`. Another branch's would change what is followed.
fn last_sound_config(database: &Database) -> Result<Option<String>> {
    let versions = [":0", "HEAD"].map(|version| Object {
        path: config::FILE.into(),
        id: format!("{version}:./{}", config::FILE),
    });
    let (folder, mut texts) = (database.project().folder(), Vec::new());
    if is_in_repository(folder) {
        objects::read(folder, &versions, |copy| {
            texts.extend(String::from_utf8(copy.content.0));
            Ok(())
        })?;
    }
    Ok(texts.into_iter().find(|text| Config::parse(text, config::FILE.into()).is_ok()))
}
