//! The places that this user has taken skills from. A database names them without passwords or local
//! paths, and only this user's own list turns such a name back into something to call.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::folder;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::files::{read_state, write_state};
use crate::{Environment, Result, files};

const LOCAL: &str = "local:";

/// By public name: the location as the user gave it.
#[derive(Default)]
pub struct Remotes(BTreeMap<String, String>);

impl Remotes {
    pub fn read(environment: &Environment) -> Result<Self> {
        read_state(&file(environment)).map(Self)
    }

    /// For a location that the user named, or agreed to.
    pub fn remember(environment: &Environment, location: &str) -> Result<()> {
        let (home, file) = (private_folder(&environment.home)?, file(environment));
        let _lock = files::lock_folder(&home)?;
        let mut known = Self::read(environment)?.0;
        if known.insert(public_name(location), location.to_owned()).as_deref() == Some(location) {
            return Ok(());
        }
        // A location may hold a password, and the file keeps its mode when it is written again.
        files::create_durably(&file, "{}")?;
        fs::set_permissions(&file, Permissions::from_mode(0o600)).doing("protect", &file)?;
        write_state(&file, &known)
    }

    /// Nothing for a name that only came with a clone.
    pub fn location(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A name as this user would write it.
    pub fn shown(&self, name: String) -> String {
        self.location(&name).filter(|_| is_local_name(&name)).map_or(name.clone(), String::from)
    }
}

/// What a team may see of a location.
pub fn public_name(location: &str) -> String {
    // Git ignores the host in such a URL.
    let on_host = location.strip_prefix("file://").and_then(|it| it.get(it.find('/')?..));
    let path = Path::new(on_host.unwrap_or(location));
    if path.is_absolute() {
        let path: PathBuf = path.components().collect();
        let hash = xxh3_64(path.as_os_str().as_encoded_bytes()) as u32;
        return format!("{LOCAL}{}-{hash:08x}", folder::own_name(&path));
    }
    without_credentials(location)
}

pub fn is_same_repository(a: &str, b: &str) -> bool {
    let name = |it| public_name(it).trim_end_matches('/').trim_end_matches(".git").to_owned();
    name(a) == name(b)
}

pub fn is_local_name(name: &str) -> bool {
    name.starts_with(LOCAL)
}

/// Over HTTP, the user name may be a token. Over SSH it is part of the address.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    match authority.rsplit_once('@') {
        Some((user, host)) if scheme.contains("ssh") => {
            format!("{scheme}://{}@{host}{path}", user.split(':').next().unwrap_or(user))
        }
        Some((_, host)) => format!("{scheme}://{host}{path}"),
        None => url.to_owned(),
    }
}

fn file(environment: &Environment) -> PathBuf {
    environment.home.join("remotes.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_name_holds_no_secret_and_no_local_path() {
        let secret = "https://user:p@ss@example.org/a@b.git";
        assert_eq!(public_name(secret), "https://example.org/a@b.git");
        assert_eq!(public_name("ssh://git:pw@example.org/a"), "ssh://git@example.org/a");
        assert_eq!(public_name("git@example.org:a/b.git"), "git@example.org:a/b.git");
        assert_eq!(public_name("/srv/team/skills/"), public_name("file:///srv/team/skills"));
        assert_eq!(
            public_name("/srv/team/skills"),
            public_name("file://localhost/srv/team/skills")
        );
        assert!(!public_name("/srv/team/skills").contains("team"));
    }
}
