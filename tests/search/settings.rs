//! The language and the synonyms in `config.toml`.

use serde_json::{Value, json};

use super::{matching, with_rows};
use crate::daemon::{owner, stop};
use crate::support::{Sandbox, column};

fn configure(kb: &Sandbox, search: &str) {
    kb.write(".kbdb/config.toml", format!("format = 1\n[search]\n{search}\n"));
}

#[test]
fn a_changed_language_reindexes_under_a_running_daemon_and_without_one() {
    let kb = with_rows(&[("a", "die Verbindungen prüfen"), ("b", "open connections")]);
    let found = || matching(&kb, &["--literal", "Verbindung connected"]).concat();
    let daemon = owner(&kb);
    assert_eq!(found(), "b");
    configure(&kb, "language = 'German'");
    assert_eq!(kb.json(&["analyze", "Verbindungen"])["terms"], json!(["verbind"]));
    assert_eq!(found(), "a");
    configure(&kb, "");
    assert_eq!((found(), owner(&kb)), ("b".into(), daemon));
    stop(&kb);
    configure(&kb, "language = 'german'");
    assert_eq!(found(), "a");
}

#[test]
fn stop_words_and_endings_are_those_of_the_language() {
    let kb = with_rows(&[("a", "les entrées supprimées"), ("b", "comment l'été est dans le but")]);
    configure(&kb, "language = 'french'");
    for (query, expected) in [
        ("comment supprimer l'entrée dans le cache ?", "a"),
        ("supprimees", "a"),
        ("un autre but", "b"),
    ] {
        assert_eq!(matching(&kb, &[query]).concat(), expected, "{query}");
    }
}

#[test]
fn a_wrong_setting_is_named_and_nothing_is_lost() {
    let kb = with_rows(&[("a", "open connections")]);
    for (setting, code, named) in [
        ("language = 'klingon'", "INVALID_PARAMS", "no language \"klingon\""),
        ("langauge = 'german'", "DAMAGED", "langauge"),
        ("synonyms = ['a', 'b']", "DAMAGED", "expected a sequence"),
        ("synonyms = [['a, b']]", "DAMAGED", "two or more"),
        (&format!("synonyms = [['a', '{}']]", "b".repeat(201)), "DAMAGED", "200 bytes"),
    ] {
        configure(&kb, setting);
        let message = kb.run(&["search", "open"]).failure(code);
        assert!(message.contains(named) && message.contains("config.toml"), "{message}");
    }
    configure(&kb, "");
    assert_eq!(matching(&kb, &["connect"]), ["a"]);
}

fn with_synonyms() -> Sandbox {
    let kb = with_rows(&[
        ("a", "kubernetes runs pods"),
        ("b", "kubernetes runs jobs"),
        ("c", "k8s runs pods"),
        ("d", "users sign in here"),
        ("e", "a sign hangs in there"),
        ("f", "the login page"),
    ]);
    assert_eq!(matching(&kb, &["k8s"]), ["c"]);
    configure(&kb, "synonyms = [['K8s', 'Kubernetes'], ['login', \"sign\\nin\", 'logon']]");
    kb
}

#[test]
fn synonyms_widen_words_and_leave_phrases_and_exclusions_exact() {
    let kb = with_synonyms();
    for (query, expected) in [
        ("k8s", "abc"),
        ("logins", "df"),
        ("signing in", "def"),
        ("k8s AND pods", "ac"),
        ("\"k8s\"", "c"),
        ("\"k8s runs\"", "c"),
        ("pods -k8s", "a"),
    ] {
        assert_eq!(matching(&kb, &[query]).concat(), expected, "{query}");
    }
    assert_eq!(matching(&kb, &["--literal", "k8s login"]), ["c", "f"]);
    configure(&kb, "");
    assert_eq!(matching(&kb, &["k8s"]), ["c"]);
}

#[test]
fn the_typed_word_ranks_first_and_a_synonym_is_no_slip_and_no_weak_match() {
    let kb = with_synonyms();
    assert_eq!(kb.found("source", "k8s")[0], "c");
    assert_eq!(kb.found("source", "kubernetes")[2], "c");
    let found = kb.json(&["search", "logon"]);
    assert_eq!(column(&found["results"], "source"), ["f", "d"]);
    assert!(found.get("corrections").is_none() && found.get("weak").is_none(), "{found}");
    assert_eq!(kb.json(&["search", "logon diesel tractor engine"])["weak"], true);
}

#[test]
fn explain_and_analyze_show_the_synonyms() {
    let kb = with_synonyms();
    let hit = &kb.json(&["search", "--explain", "kubernetes"])["results"][2];
    let part = &hit["explanation"][0];
    assert_eq!((&part["cause"], &part["terms"]), (&json!("synonym"), &json!(["k8s"])));
    let score = |it: &Value| it["score"].as_f64().unwrap();
    assert!((score(part) - score(hit)).abs() < 1e-3, "{hit}");
    assert_eq!(hit["highlights"], json!([[0, 3]]));
    assert_eq!(
        kb.json(&["analyze", "logons \"k8s\""])["synonyms"],
        json!([
            { "typed": ["logon"], "searched": ["login"] },
            { "typed": ["logon"], "searched": ["sign", "in"] },
        ])
    );
}
