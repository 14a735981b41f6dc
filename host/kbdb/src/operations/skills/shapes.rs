//! What a skill consists of, and says of itself.

use data_encoding::HEXLOWER;
use kbdb_runtime::wit::{folders, skills};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::operations::shapes::mirrored;
use crate::operations::{SectionType, Ticket, is_default};
use crate::skills::{File, remotes};

/// A `{{placeholder}}` of a skill.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    /// What stands between the braces.
    pub name: String,
    /// What kind of value it expects.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub argument_type: Option<ArgumentType>,
    /// What to put there.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// A hint for whoever fills it in. Nothing fails without it.
    #[serde(skip_serializing_if = "is_default")]
    pub required: Option<bool>,
    /// Inserted where no value is given.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<String>,
}

mirrored! {
    /// A hint for whoever fills in an argument. Values are always inserted as text.
    ArgumentType = skills::ArgumentType { String = "string", Number = "number", Boolean = "boolean" }
}

mirrored! {
    /// Who decides that a skill is used.
    Trigger = folders::Trigger { Auto = "auto", Manual = "manual", Scheduled = "scheduled" }
}

/// Where a skill came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// A git repository, or a Commons.
    pub url: String,
    /// It is a Commons.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commons: bool,
    /// The folder in the repository, or the skill's name in the Commons.
    #[serde(alias = "sub_path")]
    pub sub_path: Option<String>,
    /// The branch or tag that updates follow.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The commit, or the kbid in the Commons.
    pub commit: Option<String>,
    /// The skill has another name here than there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed: bool,
}

/// A file of a skill, without its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListedFile {
    /// Relative to the skill's folder.
    pub path: String,
    /// In bytes.
    pub size: u32,
    /// It can be run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub executable: bool,
    /// In lower-case hexadecimal.
    pub sha256: String,
}

/// What a skill's frontmatter or `skill.yaml` says, and what its instructions show. What is empty is
/// left out of its JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    /// The name as it was written, if that is not the skill's name.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// The id in a `skill.yaml`.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// As it was written.
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<String>,
    /// As it was written.
    #[serde(skip_serializing_if = "is_default")]
    pub author: Option<String>,
    /// As it was written.
    #[serde(skip_serializing_if = "is_default")]
    pub license: Option<String>,
    /// What a person types after the skill's name.
    #[serde(skip_serializing_if = "is_default")]
    pub argument_hint: Option<String>,
    /// A template has none.
    #[serde(skip_serializing_if = "is_default")]
    pub trigger_type: Option<Trigger>,
    /// Searches can filter by them.
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// What it can do. Routing weighs them.
    #[serde(skip_serializing_if = "is_default")]
    pub capabilities: Vec<String>,
    /// Words of the tasks that it suits.
    #[serde(skip_serializing_if = "is_default")]
    pub keywords: Vec<String>,
    /// Phrases of tasks that it is never routed to.
    #[serde(skip_serializing_if = "is_default")]
    pub anti_patterns: Vec<String>,
    /// The domains that it is best at.
    #[serde(skip_serializing_if = "is_default")]
    pub specialisations: Vec<Specialisation>,
    /// Its own list, or else the numbered steps of its instructions.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Vec<String>,
    /// Requests that it is meant for.
    #[serde(skip_serializing_if = "is_default")]
    pub examples: Vec<Example>,
    /// What its instructions mention.
    #[serde(skip_serializing_if = "is_default")]
    pub dependencies: Vec<Dependency>,
}

/// A domain that a skill is best at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Specialisation {
    /// In a few words.
    pub domain: String,
    /// How much a task in it favours the skill, between 0 and 1.
    pub boost: f32,
}

/// A request that a skill is meant for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Example {
    /// What it shows.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// What is asked.
    pub input: String,
    /// What the skill gives.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<String>,
}

/// An `@mention` in a skill's instructions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Dependency {
    /// What follows the `@`.
    pub name: String,
    /// The kbid of the skill, or the docid of the document, that has the name. Nothing if none has.
    pub id: Option<String>,
    /// Whether a skill or a document has the name.
    #[serde(rename = "type")]
    pub section_type: Option<SectionType>,
}

impl Metadata {
    pub(super) fn new(
        it: folders::Metadata,
        dependencies: Vec<folders::Dependency>,
        is_folder: bool,
    ) -> Self {
        let example = |folders::Example { title, input, output }| Example { title, input, output };
        let specialisation =
            |folders::Specialisation { domain, boost }| Specialisation { domain, boost };
        Self {
            title: it.title,
            id: it.id,
            version: it.version,
            author: it.author,
            license: it.license,
            argument_hint: it.argument_hint,
            trigger_type: is_folder.then_some(it.trigger.into()),
            tags: it.tags,
            capabilities: it.capabilities,
            keywords: it.keywords,
            anti_patterns: it.anti_patterns,
            specialisations: it.specialisations.into_iter().map(specialisation).collect(),
            steps: it.steps,
            examples: it.examples.into_iter().map(example).collect(),
            dependencies: dependencies.into_iter().map(Dependency::from).collect(),
        }
    }
}

impl From<folders::Dependency> for Dependency {
    fn from(folders::Dependency { name, id, is_skill }: folders::Dependency) -> Self {
        let found = if is_skill { SectionType::Skill } else { SectionType::Text };
        Self { name, section_type: id.is_some().then_some(found), id }
    }
}

impl From<Argument> for skills::Argument {
    fn from(Argument { name, argument_type, description, required, default }: Argument) -> Self {
        Self { name, argument_type: argument_type.map(Into::into), description, required, default }
    }
}

impl From<skills::Argument> for Argument {
    fn from(it: skills::Argument) -> Self {
        let skills::Argument { name, argument_type, description, required, default } = it;
        Self { name, argument_type: argument_type.map(Into::into), description, required, default }
    }
}

impl From<folders::ListedFile> for ListedFile {
    fn from(folders::ListedFile { path, executable, size, sha256 }: folders::ListedFile) -> Self {
        Self { path, size, executable, sha256 }
    }
}

impl From<&File> for ListedFile {
    fn from(File { path, executable, bytes }: &File) -> Self {
        let sha256 = HEXLOWER.encode(&Sha256::digest(bytes));
        Self { path: path.clone(), size: bytes.len() as u32, executable: *executable, sha256 }
    }
}

impl From<folders::Provenance> for Ticket {
    fn from(it: folders::Provenance) -> Self {
        let folders::Provenance {
            url,
            commons,
            sub_path,
            reference,
            version,
            renamed,
            base,
            originals,
        } = it;
        let source = Source { url, commons, sub_path, reference, commit: version, renamed };
        Self {
            source,
            files: base.into_iter().collect(),
            originals: originals.into_iter().collect(),
        }
    }
}

/// As a team may see it.
impl From<Ticket> for folders::Provenance {
    fn from(Ticket { source, files, originals }: Ticket) -> Self {
        let Source { url, commons, sub_path, reference, commit, renamed } = source;
        let (url, base) = (remotes::public_name(&url), files.into_iter().collect());
        let originals = originals.into_iter().collect();
        Self { url, commons, sub_path, reference, version: commit, renamed, base, originals }
    }
}
