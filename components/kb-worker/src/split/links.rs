//! Links in one spelling, so that a link and its target can be matched as strings.
//!
//! A link is `TARGET#ANCHOR`. The target is a path from the project root, or `[[` and a name. The
//! anchor may be empty.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

const WIKI: &str = "[[";
const MAX_LINK_BYTES: usize = 1_000;

pub enum Target<'a> {
    Path(&'a str),
    Name(&'a str),
}

/// `from` is the path of the document that holds the link.
pub fn from_url(url: &str, from: Option<&str>) -> Option<String> {
    let (path, fragment) = url.split_once('#').unwrap_or((url, ""));
    let path = path.split('?').next()?;
    if path.contains(':') || path.starts_with("//") || url.len() > MAX_LINK_BYTES {
        return None;
    }
    let anchor = anchor(&percent_decode_str(fragment).decode_utf8_lossy());
    if path.is_empty() {
        return Some(format!("{}#{anchor}", canonical_path(from?)));
    }
    Some(format!("{}#{anchor}", resolve(&percent_decode_str(path).decode_utf8_lossy(), from)?))
}

/// Nothing if the path leaves the project.
fn resolve(path: &str, from: Option<&str>) -> Option<String> {
    let folder = from.filter(|_| !path.starts_with('/')).and_then(|from| from.rsplit_once('/'));
    let mut parts = Vec::new();
    for part in folder.map_or("", |(folder, _)| folder).split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(canonical_path(&parts.join("/")))
}

pub fn from_wiki(written: &str, from: Option<&str>) -> Option<String> {
    // In a table, the `|` before a label is written `\|`.
    let mut parts = written.trim_end_matches('\\').split('#');
    let target = match parts.next()?.trim() {
        _ if written.len() > MAX_LINK_BYTES => return None,
        "" => canonical_path(from?),
        page if page.starts_with("./") || page.starts_with("../") => resolve(page, from)?,
        page => to_name(page.trim_suffix(".md").trim_start_matches('/')),
    };
    Some(format!("{target}#{}", anchor(parts.next_back().unwrap_or_default())))
}

pub fn parse(link: &str) -> Option<(Target<'_>, &str)> {
    let (target, anchor) = link.rsplit_once('#')?;
    Some((target.strip_prefix(WIKI).map_or(Target::Path(target), Target::Name), anchor))
}

/// The target of a `[[name]]`.
pub fn to_name(name: &str) -> String {
    format!("{WIKI}{}", canonical_name(name))
}

/// Sites and editors disagree on the punctuation in anchors, so only letters and digits count.
pub fn anchor(heading: &str) -> String {
    canonical_name(heading).chars().filter(|c| c.is_alphanumeric()).collect()
}

pub fn canonical_path(path: &str) -> String {
    if path.is_ascii() { path.to_owned() } else { path.nfc().collect() }
}

/// For titles, tags and the names of files.
pub fn canonical_name(name: &str) -> String {
    canonical_path(&name.trim().to_lowercase())
}

/// A file's name without its folder and extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// The names that a file answers to: its stem, and that with more and more of its folders.
pub fn names_of(path: &str) -> impl Iterator<Item = String> {
    let last = path.rfind('/').map_or(0, |at| at + 1);
    let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
    starts.map(move |start| canonical_name(&path[start..last + stem(path).len()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_resolve_from_their_document() {
        let url = |url| from_url(url, Some("docs/a/b.md"));
        assert_eq!(url("../My%20Note.md?x=1#Set-up").as_deref(), Some("docs/My Note.md#setup"));
        assert_eq!(url("/README.md").as_deref(), Some("README.md#"));
        assert_eq!(url("#top").as_deref(), Some("docs/a/b.md#top"));
        assert_eq!(url("https://example.com/a.md"), None);
        assert_eq!(url("../../../outside.md"), None);
        assert_eq!(
            from_wiki("Notes/My Note#Set up", None).as_deref(),
            Some("[[notes/my note#setup")
        );
    }
}
