//! Where a skill came from, as its section stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::api::folders as wit;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provenance {
    pub url: String,
    commons: bool,
    sub_path: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    version: Option<String>,
    renamed: bool,
    base: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    originals: BTreeMap<String, String>,
}

impl From<wit::Provenance> for Provenance {
    fn from(it: wit::Provenance) -> Self {
        let wit::Provenance {
            url,
            commons,
            sub_path,
            reference,
            version,
            renamed,
            base,
            originals,
        } = it;
        Self {
            url,
            commons,
            sub_path,
            reference,
            version,
            renamed,
            base: base.into_iter().collect(),
            originals: originals.into_iter().collect(),
        }
    }
}

impl From<Provenance> for wit::Provenance {
    fn from(it: Provenance) -> Self {
        let Provenance { url, commons, sub_path, reference, version, renamed, base, originals } =
            it;
        Self {
            url,
            commons,
            sub_path,
            reference,
            version,
            renamed,
            base: base.into_iter().collect(),
            originals: originals.into_iter().collect(),
        }
    }
}
