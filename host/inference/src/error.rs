use std::fmt::{self, Display};
use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The files are no model, or one of a kind that cannot be run.
    Unfit(String),
    /// The hub has no such model, or none for this user.
    NotFound(String),
    /// The hub cannot be reached, or what it sent is not what it listed.
    Network(String),
    Io(io::Error),
}

impl Error {
    /// For `map_err`: blames one of the model's files.
    pub(crate) fn in_file<E: Display>(file: &str) -> impl Fn(E) -> Self {
        move |cause| Self::Unfit(format!("cannot read {file}: {cause}"))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unfit(cause) | Self::NotFound(cause) | Self::Network(cause) => cause.fmt(f),
            Self::Io(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
