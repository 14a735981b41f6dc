//! Paragraphs and tables as blocks of Markdown.

use markdown_writer::{self as markdown, one_line};
use roxmltree::Node;

use crate::numbering::Numbering;
use crate::package::Relations;
use crate::styles::{Role, Styles};
use crate::xml;

/// Properties, deleted text, and second renderings of what was read already.
const UNSEEN: [&str; 8] = ["pPr", "rPr", "sdtPr", "del", "moveFrom", "Fallback", "rt", "sectPr"];
/// The most columns that Word allows.
const COLUMNS: usize = 63;

pub struct Body {
    /// The first paragraph in the title's style.
    pub title: Option<String>,
    styles: Styles,
    numbering: Numbering,
}

enum Block {
    Text(String),
    Heading(String),
    Item { level: usize, text: String },
    Code(String),
    Table(String),
}

impl Body {
    pub fn new(styles: Styles, numbering: Numbering) -> Self {
        Self { title: None, styles, numbering }
    }

    pub fn read(&mut self, node: Node, links: &Relations) -> String {
        joined(&self.blocks(node, links))
    }

    /// The footnotes or endnotes, to follow the text.
    pub fn notes(&mut self, root: Node, kind: &str, links: &Relations) -> String {
        let notes = xml::children(root, kind).filter_map(|note| {
            let text = Some(one_line(&self.read(note, links))).filter(|it| !it.is_empty())?;
            Some(format!("\n\n{}: {text}", note_mark(kind, note)))
        });
        notes.collect()
    }

    fn blocks(&mut self, node: Node, links: &Relations) -> Vec<Block> {
        let mut blocks = Vec::new();
        for child in seen_children(node) {
            match xml::name(child) {
                "p" => self.paragraph(child, links, &mut blocks),
                "tbl" => self.table(child, links, &mut blocks),
                _ => blocks.extend(self.blocks(child, links)),
            }
        }
        blocks
    }

    fn paragraph(&mut self, node: Node, links: &Relations, blocks: &mut Vec<Block>) {
        let (mut text, mut boxes) = (String::new(), Vec::new());
        inline(node, links, &mut text, &mut boxes);
        let lines = |separator: &str| {
            let lines = text.lines().map(markdown::line).filter(|line| !line.is_empty());
            lines.collect::<Vec<_>>().join(separator)
        };
        match self.styles.role(node) {
            Role::Code => match blocks.last_mut() {
                Some(Block::Code(code)) => *code += &format!("\n{text}"),
                _ => blocks.push(Block::Code(text)),
            },
            Role::Contents => {}
            _ if text.trim().is_empty() => {}
            Role::Title => {
                blocks.push(Block::Heading(markdown::heading(1, &text)));
                self.title.get_or_insert(text);
            }
            Role::Heading(level) => blocks.push(Block::Heading(markdown::heading(level, &text))),
            Role::Item { list, level } => {
                let text = format!("{} {}", self.numbering.marker(list, level), lines(" "));
                blocks.push(Block::Item { level, text });
            }
            Role::Text => blocks.push(Block::Text(lines("  \n"))),
        }
        boxes.into_iter().for_each(|text_box| blocks.extend(self.blocks(text_box, links)));
    }

    /// A table that lays out a page has what no cell of Markdown can. It becomes blocks.
    fn table(&mut self, node: Node, links: &Relations, blocks: &mut Vec<Block>) {
        let mut rows = Vec::new();
        for row in nearest(node, "tr") {
            let mut cells = Vec::new();
            for cell in nearest(row, "tc") {
                cells.push(self.blocks(cell, links));
                let span = xml::number(cell, &["tcPr", "gridSpan"]).unwrap_or(1).clamp(1, COLUMNS);
                cells.resize_with(cells.len() + span - 1, Vec::new);
            }
            rows.push(cells);
        }
        let is_large =
            |it: &Block| matches!(it, Block::Heading(_) | Block::Code(_) | Block::Table(_));
        if rows.iter().all(|it| it.len() < 2) || rows.iter().flatten().flatten().any(is_large) {
            return blocks.extend(rows.into_iter().flatten().flatten());
        }
        let rows = rows.iter().map(|cells| cells.iter().map(|cell| joined(cell)).collect());
        blocks.push(Block::Table(markdown::table(&Vec::from_iter(rows))));
    }
}

fn joined(blocks: &[Block]) -> String {
    // The levels of the items that the next one may lie under.
    let (mut all, mut open) = (String::new(), Vec::new());
    for block in blocks {
        let is_in_list = !open.is_empty() && matches!(block, Block::Item { .. });
        all.push_str(if is_in_list { "\n" } else { "\n\n" });
        if !is_in_list {
            open.clear();
        }
        match block {
            Block::Text(text) | Block::Heading(text) | Block::Table(text) => all.push_str(text),
            Block::Code(code) => all.push_str(&markdown::code(code)),
            Block::Item { level, text } => {
                open.retain(|above| above < level);
                all += &format!("{}{text}", "    ".repeat(open.len().min(8)));
                open.push(*level);
            }
        }
    }
    all.trim_start().to_owned()
}

/// Gathers the text of a paragraph, and its text boxes.
fn inline<'a, 'i>(
    node: Node<'a, 'i>,
    links: &Relations,
    text: &mut String,
    boxes: &mut Vec<Node<'a, 'i>>,
) {
    for child in seen_children(node) {
        match xml::name(child) {
            "t" => text.push_str(child.text().unwrap_or_default()),
            "tab" | "ptab" => text.push('\t'),
            "br" | "cr" => text.push('\n'),
            "noBreakHyphen" => text.push('-'),
            "footnoteReference" => text.push_str(&note_mark("footnote", child)),
            "endnoteReference" => text.push_str(&note_mark("endnote", child)),
            "docPr" => text.extend(xml::attribute(child, "descr").map(|it| format!(" {it} "))),
            "txbxContent" => boxes.push(child),
            "hyperlink" => {
                let mut label = String::new();
                inline(child, links, &mut label, boxes);
                match xml::attribute(child, "id").and_then(|id| links.target(id)) {
                    Some(url) if url != label && !label.trim().is_empty() => {
                        *text += &format!("[{label}]({})", url.replace(' ', "%20"));
                    }
                    _ => text.push_str(&label),
                }
            }
            _ => inline(child, links, text, boxes),
        }
    }
}

fn note_mark(kind: &str, node: Node) -> String {
    format!("[^{}{}]", &kind[..1], xml::attribute(node, "id").unwrap_or_default())
}

fn seen_children<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    let is_hidden = |run: Node| {
        let vanish = xml::child(run, "rPr").and_then(|it| xml::child(it, "vanish"));
        vanish.is_some_and(|it| !matches!(xml::attribute(it, "val"), Some("0" | "false" | "off")))
    };
    node.children()
        .filter(move |it| it.is_element() && !UNSEEN.contains(&xml::name(*it)) && !is_hidden(*it))
}

/// The elements of a name below a node, also inside wrappers such as content controls.
fn nearest<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Vec<Node<'a, 'i>> {
    let found = |it| if xml::name(it) == name { vec![it] } else { nearest(it, name) };
    seen_children(node).flat_map(found).collect()
}
