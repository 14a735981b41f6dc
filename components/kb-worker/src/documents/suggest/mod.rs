//! Describes a text from its content, so that a person only has to confirm. What the text says of
//! itself comes first.

mod prose;
mod tags;

use super::draft::{Draft, Given, Source};
use crate::api::documents::Suggestion;
use crate::error::Result;
use crate::model::{Kind, shorten};
use crate::split::links::stem;
use crate::split::{self, Format, frontmatter};
use prose::Prose;

/// Enough to tell what a long text is about.
const SAMPLE_BYTES: usize = 256 << 10;
const DESCRIPTION_CHARACTERS: usize = 240;
/// A shorter paragraph is more often a byline or a date than a statement.
const STATEMENT_CHARACTERS: usize = 60;
const LEAST_STEPS: usize = 3;
const LEAST_BLANKS: usize = 3;

pub fn suggest(name: &str, text: &str, format: Format) -> Result<Suggestion> {
    let draft = Draft::new(text, format, Source::File(name.to_owned()), Given::default())?;
    let (_, own) = frontmatter::read(&draft.content.frontmatter);
    let body = split::join("", &draft.sections);
    let prose = Prose::of(&body[..body.floor_char_boundary(SAMPLE_BYTES)]);
    let about = draft.content.about;

    let has_steps = prose.steps >= LEAST_STEPS;
    let is_steps = has_steps && prose.step_bytes * 3 >= prose.text.len();
    let is_skill = (own.name.is_some() && own.description.is_some())
        || is_steps
        || (prose.blanks > 0 && has_steps);
    let title = match about.title == stem(name) {
        true => {
            own.name.unwrap_or_else(|| split::as_heading(&about.title.replace(['_', '-'], " ")))
        }
        false => about.title,
    };
    let lower_title = title.to_lowercase();
    let kind = own.kind.unwrap_or(match () {
        () if lower_title.ends_with("template") => Kind::Template,
        () if is_steps || lower_title.starts_with("how to ") => Kind::Procedure,
        () if prose.blanks >= LEAST_BLANKS && prose.blanks * 200 >= prose.text.len() => {
            Kind::Template
        }
        () => Kind::Reference,
    });
    Ok(Suggestion {
        description: own.description.unwrap_or_else(|| description(&prose)),
        tags: if about.tags.is_empty() { tags::of(&title, &prose) } else { about.tags },
        kind: kind.into(),
        title,
        is_skill,
    })
}

/// The first paragraph that states something, up to the last sentence that fits.
fn description(prose: &Prose) -> String {
    let is_statement = |it: &&String| {
        it.chars().count() >= STATEMENT_CHARACTERS && it.contains(['.', '。']) && !it.contains('©')
    };
    let Some(paragraph) = prose.paragraphs.iter().find(is_statement).or(prose.paragraphs.first())
    else {
        return String::new();
    };
    let start = shorten(paragraph, DESCRIPTION_CHARACTERS);
    let ends = [". ", "。"].map(|end| start.rfind(end).map(|at| at + end.trim_end().len()));
    match ends.into_iter().flatten().max().filter(|_| start != *paragraph) {
        Some(end) if end >= STATEMENT_CHARACTERS => start[..end].to_owned(),
        _ => start,
    }
}
