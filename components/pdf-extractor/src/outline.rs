//! The bookmarks of a file (ISO 32000, 12.3).

use std::collections::{HashMap, HashSet};

use hayro_interpret::TransformExt;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object, ObjectIdentifier};
use hayro_interpret::kurbo::Point;

/// PDFDocEncoding from 0x80 to 0xA0. The rest of what it prints is as in Latin-1.
const UPPER_CODES: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";

pub struct Bookmark {
    pub title: String,
    /// From 1.
    pub level: usize,
    /// From 0.
    pub page: usize,
    /// From the top of the page.
    pub y: Option<f64>,
}

/// In the order of the outline, without those that lead nowhere.
pub fn read(pdf: &Pdf) -> Vec<Bookmark> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let Some(first) = catalog.get::<Dict>("Outlines").and_then(|it| it.get::<Dict>("First")) else {
        return Vec::new();
    };
    let pages = pdf.pages().iter().zip(0..);
    let pages: HashMap<_, usize> =
        pages.filter_map(|(page, number)| Some((page.raw().obj_id()?, number))).collect();
    let named = named_destinations(&catalog);
    let bookmark = |item: &Dict, level| {
        let target = item.get::<Object>("Dest").or_else(|| item.get::<Dict>("A")?.get("D"))?;
        let target = match target {
            Object::Name(name) => named.get(&*name)?.clone(),
            Object::String(name) => named.get(name.as_bytes())?.clone(),
            direct => direct,
        };
        let target = match target {
            Object::Dict(wrapper) => wrapper.get::<Array>("D")?,
            direct => direct.into_array()?,
        };
        let page = *pages.get(&ObjectIdentifier::from(target.raw_iter().next()?.as_obj_ref()?))?;
        let upright = pdf.pages()[page].initial_transform(true).to_kurbo();
        let y = top(&target).map(|top| (upright * Point::new(0.0, top.into())).y);
        let title = text(item.get::<object::String>("Title")?.as_bytes());
        (!title.trim().is_empty()).then_some(Bookmark { title, level, page, y })
    };
    let (mut bookmarks, mut waiting, mut seen) = (Vec::new(), vec![(first, 1)], HashSet::new());
    while let Some((item, level)) = waiting.pop() {
        if seen.insert(item.obj_id()) {
            bookmarks.extend(bookmark(&item, level));
            waiting.extend(item.get::<Dict>("Next").map(|next| (next, level)));
            waiting.extend(item.get::<Dict>("First").map(|child| (child, level + 1)));
        }
    }
    bookmarks
}

fn top(destination: &Array) -> Option<f32> {
    let mut parts = destination.iter::<Object>().skip(1);
    let kind: Name = parts.next()?.into_name()?;
    let place = match &*kind {
        b"XYZ" => 1,
        b"FitH" | b"FitBH" => 0,
        _ => return None,
    };
    parts.nth(place)?.into_f32()
}

fn named_destinations<'a>(catalog: &Dict<'a>) -> HashMap<Vec<u8>, Object<'a>> {
    let plain = catalog.get::<Dict>("Dests").unwrap_or_default();
    let mut named: HashMap<_, _> =
        plain.keys().filter_map(|name| Some((name.to_vec(), plain.get(&name)?))).collect();
    let tree = catalog.get::<Dict>("Names").and_then(|names| names.get::<Dict>("Dests"));
    let (mut waiting, mut seen) = (Vec::from_iter(tree), HashSet::new());
    while let Some(node) = waiting.pop() {
        let kids = node.get::<Array>("Kids");
        let kids = kids.iter().flat_map(|it| it.filter_iter::<Dict>());
        waiting.extend(kids.filter(|kid| seen.insert(kid.obj_id())));
        let Some(pairs) = node.get::<Array>("Names") else { continue };
        let mut pairs = pairs.iter::<Object>();
        while let (Some(Object::String(name)), Some(target)) = (pairs.next(), pairs.next()) {
            named.insert(name.as_bytes().to_vec(), target);
        }
    }
    named
}

/// A text string: Unicode after a byte order mark, and else PDFDocEncoding.
pub fn text(bytes: &[u8]) -> String {
    if encoding_rs::Encoding::for_bom(bytes).is_some() {
        return encoding_rs::UTF_8.decode(bytes).0.into_owned();
    }
    let upper = |byte: u8| UPPER_CODES.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| upper(byte).unwrap_or(byte.into())).collect()
}
