//! Pages of a sorted list. A cursor holds the last key, so a change between two pages neither
//! repeats nor hides an item that stayed.

use rmcp::ErrorData;
use rmcp::model::PaginatedRequestParams;

const PAGE_ITEMS: usize = 100;
/// The official TypeScript client gives up after 64 pages, so a long list gets larger ones.
const MOST_PAGES: usize = 50;
const CURSOR: &str = "after:";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    First,
    Further,
}

impl Page {
    pub fn of(request: &Option<PaginatedRequestParams>) -> Self {
        let cursor = request.as_ref().and_then(|request| request.cursor.as_ref());
        cursor.map_or(Self::First, |_| Self::Further)
    }
}

/// The page that a request asks for, and the cursor of the next.
pub fn page<T>(
    mut items: Vec<T>,
    key: impl Fn(&T) -> &str,
    request: Option<PaginatedRequestParams>,
) -> Result<(Vec<T>, Option<String>), ErrorData> {
    let size = PAGE_ITEMS.max(items.len().div_ceil(MOST_PAGES));
    if let Some(cursor) = request.and_then(|request| request.cursor) {
        let last = cursor.strip_prefix(CURSOR).ok_or_else(foreign_cursor)?;
        items.retain(|item| key(item) > last);
    }
    let has_more = items.len() > size;
    items.truncate(size);
    let next = items.last().filter(|_| has_more).map(|last| format!("{CURSOR}{}", key(last)));
    Ok((items, next))
}

/// For a list that has one page.
pub fn refuse_cursor(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    request.and_then(|request| request.cursor).map_or(Ok(()), |_| Err(foreign_cursor()))
}

fn foreign_cursor() -> ErrorData {
    ErrorData::invalid_params("this list gave no such cursor; start again without one", None)
}
