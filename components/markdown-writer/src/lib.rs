//! The pieces of Markdown that extractors write.
//!
//! The text is searched and shown in snippets as it is written, so only what could change the
//! outline of a document is escaped.

/// What a file says of itself. Empty if that is nothing.
pub fn frontmatter(title: &str, description: &str) -> String {
    let field = |(key, value): (&str, &str)| {
        let value = one_line(value).replace('\'', "''");
        (!value.is_empty()).then(|| format!("{key}: '{value}'\n"))
    };
    let fields = [("title", title), ("description", description)].into_iter().filter_map(field);
    match fields.collect::<String>() {
        fields if fields.is_empty() => fields,
        fields => format!("---\n{fields}---\n\n"),
    }
}

/// `level` counts from 1.
pub fn heading(level: usize, text: &str) -> String {
    let text = one_line(text);
    // A final run of these would be taken for decoration.
    let close = if text.ends_with('#') { " #" } else { "" };
    format!("{} {text}{close}", "#".repeat(level.clamp(1, 6)))
}

/// A line that starts no heading, quote, rule, code or HTML.
pub fn line(text: &str) -> String {
    let text = one_line(text);
    let is_rule = !text.is_empty() && text.chars().all(|c| "-=_*+ ".contains(c));
    let is_fence = text.starts_with("```") || text.starts_with("~~~");
    match is_rule || is_fence || text.starts_with(['#', '>', '<']) {
        true => format!("\\{text}"),
        false => text,
    }
}

/// The first row is the header. Short rows stay short, but for that one.
pub fn table(rows: &[Vec<String>]) -> String {
    let Some((header, body)) = rows.split_first() else { return String::new() };
    let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
    let mut header = header.clone();
    header.resize(columns, String::new());
    let rule = vec!["---".to_owned(); columns];
    let row = |cells: &Vec<String>| {
        let cells = cells.iter().map(|cell| one_line(cell).replace('|', "\\|"));
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    [&header, &rule].into_iter().chain(body).map(row).collect::<Vec<_>>().join("\n")
}

pub fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
