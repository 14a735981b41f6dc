use crate::types::{Error, ErrorCode, Problem};

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidParams, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::LimitExceeded, message)
    }

    pub fn cache_damaged(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorCode::CacheDamaged, format!("the index is damaged: {cause}"))
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl From<Problem> for Error {
    fn from(Problem { path, reason }: Problem) -> Self {
        Self::new(ErrorCode::Damaged, format!("{path}: {reason}"))
            .hint("restore the file from git; `kbdb db check` lists all damage")
    }
}

/// Postcard only ever reads what this component wrote into the cache.
impl<Pop, Finish> From<postcard::DeserializerError<Pop, Finish>> for Error {
    fn from(cause: postcard::DeserializerError<Pop, Finish>) -> Self {
        Self::cache_damaged(cause)
    }
}

impl<Push, Finish> From<postcard::SerializerError<Push, Finish>> for Error {
    fn from(cause: postcard::SerializerError<Push, Finish>) -> Self {
        Self::cache_damaged(cause)
    }
}
