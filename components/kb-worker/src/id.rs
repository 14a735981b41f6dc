use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

/// The first 26 characters of a SHA-256 in lower-case base32: a kbid, a docid or a revision.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Id([u8; 26]);

impl Id {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::of_digest(&Sha256::digest(bytes).into())
    }

    pub fn of_digest(sha256: &[u8; 32]) -> Self {
        let mut text = [0; 32];
        data_encoding::BASE32_NOPAD.encode_mut(&sha256[..20], &mut text);
        Self(std::array::from_fn(|i| text[i].to_ascii_lowercase()))
    }

    /// The id of a list of strings, none of which holds a NUL.
    pub fn of_parts(parts: &[&str]) -> Self {
        Self::of(parts.join("\0"))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let bytes: [u8; 26] = text.as_bytes().try_into().ok()?;
        // Without a branch, since letters and digits come in no order.
        let fits = |byte: &u8| byte.is_ascii_lowercase() | (b'2'..=b'7').contains(byte);
        bytes.iter().fold(true, |all, byte| all & fits(byte)).then_some(Self(bytes))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(IdVisitor)
    }
}

struct IdVisitor;

impl de::Visitor<'_> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Id, E> {
        Id::parse(text).ok_or_else(|| E::custom(format!("{text:?} is not an id")))
    }
}
