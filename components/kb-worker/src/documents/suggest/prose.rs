//! What a reader sees of Markdown, without its code and markup.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const BLANK_BYTES: usize = 40;

#[derive(Default)]
pub struct Prose {
    pub text: String,
    pub headings: Vec<String>,
    /// Those outside lists, quotes and tables, each as one line.
    pub paragraphs: Vec<String>,
    /// The items of numbered lists, and the size of their text.
    pub steps: usize,
    pub step_bytes: usize,
    /// Places to fill in, such as `{name}` and `{{name}}`.
    pub blanks: usize,
}

impl Prose {
    pub fn of(markdown: &str) -> Self {
        let (mut prose, mut open) = (Self::default(), Vec::new());
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            let is_hidden = matches!(open.last(), Some((Tag::CodeBlock(_) | Tag::Image { .. }, _)));
            match event {
                Event::Start(tag) => open.push((tag, prose.text.len())),
                Event::End(end) => {
                    let Some((_, start)) = open.pop() else { continue };
                    prose.close(end, start, &open);
                }
                Event::Text(words) if !is_hidden => {
                    prose.blanks += blanks(&words);
                    prose.text.push_str(&words);
                }
                Event::Code(words) => prose.text.push_str(&words),
                Event::SoftBreak | Event::HardBreak => prose.text.push(' '),
                _ => {}
            }
        }
        prose
    }

    /// Ends an element whose text began at `start`.
    fn close(&mut self, end: TagEnd, start: usize, around: &[(Tag, usize)]) {
        let line = || self.text[start..].split_whitespace().collect::<Vec<_>>().join(" ");
        match (end, around) {
            (TagEnd::Heading(_), _) => self.headings.push(line()),
            (TagEnd::Paragraph, []) => {
                self.paragraphs.extend(Some(line()).filter(|it| !it.is_empty()))
            }
            (TagEnd::Item, [(Tag::List(Some(_)), _)]) => {
                self.steps += 1;
                self.step_bytes += self.text.len() - start;
            }
            (TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell, _) => {}
            _ => return,
        }
        self.text.push('\n');
    }
}

fn blanks(text: &str) -> usize {
    let is_name = |name: &str| {
        (1..=BLANK_BYTES).contains(&name.len())
            && name.trim().chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
    };
    text.split('{')
        .skip(1)
        .filter(|it| it.split_once('}').is_some_and(|(it, _)| is_name(it)))
        .count()
}
