use std::fs;

use serde_json::json;

use super::*;
use crate::support::assert_holds;

/// The steps, with some of them reworded.
fn steps(name: &str, changes: &[(&str, &str)]) -> String {
    skill_md(
        name,
        &changes.iter().fold(STEPS.to_owned(), |text, (old, new)| text.replace(old, new)),
    )
}

#[test]
fn changes_to_different_files_are_all_kept() {
    let kb = Sandbox::bare();
    let upstream = Repository::tidy(&kb);
    upstream.write("unwanted.md", "a").write("tool.bin", b"\0one").commit();
    agreed(&kb, &["add", &upstream.path]);
    change(&kb, "tidy", |folder| {
        kb.write(folder.join("mine.md"), "mine");
        fs::remove_file(folder.join("unwanted.md")).unwrap();
        make_executable(&folder.join("tool.bin"));
    });
    assert_eq!(update(&kb, &[])["status"], "current");
    upstream.write("theirs.md", "theirs").write("tool.bin", b"\0two").commit();
    let report = json!({"kept": ["mine.md", "unwanted.md"], "merged": ["tool.bin"]});
    assert_holds(&update(&kb, &[]), report);
    let folder = exported(&kb, "tidy");
    assert_eq!(paths_below(&folder), ["SKILL.md", "mine.md", "theirs.md", "tool.bin"]);
    assert_eq!(fs::read(folder.join("tool.bin")).unwrap(), b"\0two");
    assert!(is_executable(&folder.join("tool.bin")));
}

#[test]
fn different_lines_merge_against_the_repositorys_earlier_commit() {
    let kb = Sandbox::bare();
    let upstream = Repository::new(&kb, "up");
    let windows = |changes: &[_]| steps("tidy", changes).replace('\n', "\r\n");
    upstream.write("SKILL.md", windows(&[])).commit();
    // The database never holds the original.
    kb.json(&["skill", "fetch", &upstream.path, "--to", "d"]);
    kb.write("d/SKILL.md", windows(&[("one", "mine")]));
    agreed(&kb, &["register", "d"]);
    upstream.write("SKILL.md", windows(&[("five", "theirs")])).commit();
    assert_holds(
        &update(&kb, &["--check"]),
        json!({"status": "available", "merged": ["SKILL.md"]}),
    );
    assert_eq!(update(&kb, &[])["status"], "updated");
    assert_eq!(main_file(&kb, "tidy"), windows(&[("one", "mine"), ("five", "theirs")]));
}

#[test]
fn without_the_original_text_nothing_is_guessed() {
    let kb = Sandbox::bare();
    let upstream = Repository::tidy(&kb);
    kb.json(&["skill", "fetch", &upstream.path, "--to", "d"]);
    kb.write("d/SKILL.md", steps("tidy", &[("one", "mine")]));
    agreed(&kb, &["register", "d"]);
    fs::remove_dir_all(&upstream.path).unwrap();
    Repository::new(&kb, "tidy").write("SKILL.md", steps("tidy", &[("five", "theirs")])).commit();
    refused(&kb, &["update"], "CONFLICT");
    assert_eq!(main_file(&kb, "tidy"), steps("tidy", &[("one", "mine")]));
}

#[test]
fn an_adopted_and_renamed_skill_merges_again_and_again() {
    let (sharer, kb) = (writer("tidy", STEPS), Sandbox::bare());
    let commons = text(&kb.outside("commons"));
    fs::create_dir(&commons).unwrap();
    agreed(&sharer, &["share", "tidy", "--to", &commons]);
    agreed(&kb, &["adopt", "tidy", "--from", &commons, "--as", "neat"]);
    reword(&kb, "neat", "one", "mine");
    for (old, new) in [("five", "fifth"), ("three", "third")] {
        reword(&sharer, "tidy", old, new);
        agreed(&sharer, &["share", "tidy", "--to", &commons]);
        assert_holds(&update(&kb, &[]), json!({"status": "updated", "merged": ["SKILL.md"]}));
    }
    let all = [("one", "mine"), ("five", "fifth"), ("three", "third")];
    assert_eq!(main_file(&kb, "neat"), steps("neat", &all));
}

#[test]
fn a_teammate_merges_the_lines_of_an_adopted_skill_that_another_edited() {
    let (sharer, kb, teammate) = (writer("tidy", STEPS), Sandbox::bare(), Sandbox::empty());
    let commons = text(&kb.outside("commons"));
    fs::create_dir(&commons).unwrap();
    agreed(&sharer, &["share", "tidy", "--to", &commons]);
    agreed(&kb, &["adopt", "tidy", "--from", &commons]);
    reword(&kb, "tidy", "one", "mine");
    kb.json(&["gc"]);
    for (path, bytes) in files_below(&kb.root().join(".kbdb")) {
        teammate.write(path.strip_prefix(kb.root()).unwrap(), bytes);
    }
    // A folder is read only by somebody who took a skill from it.
    agreed(&teammate, &["adopt", "tidy", "--from", &commons, "--scope", "mine", "--as", "own"]);
    reword(&sharer, "tidy", "five", "fifth");
    agreed(&sharer, &["share", "tidy", "--to", &commons]);
    let report = update(&teammate, &["tidy"]);
    assert_holds(&report, json!({"status": "updated", "merged": ["SKILL.md"]}));
    assert_eq!(main_file(&teammate, "tidy"), steps("tidy", &[("one", "mine"), ("five", "fifth")]));
}

#[test]
fn a_conflict_changes_nothing_until_a_flag_chooses_a_side() {
    let kb = Sandbox::bare();
    let upstream = Repository::tidy(&kb);
    upstream.write("logo.png", b"\0old").write("gone.md", "old").commit();
    let ours = [("one", "first"), ("three", "mine")];
    for name in ["kept", "forced"] {
        agreed(&kb, &["add", &upstream.path, "--as", name]);
        change(&kb, name, |folder| {
            kb.write(folder.join("SKILL.md"), steps(name, &ours));
            kb.write(folder.join("logo.png"), b"\0mine");
            kb.write(folder.join("gone.md"), "mine");
        });
    }
    fs::remove_file(upstream.at("gone.md")).unwrap();
    upstream.write("SKILL.md", steps("tidy", &[("three", "theirs"), ("five", "last")]));
    upstream.write("logo.png", b"\0theirs").commit();

    let before = files_below(&kb.root());
    let conflict = json!({"status": "conflict", "conflicts": ["SKILL.md", "gone.md", "logo.png"]});
    assert_holds(&update(&kb, &["--check"]), conflict);
    assert!(refused(&kb, &["update"], "CONFLICT").contains("SKILL.md, gone.md, logo.png"));
    assert_eq!(files_below(&kb.root()), before);

    for (name, flag, side) in [("kept", "--keep-local", "mine"), ("forced", "--force", "theirs")] {
        assert_eq!(update(&kb, &[name, flag])["status"], "updated");
        let (folder, all) = (exported(&kb, name), [ours[0], ("three", side), ("five", "last")]);
        assert_eq!(fs::read_to_string(folder.join("SKILL.md")).unwrap(), steps(name, &all));
        assert_eq!(fs::read_to_string(folder.join("logo.png")).unwrap(), format!("\0{side}"));
        assert_eq!(folder.join("gone.md").exists(), side == "mine");
        assert_eq!(update(&kb, &[name])["status"], "current");
    }
}
