//! Hybrid search.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_holds, column};

fn town() -> Sandbox {
    let kb = Sandbox::with_model();
    kb.write("shops/garage.md", "---\ntags: [open]\n---\n# Garage\n\nWe mend any automobile.\n");
    kb.write("shops/dealer.md", "# Dealer\n\nA cheap car, a red car. Call `getCarById`.\n");
    kb.write("shops/depot.md", "# Depot\n\nEach red vehicle is parked here.\n");
    kb.write("care/clinic.md", "# Clinic\n\nA physician sees you on Mondays.\n");
    kb.json(&["follow", "shops", "care"]);
    kb.await_vectors();
    kb
}

#[track_caller]
fn assert_finds(kb: &Sandbox, arguments: &[&str], titles: &[&str]) {
    let found = kb.json(&[&["search"], arguments].concat());
    let mut all = column(&found["results"], "title");
    all.sort();
    assert_eq!(all, titles, "{arguments:?}");
    assert_eq!(found["total"], titles.len());
}

#[test]
fn a_paraphrase_is_found_and_the_words_themselves_come_first() {
    let kb = town();
    assert_eq!(kb.titles(&["car"]), ["Dealer", "Depot", "Garage"]);
    assert_eq!(kb.titles(&["fix my vehicle"])[..2], ["Depot", "Garage"]);
    let found = kb.json(&["search", "doctor"]);
    assert_holds(&found, json!({"total": 1, "mode": "hybrid"}));
    assert_eq!((found.get("weak"), found.get("embedded")), (None, None));
    assert_holds(
        &found["results"][0],
        json!({"snippet": "A physician sees you on Mondays.", "line": 1}),
    );
    assert_finds(&kb, &["car", "--mode", "lexical"], &["Dealer"]);
    assert_finds(&kb, &["car", "--literal"], &["Dealer"]);
    for nothing in ["river", "xyzzy", "???"] {
        assert_finds(&kb, &[nothing], &[]);
    }
}

#[test]
fn filters_and_syntax_still_hold() {
    let kb = town();
    assert_finds(&kb, &["car doctor", "--in", "care"], &["Clinic"]);
    assert_finds(&kb, &["car", "--tags", "open"], &["Garage"]);
    assert_finds(&kb, &["car", "--type", "code"], &[]);
    assert_finds(&kb, &["car", "--scope", "mine"], &[]);
    assert_finds(&kb, &["car -red"], &["Garage"]);
    assert_finds(&kb, &["car -\"red vehicle\""], &["Dealer", "Garage"]);
    assert_finds(&kb, &["car -doctor"], &["Dealer", "Depot", "Garage"]);
    for strict in
        ["\"red car\"", "\"car\"", "red AND car", "car*", "getCarById", "(car -mend) cash"]
    {
        assert_finds(&kb, &[strict], &["Dealer"]);
    }
    std::fs::remove_file(kb.root().join("shops/depot.md")).unwrap();
    assert_finds(&kb, &["car"], &["Dealer", "Garage"]);
}

#[test]
fn a_corrected_word_is_what_is_embedded() {
    let kb = town();
    let found = kb.json(&["search", "automobiel"]);
    let corrections = json!([{"typed": "automobiel", "searched": "automobile"}]);
    assert_holds(&found, json!({"total": 3, "corrections": corrections}));
}

#[test]
fn results_are_weak_only_if_neither_words_nor_meaning_fit() {
    let kb = town();
    let is_weak = |arguments: &[&str]| kb.json(&[&["search"], arguments].concat())["weak"] == true;
    assert!(is_weak(&["doctor open late mondays today", "--mode", "lexical"]));
    assert!(!is_weak(&["doctor open late mondays today"]));
    assert!(is_weak(&["river open late mondays today"]));
    assert!(is_weak(&["river river river doctor"]));
}

#[test]
fn the_end_of_a_long_section_is_found() {
    let kb = Sandbox::with_model();
    kb.note("Long", &format!("{}{}a physician", "river ".repeat(200), "and so on ".repeat(10)));
    kb.await_vectors();
    assert_eq!(kb.titles(&["doctor"]), ["Long"]);
}

#[test]
fn the_parts_of_a_score_add_up() {
    let kb = town();
    let found = kb.json(&["search", "--explain", "a red car"]);
    let causes = |hit: &Value| BTreeSet::from_iter(column(&hit["explanation"], "cause"));
    assert_eq!(
        Vec::from_iter(causes(&found["results"][0])),
        ["likeness", "meaning", "neighbours", "term"]
    );
    assert_eq!(Vec::from_iter(causes(&found["results"][2])), ["likeness", "meaning"]);
    for hit in found["results"].as_array().unwrap() {
        let parts =
            hit["explanation"].as_array().unwrap().iter().map(|it| it["score"].as_f64().unwrap());
        assert!((parts.sum::<f64>() - hit["score"].as_f64().unwrap()).abs() < 1e-3, "{hit}");
    }
}

#[test]
fn pages_are_cut_from_one_order_that_no_rebuild_changes() {
    let (kb, mut random) = (Sandbox::with_model(), fastrand::Rng::with_seed(6));
    let words = ["car", "vehicle", "automobile", "red", "river", "cash", "old", "mend", "doctor"];
    for batch in 0..3 {
        let mut row = |id| {
            let text = Vec::from_iter((0..random.usize(1..6)).map(|_| words[random.usize(..9)]));
            format!(
                "{}\n",
                json!({"id": format!("{batch}-{id}"), "title": "Row", "text": text.join(" ")})
            )
        };
        let rows = String::from_iter((0..120).map(&mut row));
        kb.pipe(rows, &["learn", "-", "--jsonl", "--as", &format!("rows{batch}")]).json();
    }
    kb.await_vectors();
    let page = |offset: usize, limit: usize| {
        let found =
            kb.json(&["search", "red car", &format!("--offset={offset}"), &format!("-n{limit}")]);
        (found["total"].as_u64().unwrap() as usize, column(&found["results"], "source"))
    };
    let (total, all) = page(0, 1_000);
    let matching = kb.json(&["search", "red car", "--mode", "lexical"])["total"].as_u64().unwrap();
    assert!(matching > 150 && total > matching as usize, "{matching} and {total}");
    assert_eq!((all.len(), BTreeSet::from_iter(&all).len()), (total, total));
    for (number, expected) in all.chunks(37).enumerate() {
        assert_eq!(page(number * 37, 37), (total, expected.to_vec()));
    }
    kb.json(&["db", "rebuild", "--wait"]);
    assert_eq!(page(0, 1_000), (total, all));
}
