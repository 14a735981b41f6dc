use super::{markdown, refusal};
use crate::support::Sandbox;

#[test]
fn a_page_keeps_its_structure_and_loses_its_machinery() {
    let kb = Sandbox::new();
    let page = r##"<!doctype html><title>Bob's &amp; co</title><meta name=Description content="Tides.">
        <style>p { color: red }</style><script src="a.js"/><nav><a href="/">Home</a></nav>
        <h1>Tides<a href="#tides">¶</a></h1><script>track()</script>
        <p>Set max_wave_height, as in <a href="moon.html">the moon</a>.<img alt="A chart" src="data:,x">
        <ul><li>High<ol><li>Spring</ol><li>Low</ul>
        <table><tr><td>Port<td>Range<tr><td>Dover<td>6 | 7</table>
        <table><tr><td><h2>Laid out</h2><pre># no_heading</pre><td>aside</table>"##;
    let expected = "---\ntitle: 'Bob''s & co'\ndescription: 'Tides.'\n---\n\n# Tides\n\n\
        Set max_wave_height, as in [the moon](moon.html).A chart \n\n- High\n  1. Spring\n- Low\n\n\
        | Port | Range |\n| --- | --- |\n| Dover | 6 \\| 7 |\n\n\
        ## Laid out\n\n```\n# no_heading\n```\n\naside";
    assert_eq!(markdown(&kb, "tides.HTM", page), expected);
    let hit = &kb.json(&["search", "no_heading"])["results"][0];
    assert_eq!(hit["headings"], serde_json::json!(["Bob's & co", "Tides", "Laid out"]));
}

#[test]
fn a_page_reads_the_same_in_any_encoding() {
    let kb = Sandbox::new();
    let utf_16 = |unit: fn(u16) -> [u8; 2]| {
        Vec::from_iter("\u{FEFF}<meta charset=latin1>\r\n<p>café".encode_utf16().flat_map(unit))
    };
    let late = format!("<!--{}--><meta charset=koi8-r><p>", " ".repeat(2000));
    let equiv = b"<META HTTP-EQUIV=Content-Type CONTENT='text/html; Charset=Shift_JIS'>\x8C\x8E";
    for (page, text) in [
        (utf_16(u16::to_le_bytes), "café"),
        (utf_16(u16::to_be_bytes), "café"),
        ("\u{FEFF}<p>café".into(), "café"),
        ("<meta charset=latin1><p>café".into(), "café"),
        (b"<meta charset=iso-8859-1><p>\x93caf\xE9\x94".into(), "“café”"),
        (b"<p>Un caf\xE9 et une cr\xE8me br\xFBl\xE9e".into(), "Un café et une crème brûlée"),
        (b"<?xml version='1.0' encoding='ISO-8859-7'?><p>\xE1".into(), "α"),
        (b"<meta charset=iso-2022-jp><p>\x1B$B7n\x1B(B".into(), "月"),
        (equiv.into(), "月"),
        ([late.as_bytes(), b"\xC4\xC1"].concat(), "да"),
    ] {
        assert_eq!(markdown(&kb, "page.html", page), text);
    }
}

#[test]
fn a_page_that_cannot_be_read_is_named_with_its_cause() {
    let kb = Sandbox::new();
    assert!(
        refusal(&kb, "app.html", "<div id=app></div><script>go()</script>").contains("no text")
    );
    assert!(refusal(&kb, "logo.html", b"\x89PNG\0\0").contains("binary"));
    assert!(refusal(&kb, "deep.html", "<div>".repeat(300) + "x").contains("limit of 256"));
    assert_eq!(markdown(&kb, "deep.html", "<div>".repeat(250) + "x"), "x");
}
