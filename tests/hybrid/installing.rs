//! `kbdb model`.

use std::fs;

use serde_json::json;

use super::hub::{Hub, NAME};
use super::tiny::{Tiny, WIDTH};
use crate::support::{Sandbox, assert_holds, column, files_below};

fn names(kb: &Sandbox) -> Vec<String> {
    column(&kb.json(&["model", "list"]), "name")
}

#[test]
fn only_an_install_uses_the_network_and_it_does_so_once() {
    let kb = Sandbox::bare();
    let hub = Hub::of(&kb, &Tiny::of_synonyms());
    hub.run(&kb, &["db", "status"]).json();
    kb.note("Garage", "We repair any automobile.");
    assert_eq!(hub.run(&kb, &["search", "car"]).json()["total"], 0);
    let refusal = hub.run(&kb, &["search", "car", "--mode", "hybrid"]).failure("NOT_FOUND");
    assert!(refusal.contains("no embedding model"), "{refusal}");
    hub.run(&kb, &["db", "rebuild", "--wait"]).json();
    assert_eq!(hub.requests(), [""; 0]);

    let installed = hub.run(&kb, &["model", "install", NAME]).json();
    assert_holds(&installed, json!({"name": NAME, "active": true, "dimensions": WIDTH}));
    let requests = hub.requests();
    assert_eq!(requests.len(), 7);
    assert!(requests.iter().all(|head| head.contains("authorization: bearer walrus")));
    kb.await_vectors();
    assert_eq!(kb.titles(&["car"]), ["Garage"]);
    assert_eq!(hub.run(&kb, &["model", "install", NAME]).json(), installed);
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn a_download_that_is_wrong_or_short_leaves_nothing() {
    let faults: [fn(&mut Vec<u8>); 2] = [|it| *it.last_mut().unwrap() ^= 1, |it| it.truncate(9)];
    for file in ["model.safetensors", "tokenizer.json"] {
        for fault in faults {
            let kb = Sandbox::empty();
            let hub = Hub::of(&kb, &Tiny::of_synonyms());
            hub.change(file, fault);
            let message = hub.run(&kb, &["model", "install", NAME]).failure("UNAVAILABLE");
            assert!(message.contains(&format!("{file} does not match its checksum")), "{message}");
            assert_eq!(files_below(&kb.outside("cache/models")), []);
        }
    }
}

#[test]
fn a_wrong_name_or_kind_is_refused_before_the_weights_are_fetched() {
    let kb = Sandbox::empty();
    let hub = Hub::of(&kb, &Tiny::of_synonyms().with("config.json", "model_type", json!("mpnet")));
    for name in ["tiny", "./missing", "acme/..", "acme/tiny?x", "a/b/c"] {
        let message = hub.run(&kb, &["model", "install", name]).failure("INVALID_PARAMS");
        assert!(message.contains("neither a folder nor OWNER/NAME"), "{message}");
    }
    assert_eq!(hub.requests(), [""; 0]);
    hub.run(&kb, &["model", "install", "acme/other"]).failure("NOT_FOUND");
    assert!(hub.run(&kb, &["model", "install", NAME]).failure("INVALID_PARAMS").contains("mpnet"));
    assert!(!hub.requests().concat().contains("safetensors"));
}

#[test]
fn a_model_that_cannot_be_run_is_refused_with_the_reason() {
    let kb = Sandbox::empty();
    kb.install_model("good", &Tiny::of_synonyms());
    let set = |file, key, value| Tiny::random(1).with(file, key, value);
    let changed = |change: fn(&mut Tiny)| {
        let mut model = Tiny::random(1);
        change(&mut model);
        model
    };
    let dense = |it: &mut Tiny| drop(it.files.insert("modules.json", json!([{"type": "a.Dense"}])));
    let cases = [
        (set("config.json", "hidden_act", json!("relu")), "hidden_act is \"relu\""),
        (set("config.json", "num_attention_heads", json!(0)), "do not fit"),
        (set("config.json", "num_hidden_layers", json!(1_000_000_000)), "encoder.layer.2"),
        (set("config.json", "intermediate_size", json!(7)), "has the shape"),
        (set("1_Pooling/config.json", "pooling_mode_max_tokens", json!(true)), "max_tokens"),
        (set("sentence_bert_config.json", "max_seq_length", json!(2)), "only 2 tokens"),
        (changed(dense), "\"Dense\" module"),
        (changed(|it| drop(it.files.remove("modules.json"))), "no embedding model"),
        (changed(|it| drop(it.files.remove("tokenizer.json"))), "tokenizer.json"),
        (changed(|it| it.files.clear()), "no config.json"),
        (
            changed(|it| it.tensors.values_mut().for_each(|it| it.1[0] = f32::NAN)),
            "tell texts apart",
        ),
        (
            changed(|it| {
                it.files.get_mut("tokenizer.json").unwrap()["model"]["vocab"]["x"] = json!(99)
            }),
            "belongs to another model",
        ),
    ];
    for (model, reason) in cases {
        let folder = model.save(&kb.outside("bad"));
        let message = kb.run(&["model", "install", &folder]).failure("INVALID_PARAMS");
        assert!(message.contains(reason), "{message}");
    }
    assert_holds(&kb.json(&["model", "list"])[0], json!({"name": "good", "active": true}));
    assert_eq!(names(&kb), ["good"]);
}

#[test]
fn settings_that_an_editor_saved_give_the_same_vectors() {
    let kb = Sandbox::with_model();
    let vectors = kb.json(&["model", "embed", "cheap car"]);
    let (model, folder) = (Tiny::of_synonyms(), kb.outside("edited"));
    model.save(&folder);
    for (number, (file, json)) in model.files.iter().enumerate() {
        let text = format!("\u{FEFF}{json:#}\n\n").replace('\n', "\r\n");
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        fs::write(folder.join(file), if number % 2 == 0 { text.into() } else { utf16 }).unwrap();
    }
    kb.json(&["model", "install", "../edited"]);
    assert_eq!(kb.json(&["model", "embed", "cheap car"]), vectors);

    let latin1 = model.files["tokenizer.json"].to_string().replace("cash", "caf~");
    let latin1 = Vec::from_iter(latin1.bytes().map(|it| if it == b'~' { 0xE9 } else { it }));
    fs::write(folder.join("tokenizer.json"), latin1).unwrap();
    let message = kb.run(&["model", "install", "../edited"]).failure("INVALID_PARAMS");
    assert!(message.contains("tokenizer.json is not UTF-8 text"), "{message}");
}

#[test]
fn a_running_daemon_follows_the_active_model() {
    let kb = Sandbox::with_model();
    kb.note("Garage", "We repair any automobile.");
    kb.await_vectors();
    kb.install_model("other", &Tiny::random(1));
    kb.await_vectors();
    assert_eq!(kb.embedding()["model"], "other");
    assert_eq!(kb.vector_files().len(), 2);

    assert_eq!(kb.json(&["model", "remove"])["name"], "other");
    assert_eq!((names(&kb), kb.vector_files().len()), (vec!["tiny".to_owned()], 1));
    assert_eq!(
        kb.json(&["search", "car"]),
        json!({"total": 0, "offset": 0, "limit": 20, "results": []})
    );
    kb.run(&["model", "remove"]).failure("NOT_FOUND");
    kb.run(&["model", "remove", "../models"]).failure("NOT_FOUND");

    kb.json(&["model", "install", "../tiny"]);
    assert_eq!(kb.titles(&["car"]), ["Garage"]);
    kb.install_model("tiny", &Tiny::random(2));
    assert_eq!(names(&kb), ["tiny"]);
}

#[test]
fn with_a_damaged_model_search_goes_by_words_and_says_so() {
    let kb = Sandbox::with_model();
    kb.note("Garage", "We repair any automobile.");
    kb.await_vectors();
    kb.json(&["worker", "stop"]);
    let weights = kb.outside("cache/models/active/model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(weights, bytes).unwrap();

    let found = kb.json(&["search", "automobile"]);
    assert_holds(&found, json!({"total": 1, "embedded": 0.0}));
    assert_eq!(found.get("mode"), None);
    assert_eq!(kb.json(&["skill", "route", "car"])["embedded"], 0.0);
    assert_eq!(kb.embedding()["problem"]["message"], "the model tiny is damaged");
    kb.run(&["search", "automobile", "--mode", "hybrid"]).failure("DAMAGED");

    kb.json(&["model", "install", "../tiny"]);
    assert_eq!(kb.titles(&["car"]), ["Garage"]);
    assert_eq!(kb.embedding().get("problem"), None);
}
