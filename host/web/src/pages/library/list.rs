//! The library's cards.

use askama::Template;
use axum::response::Response;
use kbdb::operations::{Browse, Kind, Order, SectionType, Shelf};
use serde::Deserialize;

use crate::Result;
use crate::pages::address::PAGE;
use crate::pages::search::{Hits, Shown};
use crate::pages::{Visit, show};

const MAX_FOLDERS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filters {
    kind: Option<Kind>,
    tag: Option<String>,
    folder: String,
    incomplete: bool,
    order: Order,
}

#[derive(Template)]
#[template(path = "library/list.html")]
struct Library {
    visit: Visit,
    shown: Shown<Shelf>,
}

pub async fn library(visit: Visit) -> Result<Response> {
    let Filters { kind, tag, folder, incomplete, order } = visit.query()?;
    let (offset, limit) = (visit.address.offset(), Some(PAGE));
    let browse = Browse { kind, tag, folder, incomplete, order, offset, limit };
    let shown = match Hits::of(&visit, &[SectionType::Text, SectionType::Code]).await? {
        Some(hits) => Shown::Hits(hits),
        None => Shown::Cards(visit.caller.run(browse).await?),
    };
    show(Library { visit, shown })
}

impl Library {
    /// Nothing at the top.
    fn parent(&self) -> Option<&str> {
        let folder = Some(self.visit.address.get("folder")).filter(|it| !it.is_empty())?;
        Some(folder.rsplit_once('/').map_or("", |(parent, _)| parent))
    }

    fn href_of_child(&self, name: &str) -> String {
        let folder = format!("{}/{name}", self.visit.address.get("folder"));
        self.visit.address.with("folder", folder.trim_start_matches('/'))
    }
}
