//! The files of the index. Whatever happens to them, the answers stay the same.

use std::fs;

use kbdb::operations::{Recall, Search};
use serde_json::{Value, from_value, json, to_value};

use super::mutation::{mutate, rounds};
use crate::support::{Sandbox, files_below};

#[test]
fn fuzz_index_segments() {
    let kb = Sandbox::with_each_kind_of_record();
    for number in 0..30 {
        kb.write(format!("docs/{number}.md"), format!("# Phase {number}\n\nthe moon waxes"));
    }
    kb.json(&["follow", "docs"]);
    kb.json(&["db", "rebuild"]);
    kb.json(&["worker", "stop"]);
    let answers = || -> [Value; 2] {
        let search = json!({ "query": "\"moon waxes\" OR pha* OR main OR sort", "limit": 50 });
        let (search, database) = (from_value::<Search>(search).unwrap(), kb.database());
        let recall = from_value::<Recall>(json!({ "ids": ["main.rs", "docs/7.md"], "depth": 3 }));
        let (found, recalled) = (database.run(&search), database.run(&recall.unwrap()));
        [to_value(found.unwrap()), to_value(recalled.unwrap())].map(Result::unwrap)
    };
    let expected = answers();
    let mut index = files_below(&kb.outside("cache/databases"));
    index.retain(|(path, _)| path.parent().unwrap().ends_with("index"));
    assert!(index.len() > 1 && expected[0]["total"].as_u64() > Some(30));
    rounds(12, |random| {
        let damaged = random.usize(..index.len());
        for (number, (path, bytes)) in index.iter().enumerate() {
            let mut bytes = bytes.clone();
            if number == damaged {
                mutate(&mut bytes, &["\0", "\u{7f}"], random);
            }
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(answers(), expected);
    });
}
