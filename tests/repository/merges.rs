//! The merges that git cannot get right alone.

use std::fs;

use super::{diverge, git_succeeds, learn_skill, merges_cleanly, register, repair, repository};
use crate::support::{Sandbox, column, files_holding, string};

const STYLES: [&str; 3] = ["merge", "diff3", "zdiff3"];

/// Both branches learn one skill and one agent, `theirs` in the year 2100.
fn learn_twice(kb: &Sandbox) {
    let learn = || {
        let skill = learn_skill(kb, "review", "Review it.\n=======\n");
        let agent = ["agent", "learn", "--name", "critic", "--persona", "-"];
        [skill, string(&kb.pipe("You doubt.", &agent).json()["kbid"])]
    };
    let learn_later = || {
        for path in learn().map(|kbid| kb.section_file(&kbid)) {
            let mut text = fs::read_to_string(&path).unwrap();
            let year = text.find("created_at = \"").unwrap() + 14;
            text.replace_range(year..year + 4, "2100");
            fs::write(path, text).unwrap();
        }
    };
    diverge(kb, learn_later, || drop(learn()));
}

#[track_caller]
fn assert_later_ones_stand(kb: &Sandbox) {
    assert_eq!(files_holding(&kb.root().join(".kbdb"), "created_at = \"2100").len(), 2);
    assert_eq!(kb.json(&["skill", "get", "review"])["body"], "Review it.\n=======\n");
    assert_eq!(kb.json(&["agent", "get", "critic"])["persona"], "You doubt.");
}

fn follow(kb: &Sandbox, folder: &str) {
    kb.write(format!("{folder}/a.md"), format!("wombat {folder}"));
    kb.json(&["follow", folder]);
}

/// One branch follows `b`. The other follows `c`, and no longer `a`.
fn follow_twice(kb: &Sandbox) {
    follow(kb, "a");
    diverge(
        kb,
        || follow(kb, "b"),
        || {
            follow(kb, "c");
            kb.json(&["unfollow", "a"]);
        },
    );
}

#[track_caller]
fn assert_both_are_followed(kb: &Sandbox) {
    assert_eq!(column(&kb.json(&["follow"]), "path"), ["c", "b"]);
    assert_eq!(kb.json(&["search", "wombat"])["total"], 2);
}

#[test]
fn repair_settles_a_skill_and_an_agent_that_both_branches_learned() {
    for style in STYLES {
        let kb = repository();
        kb.git(&["config", "merge.conflictStyle", style]);
        learn_twice(&kb);
        assert!(!merges_cleanly(&kb));
        kb.run(&["db", "check"]).failure("DAMAGED");
        assert_eq!(repair(&kb), ["settled"; 2], "{style}");
        assert_later_ones_stand(&kb);
    }
}

#[test]
fn repair_settles_the_config_with_or_without_a_daemon() {
    for style in STYLES {
        let kb = repository();
        kb.git(&["config", "merge.conflictStyle", style]);
        follow_twice(&kb);
        assert!(!merges_cleanly(&kb));
        kb.run(&["search", "wombat"]).failure("DAMAGED");
        if style == "diff3" {
            kb.json(&["worker", "stop"]);
        }
        assert_eq!(repair(&kb), ["settled"], "{style}");
        assert_both_are_followed(&kb);
    }
}

#[test]
fn markers_that_were_committed_are_settled_without_git() {
    let kb = repository();
    diverge(&kb, || follow(&kb, "b"), || follow(&kb, "c"));
    assert!(!merges_cleanly(&kb));
    kb.commit();
    fs::remove_dir_all(kb.root().join(".git")).unwrap();
    assert_eq!(repair(&kb), ["settled"]);
    assert_both_are_followed(&kb);
}

