//! Writes lines as paragraphs, lists and tables. A line stays a line, so each has one page.

use markdown_writer as markdown;

use crate::letters::is_unspaced;
use crate::lines::{Line, Page};

/// How much wider than usual the gap before a paragraph is.
const PARAGRAPH_GAP: f64 = 1.25;
/// The last two are where the Symbol and Wingdings fonts have theirs.
const BULLETS: [char; 9] = ['•', '◦', '▪', '■', '●', '○', '‣', '\u{F0B7}', '\u{F0A7}'];
/// The dots that lead to a page number, in a table of contents.
const LEADERS: [&str; 2] = [" . . . .", "......"];

/// Answers with the text, and the line on which each page starts.
pub fn write(mut text: String, pages: &[Page]) -> (String, Vec<u32>) {
    let spacing = usual_spacing(pages);
    let (mut page_starts, mut counted, mut line_number) = (Vec::new(), 0, 1);
    // The last line, if a paragraph can go on from it.
    let mut open: Option<&Line> = None;
    for page in pages {
        end_line(&mut text);
        line_number += text[counted..].matches('\n').count() as u32;
        counted = text.len();
        page_starts.push(line_number);
        for run in page.lines.chunk_by(are_rows) {
            match run {
                [line @ Line { heading: None, .. }] => {
                    let is_new = open.is_none_or(|last| starts_paragraph(last, line, spacing));
                    add_line(&mut text, &as_markdown(line), is_new);
                }
                [line @ Line { heading: Some(level), .. }] => {
                    add_line(&mut text, &markdown::heading(*level, &line.text()), true);
                }
                rows => {
                    let cells = |row: &Line| row.cells.iter().map(|it| shorn(&it.text)).collect();
                    let rows = Vec::from_iter(rows.iter().map(cells));
                    add_line(&mut text, &markdown::table(&rows), true);
                }
            }
            open = Some(&run[0]).filter(|line| run.len() == 1 && line.heading.is_none());
        }
    }
    (text, page_starts)
}

fn add_line(text: &mut String, line: &str, is_new_block: bool) {
    if is_new_block || !(text.ends_with(is_unspaced) && line.starts_with(is_unspaced)) {
        end_line(text);
    }
    if is_new_block && !text.is_empty() && !text.ends_with("\n\n") {
        text.push('\n');
    }
    text.push_str(line);
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

fn as_markdown(line: &Line) -> String {
    let text = shorn(&line.text());
    match text.strip_prefix(BULLETS) {
        Some(item) => format!("- {}", markdown::line(item)),
        None => markdown::line(&text),
    }
}

fn shorn(text: &str) -> String {
    match LEADERS.iter().find_map(|leader| text.split_once(leader)) {
        Some((entry, page)) => format!("{entry} … {}", page.trim_start_matches(['.', ' '])),
        None => text.to_owned(),
    }
}

/// Two lines are rows of a table if their cells lie under each other.
fn are_rows(row: &Line, next: &Line) -> bool {
    let is_row = |line: &Line| {
        let is_marker = |text: &str| text.starts_with(BULLETS) || text.ends_with(['.', ')']);
        let is_item =
            matches!(&line.cells[..], [it, _] if it.text.len() <= 3 && is_marker(&it.text));
        line.cells.len() > 1 && !line.is_monospaced && !is_item
    };
    let mut columns = row.cells.iter().zip(&next.cells);
    is_row(row)
        && is_row(next)
        && row.cells.len() == next.cells.len()
        && (0.0..row.size * 3.5).contains(&(next.y - row.y))
        && columns.all(|(a, b)| a.left < b.right && b.left < a.right)
}

fn starts_paragraph(last: &Line, line: &Line, spacing: f64) -> bool {
    let gap = (line.y - last.y) / line.size.max(last.size);
    let ends_sentence = last.text().ends_with(['.', '!', '?', ':', '。']);
    let is_indented = line.left() > last.left() + line.size && last.right() < line.right();
    // Going up means a new column or page.
    gap > spacing * PARAGRAPH_GAP || (ends_sentence && (gap < 0.0 || is_indented))
}

/// The distance between the lines of a paragraph, in font sizes.
fn usual_spacing(pages: &[Page]) -> f64 {
    let pairs = pages.iter().flat_map(|page| page.lines.windows(2));
    let gaps = pairs.map(|pair| (pair[1].y - pair[0].y) / pair[1].size);
    let mut gaps = Vec::from_iter(gaps.filter(|gap| (0.9..2.6).contains(gap)));
    gaps.sort_by(f64::total_cmp);
    // Where paragraphs are short, most gaps lie between them.
    gaps.get(gaps.len() / 4).copied().unwrap_or(1.2)
}
