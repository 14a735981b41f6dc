//! What is embedded of a section.

use xxhash_rust::xxh3::Xxh3;

use crate::api::meaning::Passage;
use crate::definitions;
use crate::model::{Document, Section};

/// No document has a longer section. A skill's body may.
const TEXT_BYTES: usize = 16 << 10;

/// A skill or an agent starts with its card, in a window of its own, so that no body drowns it.
pub fn of(document: &Document, section: &Section) -> Passage {
    let (title, description) = (&document.about.title, &document.about.description);
    let prose = section.prose();
    let prose = &prose[..prose.floor_char_boundary(TEXT_BYTES)];
    let (heading, texts) = if document.id == section.place.kbid {
        let claims = definitions::profile(document).words();
        let card = format!("{description} {} {claims}", document.about.tags.join(" "));
        let body = prose.contains(char::is_alphanumeric).then(|| prose.to_owned());
        (title.replace(['-', '_'], " "), [card].into_iter().chain(body).collect())
    } else {
        // A long heading loses its end, so the nearest one comes before those above it.
        let own = section.place.headings.iter().rev().filter(|heading| *heading != title);
        let headings: Vec<_> = [title].into_iter().chain(own).map(String::as_str).collect();
        let text = if prose.trim().is_empty() { description } else { prose };
        (headings.join("\n"), vec![text.to_owned()])
    };
    let mut key = Xxh3::new();
    for part in [&heading].into_iter().chain(&texts) {
        key.update(part.as_bytes());
        key.update(&[0]);
    }
    Passage { key: key.digest(), heading, texts }
}
