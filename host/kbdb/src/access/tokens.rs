//! The tokens that let guests into a project's server.
//!
//! Each is a file in the user's own folder, named by the hash of its secret. Nothing is cached, so
//! a token ends the moment its file does.

use std::fs;
use std::path::PathBuf;

use data_encoding::HEXLOWER;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Role;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::files::write_state;
use crate::{Code, Environment, Error, Project, Result, files};

const NAME_CHARACTERS: usize = 64;

/// What is kept of a secret: its hash. Comparing two tells nothing about either's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Secret([u8; 32]);

impl Secret {
    /// That of a text which somebody presents.
    pub fn of(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    /// A text that nobody can guess. Its prefix lets a scanner for leaked secrets find it.
    pub fn new_text() -> String {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).expect("the system has a source of randomness");
        format!("kbdb_{}", HEXLOWER.encode(&bytes))
    }
}

/// A guest's token, without its secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    /// Whom or what it was made for.
    pub name: String,
    /// Never the owner's.
    pub role: Role,
    /// When it was made.
    pub created_at: Timestamp,
}

/// The tokens of one project.
#[derive(Clone, Debug)]
pub struct Tokens {
    folder: PathBuf,
}

impl Tokens {
    /// Those that this user made for the project.
    pub fn of(project: &Project, environment: &Environment) -> Self {
        Self { folder: project.state_folder(environment).join("tokens") }
    }

    /// Answers with the text of its secret too, which cannot be had again.
    pub fn create(&self, name: &str, role: Role) -> Result<(Token, String)> {
        let is_plain = |it: char| it.is_alphanumeric() || "-_.@".contains(it);
        if !(1..=NAME_CHARACTERS).contains(&name.chars().count()) || !name.chars().all(is_plain) {
            return Err(Error::invalid(format!("{name:?} cannot be a token's name"))
                .hint(format!("use up to {NAME_CHARACTERS} letters, digits and - _ . @")));
        }
        if role == Role::Owner || name == Role::Owner.name() {
            return Err(Error::invalid("the owner's token is not made here")
                .hint("set KBDB_TOKEN, or let `kbdb serve` make one"));
        }
        let _turn = files::lock_folder(&private_folder(&self.folder)?)?;
        if self.list().iter().any(|token| token.name == name) {
            return Err(Error::new(Code::Conflict, format!("a token is named {name} already"))
                .hint("choose another name, or revoke it first"));
        }
        let token = Token { name: name.to_owned(), role, created_at: Timestamp::now() };
        let text = Secret::new_text();
        write_state(&self.file(Secret::of(&text)), &token).map(|()| (token, text))
    }

    /// By name.
    pub fn list(&self) -> Vec<Token> {
        let mut tokens = Vec::from_iter(self.all().map(|(_, token)| token));
        tokens.sort_by(|a, b| a.name.cmp(&b.name));
        tokens
    }

    /// Ends a token, and the sessions that were opened with it.
    pub fn revoke(&self, name: &str) -> Result<Token> {
        let (path, token) = self.all().find(|(_, token)| token.name == name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("no token is named {name:?}"))
                .hint("`kbdb token list` shows them all")
        })?;
        fs::remove_file(&path).doing("remove", &path)?;
        files::sync_folder(&self.folder).map(|()| token)
    }

    /// The token that has a secret. One that cannot be read lets nobody in.
    pub fn find(&self, secret: Secret) -> Option<Token> {
        read(self.file(secret)).map(|(_, token)| token)
    }

    fn all(&self) -> impl Iterator<Item = (PathBuf, Token)> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path());
        paths.filter(|path| path.extension() == Some("json".as_ref())).filter_map(read)
    }

    fn file(&self, Secret(hash): Secret) -> PathBuf {
        self.folder.join(HEXLOWER.encode(&hash) + ".json")
    }
}

fn read(path: PathBuf) -> Option<(PathBuf, Token)> {
    let token = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
    Some((path, token))
}
