//! Runs the user's own git, so that their keys, helpers and proxies work.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::skills::remotes::without_credentials;
use crate::{Code, Error, Result};

/// What a hook's or an alias's git would pass on, and would point this one at the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// No hook runs, and nothing goes on in the background once a scratch repository is gone.
const SETTINGS: [&str; 3] =
    ["core.hooksPath=/dev/null", "core.fsmonitor=false", "maintenance.auto=false"];

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(SETTINGS.iter().flat_map(|it| ["-c", it])).args(arguments);
    REPOSITORY_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
    // Other transports run programs that the URL names.
    git.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file").stdin(Stdio::null());
    if !io::stderr().is_terminal() {
        git.env("GIT_TERMINAL_PROMPT", "0");
    }
    git
}

/// Answers with what git printed.
pub fn run(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = command(folder, arguments).output().map_err(missing)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let said: Vec<_> = said.split_whitespace().map(without_credentials).collect();
    Err(Error::new(Code::Io, format!("git failed: {}", said.join(" "))))
}

pub fn line(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(folder, arguments)?).trim().to_owned())
}

pub fn unreachable(error: Error) -> Error {
    let hint = "check the URL, the ref, and your access to the repository";
    if error.hint.is_some() { error } else { error.hint(hint) }
}

pub fn missing(cause: io::Error) -> Error {
    Error::new(Code::Io, format!("cannot run git: {cause}")).hint("install git")
}

/// By git's rule: a colon before any slash.
pub fn is_url(given: &str) -> bool {
    !given.starts_with('-') && given.split('/').next().is_some_and(|first| first.contains(':'))
}

/// A URL as it is, and a path on this machine in its canonical form.
pub fn location(given: &str) -> Result<String> {
    if is_url(given) {
        return Ok(given.to_owned());
    }
    let path = Path::new(given).canonicalize().map_err(|_| {
        Error::new(Code::NotFound, format!("{given:?} is neither a folder nor a git URL"))
            .hint("give a whole URL, or a folder that exists")
    })?;
    path.into_string().map_err(|_| Error::invalid("the path is not UTF-8"))
}
