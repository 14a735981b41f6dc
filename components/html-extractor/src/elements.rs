//! What becomes of each element, where that differs from plain conversion.

use htmd::HtmlToMarkdown;
use htmd::element_handler::{Context, Element, HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};

/// Conversion recurses, and this much fits its stack.
pub const DEPTH: usize = 256;

const UNSEEN: [&str; 10] =
    ["button", "head", "iframe", "nav", "noframes", "script", "select", "style", "svg", "template"];
const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
/// The most columns that a cell may span, as in browsers.
const SPAN: usize = 1000;

pub fn converter() -> HtmlToMarkdown {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(DEPTH),
        ..Options::default()
    };
    HtmlToMarkdown::builder()
        .options(options)
        .scripting_enabled(false)
        .skip_tags(UNSEEN.into())
        .add_handler(vec!["aside", "div", "section", "ul"], unless_navigation)
        .add_handler(vec!["a"], link)
        .add_handler(vec!["img"], image)
        .add_handler(vec!["table"], table)
        .build()
}

/// Whether a node is this element, with this value of an attribute.
pub fn has(node: &Node, tag: &str, attribute: &str, value: &str) -> bool {
    node.tag_name() == Some(tag)
        && node.attr(attribute).is_some_and(|it| it.eq_ignore_ascii_case(value))
}

fn unless_navigation(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    (!has(element.node, element.tag, "role", "navigation")).then(|| handlers.fallback(element))?
}

/// A link within the page leaves its text, unless that is only a mark such as `¶`.
fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let leads_away = element.node.attr("href").is_some_and(|target| {
        !["#", "javascript:", "data:"].iter().any(|start| target.starts_with(start))
    });
    if leads_away && element.node.find(|it| is_any(it, &HEADINGS)).is_none() {
        return handlers.fallback(element);
    }
    let content = handlers.walk_children(element.node, element.context);
    let is_mark = matches!(content.content.trim(), "¶" | "§" | "#" | "\\#" | "🔗" | "\u{200B}");
    (!is_mark).then_some(content)
}

/// Its file does not come along, so only its description is of use.
fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    Some(markdown_writer::line(&element.node.attr("alt")?).into())
}

/// A table that lays out a page, or holds code, has what no cell of Markdown can. It becomes blocks.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let (mut rows, mut captions) = (Vec::new(), Vec::new());
    for child in children(element.node) {
        match child.tag_name() {
            Some("caption") => captions.push(child),
            Some("thead" | "tbody" | "tfoot") => rows.extend(children(&child)),
            _ => {}
        }
    }
    let rows = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(children(row))));
    let is_block = |it: &Node| is_any(it, &HEADINGS) || is_any(it, &["pre", "table"]);
    let is_layout = rows.iter().all(|cells| cells.len() < 2)
        || rows.iter().flatten().any(|cell| cell.find(is_block).is_some());
    let text = |node: &Node| handlers.walk_children_content(node, Context::BLOCK).trim().to_owned();
    let mut blocks = Vec::from_iter(captions.iter().map(text));
    if is_layout {
        blocks.extend(rows.iter().flatten().map(text));
    } else {
        let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
        let row = |cells: &Vec<Node>| {
            let (mut row, mut spare) = (Vec::new(), (columns - cells.len()).min(SPAN));
            for cell in cells {
                let span = cell.attr("colspan").and_then(|it| it.parse::<usize>().ok());
                let empty = span.unwrap_or(1).saturating_sub(1).min(spare);
                spare -= empty;
                row.push(text(cell));
                row.resize(row.len() + empty, String::new());
            }
            row
        };
        blocks.push(markdown_writer::table(&Vec::from_iter(rows.iter().map(row))));
    }
    blocks.retain(|block| !block.is_empty());
    Some(format!("\n\n{}\n\n", blocks.join("\n\n")).into())
}

fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let all = std::iter::successors(node.first_child(), Node::next_sibling);
    all.filter(|it| it.tag_name().is_some() && !is_any(it, &UNSEEN))
}

fn is_any(node: &Node, tags: &[&str]) -> bool {
    node.tag_name().is_some_and(|tag| tags.contains(&tag))
}
