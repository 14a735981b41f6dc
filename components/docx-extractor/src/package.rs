//! The zip archive around a document, and the relations between its parts.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use roxmltree::{Document, Node};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::xml;

/// For all parts together. A small archive can claim to hold any amount.
const UNPACKED_BYTES: u64 = 64 << 20;
/// How the container starts that both `.doc` files and encrypted documents use.
const COMPOUND_FILE: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];

pub struct Package {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    bytes_left: u64,
}

/// What one part refers to, by id.
#[derive(Default)]
pub struct Relations(BTreeMap<String, Relation>);

struct Relation {
    kind: String,
    /// The name of a part, or a URL.
    target: String,
}

impl Package {
    pub fn open(bytes: Vec<u8>) -> Result<Self, String> {
        if bytes.starts_with(&COMPOUND_FILE) {
            let stream = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes);
            let stream = Vec::from_iter(stream);
            return Err(match bytes.windows(stream.len()).any(|it| it == stream) {
                true => "it is encrypted, and needs a password".to_owned(),
                false => "it is in Word's old .doc format; save it as DOCX".to_owned(),
            });
        }
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|_| "it is broken, or no DOCX: it is not a whole zip archive")?;
        Ok(Self { archive, bytes_left: UNPACKED_BYTES })
    }

    /// Those of the package itself for an empty name.
    pub fn relations(&mut self, part: &str) -> Result<Relations, String> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
        let relation = |node: Node| {
            let kind = xml::attribute(node, "Type")?.rsplit('/').next()?.to_owned();
            let target = xml::attribute(node, "Target")?;
            let target = match target.strip_prefix('/') {
                _ if xml::attribute(node, "TargetMode") == Some("External") => target.to_owned(),
                Some(absolute) => absolute.to_owned(),
                None => format!("{folder}{}", target.trim_start_matches("./")),
            };
            Some((xml::attribute(node, "Id")?.to_owned(), Relation { kind, target }))
        };
        let all = |root: Node| Relations(root.children().filter_map(relation).collect());
        Ok(self.parse(Some(&format!("{folder}_rels/{name}.rels")), all)?.unwrap_or_default())
    }

    /// Hands the root element of a part to `read`. Nothing if there is no such part.
    pub fn parse<T>(
        &mut self,
        part: Option<&str>,
        read: impl FnOnce(Node) -> T,
    ) -> Result<Option<T>, String> {
        let Some(part) = part else { return Ok(None) };
        let broken = |cause: &dyn std::fmt::Display| format!("it is broken: {part}: {cause}");
        let file = match self.archive.by_name(part) {
            Err(ZipError::FileNotFound) => return Ok(None),
            file => file.map_err(|cause| broken(&cause))?,
        };
        let mut bytes = Vec::new();
        let size = file.take(self.bytes_left + 1).read_to_end(&mut bytes);
        let size = size.map_err(|cause| broken(&cause))? as u64;
        self.bytes_left = self.bytes_left.checked_sub(size).ok_or_else(|| {
            format!("it unpacks to more than the limit of {} MiB", UNPACKED_BYTES >> 20)
        })?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let document = Document::parse(&text).map_err(|cause| broken(&cause))?;
        Ok(Some(read(document.root_element())))
    }
}

impl Relations {
    pub fn part(&self, kind: &str) -> Option<&str> {
        self.0.values().find(|it| it.kind == kind).map(|it| it.target.as_str())
    }

    pub fn target(&self, id: &str) -> Option<&str> {
        self.0.get(id).map(|it| it.target.as_str())
    }
}
