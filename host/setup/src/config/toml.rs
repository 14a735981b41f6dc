//! TOML. `toml_edit` only finds the spans here, since writing with it would change line ends and the
//! order of dotted keys.

use std::ops::Range;

use kbdb::{Error, Result};
use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Document, Item};

use super::{Keys, line_end, misshapen, refusal, splice};

const BOM: char = '\u{FEFF}';

pub fn get(text: &str, at: Keys) -> Result<Option<Value>> {
    let mut value: Value =
        toml_edit::de::from_document(parse(text)?).map_err(|it| refusal(it.message()))?;
    for (depth, key) in at.iter().enumerate() {
        let table = value.as_object_mut().ok_or_else(|| misshapen(&at[..depth], "a table"))?;
        let Some(next) = table.remove(*key) else { return Ok(None) };
        value = next;
    }
    Ok(Some(value))
}

pub fn set(text: &str, at: Keys, value: Value) -> Result<String> {
    let (key, table) = at.split_last().expect("a value has a key");
    let value = value.serialize(ValueSerializer::new()).expect("strings serialise");
    in_whole_lines(text, |text, line_end| {
        let document = parse(text)?;
        let line = format!("{key} = {value}{line_end}");
        let (range, new) = match (item(&document, at), item(&document, table)) {
            (Some(Item::Value(old)), _) => (old.span().expect("it was parsed"), value.to_string()),
            (None, Some(Item::Table(table))) if !table.is_implicit() => {
                let values = table.get_values().into_iter().filter_map(|(_, value)| value.span());
                let last = values.chain(table.span()).max_by_key(|span| span.end);
                let end = lines(text, last.expect("it has a header")).end;
                (end..end, line)
            }
            (None, None | Some(Item::Table(_))) => {
                let gap = if text.is_empty() { "" } else { line_end };
                (text.len()..text.len(), format!("{gap}[{}]{line_end}{line}", table.join(".")))
            }
            _ => return Err(unusual(table)),
        };
        let text = splice(text, [(range, &*new)]);
        // No header can add to an inline table, or to one that dotted keys made.
        parse(&text).map(drop).map_err(|_| unusual(table)).map(|()| text)
    })
}

pub fn remove(text: &str, at: Keys) -> Result<String> {
    let (key, table) = at.split_last().expect("a value has a key");
    in_whole_lines(text, |text, _| {
        let (document, mut doomed) = (parse(text)?, Vec::new());
        // In an inline table, the entry shares its lines with others.
        let table = item(&document, table).and_then(Item::as_table).ok_or_else(|| unusual(at))?;
        gather_lines(text, &table[*key], &mut doomed);
        Ok(splice(text, doomed.into_iter().map(|range| (range, ""))))
    })
}

fn parse(text: &str) -> Result<Document<String>> {
    Document::parse(text.to_owned()).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        refusal(format!("it is not valid TOML: {} on line {line}", error.message()))
    })
}

fn item<'a>(document: &'a Document<String>, at: Keys) -> Option<&'a Item> {
    at.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

/// The lines of an item's headers and values, with one empty line before each header.
fn gather_lines(text: &str, item: &Item, found: &mut Vec<Range<usize>>) {
    let tables: Vec<_> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        _ => return found.extend(item.span().map(|span| lines(text, span))),
    };
    for table in tables {
        if let Some(header) = table.span().filter(|_| !table.is_implicit()) {
            let Range { start, end } = lines(text, header.start..header.start + 1);
            let gap =
                text[..start].split_inclusive('\n').next_back().filter(|it| it.trim().is_empty());
            found.push(start - gap.map_or(0, str::len)..end);
        }
        table.iter().for_each(|(_, item)| gather_lines(text, item, found));
    }
}

/// Widens a span to whole lines.
fn lines(text: &str, Range { start, end }: Range<usize>) -> Range<usize> {
    let start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    start..text[end..].find('\n').map_or(text.len(), |at| end + at + 1)
}

/// Lets `edit` see a text without a byte order mark, in which every line ends. It also gets the
/// file's kind of line end.
fn in_whole_lines(text: &str, edit: impl FnOnce(&str, &str) -> Result<String>) -> Result<String> {
    let body = text.trim_prefix(BOM);
    let line_end = line_end(body);
    let lacking = if body.is_empty() || body.ends_with('\n') { "" } else { line_end };
    let edited = edit(&[body, lacking].concat(), line_end)?;
    Ok([&text[..text.len() - body.len()], edited.trim_suffix(lacking)].concat())
}

fn unusual(table: Keys) -> Error {
    let table = table.join(".");
    Error::invalid(format!("`{table}` cannot be edited among inline tables or dotted keys"))
        .hint(format!("nothing was changed; give each server a header, as in [{table}]"))
}
