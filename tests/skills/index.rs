//! `skill index` with its read-only folders, and `skill disable`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{
    assert_names, contents, export, install, install_mine, learn, paths, register, set_mode, text,
    write_skill,
};
use crate::support::{Sandbox, column, files_below, string};

fn index(kb: &Sandbox) -> String {
    kb.run(&["skill", "index"]).text()
}

/// The `SKILL.md` of each skill in the index.
fn locations(kb: &Sandbox) -> Vec<PathBuf> {
    let paths = column(&kb.json(&["skill", "index", "--json"])["skills"], "path");
    paths.into_iter().map(Into::into).collect()
}

#[test]
fn the_index_names_what_answers_and_stays_the_same_while_that_does() {
    let kb = Sandbox::bare();
    assert_eq!(index(&kb), "");
    install(&kb, "tidy", "Hidden.");
    install_mine(&kb, "tidy", "My own.");
    learn(&kb, "greet", "Hello.", &["--description=a <b>\n& </available_skills>"]).json();
    let [greet, tidy] = locations(&kb).try_into().unwrap();
    let expected = format!(
        "<available_skills>\n<skill><name>greet</name><description>a &lt;b&gt; &amp; \
         &lt;/available_skills&gt;</description><location>{}</location></skill>\n\
         <skill><name>tidy</name><description>Does tidy work.</description><location>{}</location>\
         </skill>\n</available_skills>\n",
        greet.display(),
        tidy.display()
    );
    assert_eq!(index(&kb), expected);
    assert!(text(&kb, greet).ends_with("Hello.") && text(&kb, &tidy).contains("My own."));

    kb.note("Unrelated", "x");
    install_mine(&kb, "tidy", "Another body.");
    kb.json(&["worker", "stop"]);
    fs::remove_dir_all(kb.outside("cache/databases")).unwrap();
    assert_eq!(index(&kb), expected);
    assert_names(&text(&kb, tidy), "Another body.");
}

#[test]
fn the_index_keeps_to_its_budget_and_says_what_it_left_out() {
    let kb = Sandbox::bare();
    (10..30).for_each(|number| _ = write_skill(&kb, format!("src/skill-{number}"), "x"));
    register(&kb, "src", &[]);
    let mut listed = Vec::new();
    for tokens in [0, 50, 400, 10_000] {
        let index = kb.json(&["skill", "index", "--json", &format!("--max-tokens={tokens}")]);
        let (text, count) = (string(&index["text"]), column(&index["skills"], "name").len());
        assert!(text.len() <= tokens * 4, "{text}");
        assert_eq!(index["omitted"], 20 - count);
        assert_eq!(text.contains(&format!("{} more", 20 - count)), tokens > 0 && count < 20);
        listed.push(count);
    }
    std::assert_matches!(listed[..], [0, 0, 1..20, 20]);
}

#[test]
fn a_tampered_or_deleted_tree_heals() {
    let kb = Sandbox::bare();
    set_mode(&kb.write("src/tidy/scripts/run.sh", "true"), 0o755);
    install(&kb, "tidy", "Right.");
    let tree = locations(&kb)[0].parent().unwrap().to_owned();
    let decoy = write_skill(&kb, kb.outside("decoy/tidy"), "Decoy.");
    let edit = |tree: &Path| {
        let file = tree.join("SKILL.md");
        set_mode(&file, 0o644);
        fs::write(&file, text(&kb, &file).replace("Right", "Wrong")).unwrap();
        set_mode(&file, 0o444);
    };
    let tamperings: [&dyn Fn(&Path); 7] = [
        &edit,
        &|tree| _ = kb.write(tree.join("scripts/extra.sh"), "x"),
        &|tree| fs::remove_file(tree.join("scripts/run.sh")).unwrap(),
        &|tree| set_mode(&tree.join("scripts/run.sh"), 0o444),
        &|tree| set_mode(&tree.join("SKILL.md"), 0o644),
        &|tree| fs::remove_dir_all(tree.parent().unwrap()).unwrap(),
        &|tree| fs::remove_dir_all(tree).and_then(|()| symlink(&decoy, tree)).unwrap(),
    ];
    for tamper in tamperings {
        tamper(&tree);
        index(&kb);
        assert_eq!(contents(&tree), contents(&kb.root().join("src/tidy")));
        assert!(
            files_below(&tree).iter().all(|(it, _)| it
                .metadata()
                .unwrap()
                .permissions()
                .readonly())
        );
    }
    assert_names(&text(&kb, decoy.join("SKILL.md")), "Decoy.");
    kb.json(&["skill", "delete", "tidy", "--yes"]);
    assert!(!tree.exists());
}

#[test]
fn a_disabled_skill_is_offered_nowhere_and_no_tracked_file_changes() {
    let kb = Sandbox::bare();
    kb.write("src/tidy/api.md", "A wombat.");
    install(&kb, "tidy", "A wombat.");
    let (tracked, location) = (contents(&kb.root()), locations(&kb).remove(0));
    kb.run(&["skill", "disable", "unknown"]).failure("NOT_FOUND");
    for (verb, is_offered) in [("disable", false), ("enable", true)] {
        assert_eq!(
            kb.json(&["skill", verb, "tidy"]),
            json!({ "name": "tidy", "enabled": is_offered })
        );
        kb.json(&["worker", "stop"]);
        assert_eq!(contents(&kb.root()), tracked);
        assert_eq!(kb.json(&["skill", "list"])[0].get("disabled").is_none(), is_offered);
        assert_eq!(!kb.found("kbid", "wombat").is_empty(), is_offered);
        assert_eq!(kb.json(&["skill", "route", "tidy work"])["accepted"], is_offered);
        assert_eq!((index(&kb).contains("tidy"), location.exists()), (is_offered, is_offered));
        assert_eq!(register(&kb, "src/tidy", &[])["warnings"] == json!([]), is_offered);
        export(&kb, "../out", &[]).json();
        assert_eq!(paths(&kb, "..").contains(&"out/tidy/SKILL.md".to_owned()), is_offered);
    }
}
