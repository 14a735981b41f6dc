//! What every page knows: who asks, what they may do, and where they are.

use std::sync::Arc;

use axum::extract::{FromRequestParts, OriginalUri, Query, RawPathParams};
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use kbdb::Error;
use kbdb::access::Role;
use kbdb::operations::{Approve, Revise, ShelvedSkill, SkillSummary};
use serde::de::DeserializeOwned;

use super::address::{Address, encode};
use crate::{Caller, Failure, Result, Site};

pub struct Visit {
    pub caller: Caller,
    /// The path that all of the vault's pages lie under.
    pub base: String,
    pub address: Address,
    /// The route's `{id}` and `{*path}`, or else empty.
    pub id: String,
    pub rest: String,
    uri: Uri,
}

/// What a form has just done, for the next page to say. An address carries the key and never the
/// words, so that nobody can make a link that speaks for kbdb.
#[derive(Clone, Copy)]
pub struct Done(&'static str);

macro_rules! notices {
    ($($name:ident = $key:literal: $text:literal,)*) => {
        impl Done {
            $(pub const $name: Self = Self($key);)*

            fn text(key: &str) -> Option<&'static str> {
                match key { $($key => Some($text),)* _ => None }
            }
        }
    };
}

notices! {
    ADDED = "added": "Added. Your agents can find it now.",
    SAVED = "saved": "Saved.",
    RENAMED = "renamed": "Saved under the new name. The skill with the old name is still there.",
    RESTORED = "restored": "Restored.",
    DELETED = "deleted": "Deleted.",
    APPROVED = "approved": "Approved.",
    REJECTED = "rejected": "Rejected. Nothing was changed.",
    SHARED = "shared": "The Commons has this version now.",
    CURRENT = "current": "This skill is up to date.",
    COPIED = "copied": "Its instructions are in the library now. Approve this to remove the skill.",
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, site).await?;
        let Ok(OriginalUri(uri)) = OriginalUri::from_request_parts(parts, site).await;
        let named = RawPathParams::from_request_parts(parts, site).await;
        let named = named.map_err(|it| Error::invalid(it.body_text()))?;
        let part = |key| named.iter().find(|it| it.0 == key).map_or("", |it| it.1).to_owned();
        let address = Address { path: uri.path().into(), parameters: Query::try_from_uri(&uri)?.0 };
        Ok(Self {
            base: base_of(&caller),
            caller,
            address,
            id: part("id"),
            rest: part("path"),
            uri,
        })
    }
}

impl Visit {
    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(Query::try_from_uri(&self.uri)?.0)
    }

    pub fn in_vault(self, name: &str) -> Result<Self> {
        let caller = self.caller.in_vault(name)?;
        Ok(Self { base: base_of(&caller), caller, ..self })
    }

    pub fn is_owner(&self) -> bool {
        self.caller.role == Role::Owner
    }

    /// Whether they may change documents.
    pub fn may_write(&self) -> bool {
        self.caller.may::<Revise>()
    }

    /// Whether they may change skills.
    pub fn may_curate(&self) -> bool {
        self.caller.may::<Approve>()
    }

    pub fn may_update(&self, skill: &ShelvedSkill) -> bool {
        self.caller.commons().is_some() && skill.provenance.as_ref().is_some_and(|it| it.commons)
    }

    /// A form is refused to those who could not send it.
    pub fn require_writer(&self) -> Result<()> {
        self.caller.require(Role::needed_for::<Revise>())
    }

    pub fn require_curator(&self) -> Result<()> {
        self.caller.require(Role::needed_for::<Approve>())
    }

    /// The path and the label of each part of the site that they may open.
    pub fn tabs(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let tabs = [
            ("library", "Library", true),
            ("skills", "Skills", true),
            ("commons", "Commons", self.is_owner()),
            ("approvals", "Approvals", self.may_curate()),
        ];
        tabs.into_iter().filter(|(.., is_open)| *is_open).map(|(path, label, _)| (path, label))
    }

    /// The part of the site that this page is in.
    pub fn tab(&self) -> &str {
        match self.address.path.split('/').nth(3).unwrap_or_default() {
            "documents" | "sources" => "library",
            "builder" => "skills",
            own => own,
        }
    }

    pub fn notice(&self) -> Option<&'static str> {
        Done::text(self.address.get("done"))
    }

    pub fn document(&self, id: &str) -> String {
        format!("{}/documents/{}", self.base, encode(id))
    }

    pub fn skill(&self, name: &str) -> String {
        format!("{}/skills/{}", self.base, encode(name))
    }

    /// By its name, which outlasts an edit, unless another skill answers to that.
    pub fn listed_skill(&self, skill: &SkillSummary) -> String {
        self.skill(if skill.shadowed_by.is_some() { &skill.kbid } else { &skill.name })
    }
}

impl Done {
    /// Sends the browser to a page that says so.
    pub fn at(self, address: &str) -> Result<Response> {
        let mark = if address.contains('?') { '&' } else { '?' };
        Ok(Redirect::to(&format!("{address}{mark}done={}", self.0)).into_response())
    }
}

fn base_of(caller: &Caller) -> String {
    format!("/vaults/{}", caller.vault())
}
