//! This user's own files about a database, in JSON.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use encoding_rs::UTF_8;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::write_privately;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Code, Error, Result};

/// It is the default if it was never written.
pub(crate) fn read_state<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        bytes => {
            serde_json::from_str(&UTF_8.decode(&bytes.doing("read", path)?).0).map_err(|error| {
                Error::new(Code::Damaged, error.to_string()).at(path).hint("mend it, or delete it")
            })
        }
    }
}

pub(crate) fn write_state(path: &Path, state: &impl Serialize) -> Result<()> {
    path.parent().map(private_folder).transpose()?;
    let json = serde_json::to_string_pretty(state).map_err(|it| Error::invalid(it.to_string()))?;
    write_privately(path, json.as_bytes())
}
