//! A section's record: a TOML header, a line `---`, and the body.

use jiff::Timestamp;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use toml_writer::{ToTomlValue, TomlStringBuilder};
use xxhash_rust::xxh3::xxh3_64;

use crate::id::Id;
use crate::model::type_of_body;
use crate::types::SectionType;

const SEPARATOR: &str = "\n---\n";
/// No header of a text or code section is longer, with its separator.
const CONTENT_HEADER_BYTES: usize = 80;
pub const WRONG_HEADER: &str = "the header does not match the body";

pub struct SectionFile {
    /// Present for a skill or an agent.
    pub label: Option<Label>,
    /// Empty for text and code, whose header is checked as it is parsed.
    header: String,
    pub body: String,
    /// Changes with any byte of the file.
    pub stamp: u64,
}

impl SectionFile {
    /// Whether its header has the keys and values of that in another file.
    pub fn has_header_of(&self, other: &str) -> bool {
        let table = |header: &str| header.parse::<toml::Table>().ok();
        other.split_once(SEPARATOR).is_some_and(|(other, _)| table(other) == table(&self.header))
    }
}

/// What the header says of a skill or an agent.
pub struct Label {
    pub section_type: SectionType,
    pub name: String,
    pub description: String,
    pub created_at: Timestamp,
}

pub fn type_name(section_type: SectionType) -> &'static str {
    match section_type {
        SectionType::Text => "text",
        SectionType::Code => "code",
        SectionType::Skill => "skill",
        SectionType::Agent => "agent",
    }
}

/// The file of a text or code section. It depends on the body alone, so two branches agree on it.
pub fn of_content(kbid: Id, body: &str) -> String {
    format!("{}{SEPARATOR}{body}", content_header(kbid.as_str(), body))
}

fn content_header(kbid: &str, body: &str) -> String {
    let (section_type, size) = (type_name(type_of_body(body)), body.len());
    format!("kbid = \"{kbid}\"\ntype = \"{section_type}\"\nsize = {size}")
}

/// The file of a skill or an agent. `text` is its template or its persona.
pub fn of_definition(label: &Label, text: &str, body: &str) -> String {
    let heading_tokens = count_words(&label.name);
    let body_tokens = count_words(&label.description) + count_words(text);
    // On one line, or a description could hold the separator.
    let quoted = |text: &str| TomlStringBuilder::new(text).as_basic().to_toml_value();
    let checksum = data_encoding::HEXLOWER.encode(&Sha256::digest(body));
    let header = [
        ("kbid", quoted(Id::of(body).as_str())),
        ("docids", "[]".to_owned()),
        ("type", quoted(type_name(label.section_type))),
        ("title", quoted(&label.name)),
        ("description", quoted(&label.description)),
        ("size", body.len().to_string()),
        ("token_count", body_tokens.to_string()),
        ("heading_token_count", heading_tokens.to_string()),
        ("body_token_count", body_tokens.to_string()),
        ("code_token_count", "0".to_owned()),
        ("created_at", quoted(&label.created_at.to_string())),
        ("checksum", quoted(&format!("sha256:{checksum}"))),
    ];
    let header = header.map(|(key, value)| format!("{key} = {value}")).join("\n");
    format!("{header}{SEPARATOR}{body}")
}

/// A header must stay valid under any analyser and any version of Unicode, so neither has a say.
fn count_words(text: &str) -> usize {
    let words = text.split(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).count()
}

/// The body that matches `kbid` in a file whose header may be damaged, and the time that it gives.
pub fn salvage(kbid: Id, file: &[u8]) -> Option<(&str, Option<Timestamp>)> {
    let last_line = file.iter().rposition(|&byte| byte == b'\n').map(|at| at + 1);
    let mut ends = last_line.into_iter().chain(0..=CONTENT_HEADER_BYTES);
    let (header, body) =
        ends.find_map(|end| file.split_at_checked(end).filter(|(_, it)| Id::of(it) == kbid))?;
    let time = String::from_utf8_lossy(header)
        .lines()
        .find_map(|line| line.strip_prefix("created_at = ")?.trim_matches('"').parse().ok());
    Some((str::from_utf8(body).ok()?, time))
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "type")]
    section_type: String,
    title: Option<String>,
    #[serde(default)]
    description: String,
    created_at: Option<Timestamp>,
}

pub fn parse(kbid: &str, bytes: Vec<u8>) -> Result<SectionFile, String> {
    let stamp = xxh3_64(&bytes);
    let text = String::from_utf8(bytes).map_err(|_| "not UTF-8")?;
    let (header, body) = text.split_once(SEPARATOR).ok_or("no `---` line after the header")?;
    if header == content_header(kbid, body) {
        return Ok(SectionFile {
            label: None,
            header: String::new(),
            body: body.to_owned(),
            stamp,
        });
    }
    let fields: Header =
        toml::from_str(header).map_err(|error| format!("bad header: {}", error.message()))?;
    let section_type = match fields.section_type.as_str() {
        "text" | "code" => return Err(WRONG_HEADER.into()),
        "skill" => SectionType::Skill,
        "agent" => SectionType::Agent,
        other => return Err(format!("unknown type {other:?}")),
    };
    let label = Label {
        section_type,
        name: fields.title.ok_or("bad header: no title")?,
        description: fields.description,
        created_at: fields.created_at.ok_or("bad header: no created_at")?,
    };
    Ok(SectionFile { label: Some(label), header: header.to_owned(), body: body.to_owned(), stamp })
}