#[test]
fn the_driver_merges_and_rebases_skills_and_agents_alike() {
    for command in [&["merge", "--no-edit", "theirs"][..], &["rebase", "theirs"]] {
        let kb = repository();
        kb.json(&["setup", "git"]);
        learn_twice(&kb);
        assert!(git_succeeds(&kb, command));
        assert_later_ones_stand(&kb);
        assert_eq!(kb.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn the_driver_merges_the_config_in_a_worktree_that_converts_line_ends() {
    let kb = repository();
    kb.json(&["setup", "git"]);
    follow_twice(&kb);
    let docid = kb.note("Limit", "limit\n100");
    kb.commit();
    kb.git(&["config", "core.autocrlf", "true"]);
    kb.git(&["worktree", "add", "-b", "side", "../side"]);
    assert!(git_succeeds(&kb, &["-C", "../side", "merge", "--no-edit", "theirs"]));
    assert_eq!(column(&kb.json(&["follow", "--db", "../side"]), "path"), ["c", "b"]);
    assert_eq!(column(&kb.json(&["follow"]), "path"), ["c"]);

    fs::remove_dir_all(kb.outside("side/.kbdb/sections")).unwrap();
    let repaired = kb.json(&["db", "check", "--repair", "--db", "../side"]);
    assert_eq!(column(&repaired["repaired"], "action"), ["restored"]);
    assert_eq!(kb.json(&["recall", &docid, "--db", "../side"]), kb.json(&["recall", &docid]));
}

#[test]
fn where_the_driver_cannot_merge_git_leaves_both_sides() {
    let kb = repository();
    kb.json(&["setup", "git"]);
    let set = |value| drop(kb.write(".kbdb/config.toml", format!("format = 1\nnew = {value}\n")));
    diverge(&kb, || set(1), || set(2));
    assert!(!merges_cleanly(&kb));
    assert!(kb.run(&["db", "check", "--repair"]).failure("CONFLICT").contains("`new`"));
    let config = fs::read_to_string(kb.root().join(".kbdb/config.toml")).unwrap();
    assert!(config.contains("new = 2\n=======\nnew = 1\n"), "{config}");
}

#[test]
fn repair_restores_what_one_branch_collected_and_the_other_reuses() {
    for purge in [false, true] {
        let kb = repository();
        let old = kb.note("Old", "wombat");
        register(&kb, "First.", b"\0\xffdata");
        kb.json(&["skill", "delete", "tool", "--yes"]);
        let reuse = || {
            kb.note("New", "wombat");
            register(&kb, "Second.", b"\0\xffdata");
        };
        diverge(&kb, reuse, || {
            kb.json(&[&["unlearn", &old][..], if purge { &["--purge"] } else { &[] }].concat());
            kb.json(&["gc", "--history"]);
        });
        assert!(merges_cleanly(&kb));
        kb.run(&["db", "check"]).failure("DAMAGED");
        assert_eq!(repair(&kb), ["restored"; 2]);
        assert_eq!(kb.found("title", "wombat"), ["New"]);
        kb.json(&["skill", "export", "tool", "--to", "../out"]);
        assert_eq!(fs::read(kb.outside("out/tool/data.bin")).unwrap(), b"\0\xffdata");
    }
}

#[test]
fn a_skill_that_both_branches_replaced_keeps_both_versions() {
    for has_driver in [false, true] {
        let kb = repository();
        if has_driver {
            kb.json(&["setup", "git"]);
        }
        // Git takes a skill that is replaced by a similar one for a renamed file.
        let text = |word| format!("{}{word}", "Take one more step.\n".repeat(200));
        register(&kb, &text("first"), b"data");
        diverge(
            &kb,
            || register(&kb, &text("quokka"), b"data"),
            || {
                register(&kb, &text("wombat"), b"data");
            },
        );
        assert!(!merges_cleanly(&kb));
        repair(&kb);
        kb.commit();
        for word in ["quokka", "wombat"] {
            assert_eq!(files_holding(&kb.root().join(".kbdb/sections"), word).len(), 1);
        }
    }
}

#[test]
fn a_record_that_git_moved_along_with_its_shard_is_put_back() {
    let kb = repository();
    let kbid = learn_skill(&kb, "review", "Review it.");
    let wrong = kb.root().join(format!(".kbdb/sections/22/{kbid}.sec"));
    fs::create_dir(wrong.parent().unwrap()).unwrap();
    fs::rename(kb.section_file(&kbid), &wrong).unwrap();
    kb.run(&["db", "check"]).failure("DAMAGED");
    assert_eq!(repair(&kb), ["moved"]);
    assert_eq!(kb.json(&["skill", "get", "review"])["body"], "Review it.");
}
