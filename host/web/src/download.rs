//! Serves stored files so that none can run as script, whatever it holds or is called.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// Pixels are shown, text is shown as plain text, and all else is saved. HTML and SVG are text.
pub fn download(name: &str, bytes: Vec<u8>) -> Response {
    let name = name.rsplit('/').next().unwrap_or(name);
    let extension = name.rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase());
    let is_text = || !bytes.contains(&0) && str::from_utf8(&bytes).is_ok();
    let (media_type, disposition) = match extension.as_deref() {
        Some("png") => ("image/png", "inline"),
        Some("jpg" | "jpeg") => ("image/jpeg", "inline"),
        Some("gif") => ("image/gif", "inline"),
        Some("webp") => ("image/webp", "inline"),
        Some("avif") => ("image/avif", "inline"),
        Some("bmp") => ("image/bmp", "inline"),
        Some("pdf") => ("application/pdf", "attachment"),
        _ if is_text() => ("text/plain; charset=utf-8", "inline"),
        _ => ("application/octet-stream", "attachment"),
    };
    let name = utf8_percent_encode(name, NON_ALPHANUMERIC);
    let headers = [
        (CONTENT_TYPE, media_type.to_owned()),
        (CONTENT_DISPOSITION, format!("{disposition}; filename*=UTF-8''{name}")),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; frame-ancestors 'none'".to_owned()),
    ];
    (headers, bytes).into_response()
}
