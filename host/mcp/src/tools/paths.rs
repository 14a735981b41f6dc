//! The paths that an agent passes.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use kbdb::access::Role;
use kbdb::{Code, Database, Error, Result, files};
use percent_encoding::percent_decode_str;

const REMOTE_SCHEMES: [&str; 4] = ["https", "http", "ssh", "git"];

/// Resolves a path from the project's root, links included, and refuses one that leads outside.
pub fn inside_project(database: &Database, given: &Path) -> Result<PathBuf> {
    let root = database.project().root();
    // One answer for both, so that it does not tell what exists elsewhere.
    root.join(given).canonicalize().ok().filter(|path| path.starts_with(root)).ok_or_else(|| {
        Error::invalid(format!("{given:?} is not a file or folder inside the project"))
            .hint(format!("give a path below {}", root.display()))
    })
}

/// A remote repository's URL as it is, and a local one as a path inside the project.
pub fn repository(database: &Database, url: String) -> Result<String> {
    // To git, a colon before the first slash makes `host:path`.
    let host = url.split_once(':').filter(|(host, _)| !host.contains('/'));
    let path = match host.map(|(scheme, rest)| (scheme, rest.strip_prefix("//"), rest)) {
        None => url.as_str().into(),
        Some(("file", Some(rest), _)) => {
            percent_decode_str(&rest[rest.find('/').unwrap_or(rest.len())..]).decode_utf8_lossy()
        }
        Some((scheme, Some(_), _)) if REMOTE_SCHEMES.contains(&scheme) => return Ok(url),
        Some((host, None, rest)) if !host.starts_with('-') && !rest.starts_with(':') => {
            return Ok(url);
        }
        Some(_) => return Err(Error::invalid("`url` is no HTTP, SSH or git URL, and no folder")),
    };
    let path = inside_project(database, Path::new(&*path))?.into_os_string();
    path.into_string().map_err(|_| Error::invalid("the path is not UTF-8"))
}

/// A new or empty folder in the project, from which no program takes settings or instructions.
pub fn destination(database: &Database, given: &Path) -> Result<PathBuf> {
    let root = database.project().root();
    let refusal = |why| {
        Error::invalid(format!("{given:?} {why}")).hint("name a new folder, such as vendor/NAME")
    };
    // Below a folder that is missing, neither `..` nor a link that leads nowhere is resolved.
    let is_resolved = |path: &Path| {
        path.iter().all(|part| part != "..") && !path.ancestors().any(Path::is_symlink)
    };
    let path =
        files::resolve(&root.join(given)).filter(|it| it.starts_with(root) && is_resolved(it));
    let path = path.ok_or_else(|| refusal("is not a folder inside the project"))?;
    // A download to `.claude` or `.cursor` could bring its own `skills`, or a client's settings.
    if path.iter().skip(root.iter().count()).any(is_hidden) {
        return Err(refusal(
            "is a hidden folder or in one, as .git, .kbdb and clients' folders are",
        ));
    }
    if clients_folders(root)
        .any(|it| path.starts_with(&it) || (it.starts_with(&path) && !path.exists()))
    {
        return Err(refusal("is where a client takes its skills from"));
    }
    if path.exists() && !fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error { code: Code::Conflict, ..refusal("is not an empty folder") });
    }
    Ok(path)
}

/// Where folders such as `.claude/skills` really lie. Teams often link them to a visible one.
fn clients_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
    let hidden =
        entries.chain([root.to_owned()]).filter(|it| it.file_name().is_some_and(is_hidden));
    hidden.filter_map(|folder| {
        let target = fs::read_link(folder.join("skills")).unwrap_or("skills".into());
        files::resolve(&folder.join(target))
    })
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Lets a source be given as an absolute path, or after `./`. Any other id stays as it is.
pub fn source(database: &Database, id: String) -> String {
    let (project, path) = (database.project(), Path::new(&id));
    let is_path = path.is_absolute() || path.starts_with(".");
    let source = || project.source_of(&project.root().join(path), database.environment());
    (is_path && database.role() == Role::Owner).then(source).flatten().unwrap_or(id)
}
