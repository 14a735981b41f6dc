//! A plugin's extractor teaches `learn` and `follow` a format.

use crate::support::{Sandbox, string};

#[test]
fn followed_files_come_and_go_with_their_extractor() {
    let kb = Sandbox::with_tides();
    kb.write("docs/a.orders", "a walrus\n!setting animal");
    kb.json(&["follow", "docs"]);
    assert!(kb.found("source", "walrus").is_empty());

    kb.install(&kb.plugin_with("reader", "extractor", "settings.animal.default = \"seal\"")).json();
    assert_eq!(kb.found("source", "walrus AND seal"), ["docs/a.orders"]);
    kb.json(&["component", "set", "reader", "--set", "animal=otter"]);
    assert_eq!(kb.found("source", "otter -seal"), ["docs/a.orders"]);

    kb.json(&["plugin", "remove", "reader"]);
    assert!(kb.found("source", "walrus").is_empty());
}

#[test]
fn a_file_that_makes_it_fail_is_skipped_and_what_it_read_outlives_it() {
    let kb = Sandbox::with_tides();
    kb.install(&kb.plugin_with("reader", "extractor", "seconds = 3")).json();
    let files =
        [("a", "!loop"), ("b", "!read docs/d.orders"), ("c", "!allocate 1500"), ("d", "a walrus")];
    files.iter().for_each(|(name, text)| drop(kb.write(format!("docs/{name}.orders"), text)));
    let learned = kb.json(&["learn", "docs"]);
    let skipped = learned["skipped"].as_array().unwrap();
    assert_eq!((skipped.len(), &learned["documents"]), (3, &1.into()));
    assert!(skipped.iter().all(|it| string(&it["reason"]).contains("the reader component")));

    kb.json(&["plugin", "remove", "reader"]);
    assert_eq!(kb.found("source", "walrus"), ["docs/d.orders"]);
    kb.assert_whole();
}
