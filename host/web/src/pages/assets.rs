//! The stylesheet, the scripts and the icon. Their address changes whenever one of them does, so a
//! browser keeps them for good.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use data_encoding::HEXLOWER;
use kbdb::{Code, Error};
use sha2::{Digest, Sha256};

use crate::Result;

macro_rules! asset {
    ($name:literal, $media_type:literal, $($path:expr),+) => {
        ($name, $media_type, concat!($(include_str!(concat!("../../assets/", $path))),+))
    };
    ($script:literal) => {
        asset!($script, "text/javascript; charset=utf-8", concat!("script/", $script))
    };
}

const ASSETS: &[(&str, &str, &str)] = &[
    asset!("icon.svg", "image/svg+xml", "icon.svg"),
    asset!(
        "style.css",
        "text/css; charset=utf-8",
        "style/base.css",
        "style/layout.css",
        "style/controls.css",
        "style/cards.css",
        "style/prose.css"
    ),
    asset!("main.js"),
    asset!("dialog.js"),
    asset!("editor.js"),
    asset!("live.js"),
    asset!("mentions.js"),
    asset!("page.js"),
    asset!("upload.js"),
];

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hash = ASSETS.iter().fold(Sha256::new(), |hash, (_, _, text)| hash.chain_update(text));
    HEXLOWER.encode(&hash.finalize()[..6])
});

pub fn folder() -> String {
    format!("/assets/{}", *VERSION)
}

pub async fn serve(Path((version, name)): Path<(String, String)>) -> Result<Response> {
    let found = ASSETS.iter().find(|(own, ..)| *own == name && version == *VERSION);
    let (_, media_type, text) =
        found.ok_or_else(|| Error::new(Code::NotFound, "there is no such asset"))?;
    let headers = [(CONTENT_TYPE, *media_type), (CACHE_CONTROL, "max-age=31536000, immutable")];
    Ok((headers, *text).into_response())
}
