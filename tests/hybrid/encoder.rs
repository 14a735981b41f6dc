//! The vectors, beside those of a plain BERT that is written from its definition.

use serde_json::json;

use super::tiny::{EPSILON, HEADS, LAYERS, LENGTH, Tiny, WIDTH, vocabulary};
use crate::support::Sandbox;

type Rows = Vec<Vec<f32>>;

const POOLING: &str = "1_Pooling/config.json";

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sum<'a>(rows: impl Iterator<Item = (&'a [f32], f32)>) -> Vec<f32> {
    let scaled = rows.map(|(row, weight)| Vec::from_iter(row.iter().map(|it| it * weight)));
    scaled.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect()).unwrap()
}

/// `x` times the normal distribution's share below `x`, by the midpoint rule.
fn gelu(x: f32) -> f32 {
    let density = |step: u8| (-(x * (f32::from(step) + 0.5) / 100.0).powi(2) / 2.0).exp();
    x * (0.5 + (0..100).map(density).sum::<f32>() * x / 100.0 / std::f32::consts::TAU.sqrt())
}

fn attend(query: &[f32], keys: &Rows, values: &Rows) -> Vec<f32> {
    let size = WIDTH / HEADS;
    let of_head = |head: usize| {
        let part = head * size..(head + 1) * size;
        let score = |key: &Vec<f32>| dot(&query[part.clone()], &key[part.clone()]);
        let shares = Vec::from_iter(keys.iter().map(|it| (score(it) / (size as f32).sqrt()).exp()));
        let all: f32 = shares.iter().sum();
        sum(values.iter().zip(shares).map(|(value, share)| (&value[part.clone()], share / all)))
    };
    (0..HEADS).flat_map(of_head).collect()
}

/// The last state of each token of some words, which have spaces between them.
fn encode(model: &Tiny, words: &str) -> Rows {
    let tensor = |name: &str, part: &str| &model.tensors[&format!("{name}.{part}")].1;
    let dense = |name: &str, rows: &Rows| -> Rows {
        let outputs = |row: &Vec<f32>| {
            let weights = tensor(name, "weight").chunks(row.len());
            weights.zip(tensor(name, "bias")).map(|(it, bias)| dot(it, row) + bias).collect()
        };
        rows.iter().map(outputs).collect()
    };
    let add_and_norm = |name: &str, a: &Rows, b: &Rows| -> Rows {
        let [weight, bias] = ["LayerNorm.weight", "LayerNorm.bias"].map(|it| tensor(name, it));
        let norm = |(a, b): (&Vec<f32>, &Vec<f32>)| {
            let row = sum([(&a[..], 1.0), (&b[..], 1.0)].into_iter());
            let mean = row.iter().sum::<f32>() / WIDTH as f32;
            let spread = (dot(&row, &row) / WIDTH as f32 - mean * mean + EPSILON).sqrt();
            (0..WIDTH).map(|i| (row[i] - mean) / spread * weight[i] + bias[i]).collect()
        };
        a.iter().zip(b).map(norm).collect()
    };
    let row = |table: &str, number: usize| {
        &tensor(&format!("embeddings.{table}_embeddings"), "weight")[number * WIDTH..][..WIDTH]
    };
    let id = |word| vocabulary().iter().position(|known| *known == word).unwrap_or(0);
    let tokens = ["[CLS]"].into_iter().chain(words.split_whitespace()).chain(["[SEP]"]);
    let words: Rows = tokens.map(|word| row("word", id(word)).to_vec()).collect();
    let place = |at| sum([(row("position", at), 1.0), (row("token_type", 0), 1.0)].into_iter());
    let mut states = add_and_norm("embeddings", &words, &(0..words.len()).map(place).collect());
    for layer in 0..LAYERS {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let [queries, keys, values] = ["query", "key", "value"]
            .map(|it| dense(&name(&format!("attention.self.{it}")), &states));
        let attended = queries.iter().map(|query| attend(query, &keys, &values)).collect();
        let attended = dense(&name("attention.output.dense"), &attended);
        states = add_and_norm(&name("attention.output"), &attended, &states);
        let mut wide = dense(&name("intermediate.dense"), &states);
        wide.iter_mut().flatten().for_each(|it| *it = gelu(*it));
        states = add_and_norm(&name("output"), &dense(&name("output.dense"), &wide), &states);
    }
    states
}

/// For each text, the vectors of its windows.
fn embed(kb: &Sandbox, arguments: &[&str]) -> Vec<Rows> {
    serde_json::from_value(kb.json(&[&["model", "embed"], arguments].concat())).unwrap()
}

#[track_caller]
fn assert_is_mean_of(found: &[f32], rows: &[Vec<f32>]) {
    let expected = sum(rows.iter().map(|row| (&row[..], 1.0)));
    let length = dot(&expected, &expected).sqrt();
    assert_eq!(found.len(), WIDTH);
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected / length).abs() < 1e-3, "{found} is not {}", expected / length);
    }
}

#[test]
fn texts_of_any_lengths_get_in_one_batch_what_each_gets_alone() {
    let (kb, model) = (Sandbox::empty(), Tiny::random(1));
    kb.install_model("tiny", &model);
    let texts = ["repair a cheap car", "", "river", "money doctor photo cash stream fix fix image"];
    for (text, windows) in texts.iter().zip(embed(&kb, &texts)) {
        assert_eq!(windows.len(), 1);
        assert_is_mean_of(&windows[0], &encode(&model, text));
    }
    assert_eq!(embed(&kb, &["CAR [SEP]"]), embed(&kb, &["car [ sep ]"]));
}

#[test]
fn a_long_text_is_cut_into_windows_of_the_models_length() {
    let (kb, model) = (Sandbox::empty(), Tiny::random(2));
    kb.install_model("tiny", &model);
    let full = "car ".repeat(LENGTH - 2);
    let [windows] = &embed(&kb, &[&format!("{full} river money")])[..] else { panic!() };
    assert_eq!(windows.len(), 2);
    assert_is_mean_of(&windows[0], &encode(&model, &full));
    assert_is_mean_of(&windows[1], &encode(&model, "river money"));
    assert_eq!(embed(&kb, &[&full.repeat(40)])[0].len(), 16);
}

#[test]
fn pooling_prefixes_and_half_floats_are_honoured() {
    let (kb, model) = (Sandbox::empty(), || Tiny::random(3));
    let first = model().with(POOLING, "pooling_mode_mean_tokens", json!(false));
    kb.install_model("first", &first.with(POOLING, "pooling_mode_cls_token", json!(true)));
    assert_is_mean_of(&embed(&kb, &["car"])[0][0], &encode(&model(), "car")[..1]);

    let check = |query: &str, passage: &str| {
        assert_is_mean_of(&embed(&kb, &["--query", "car"])[0][0], &encode(&model(), query));
        assert_is_mean_of(&embed(&kb, &["car"])[0][0], &encode(&model(), passage));
    };
    kb.install_model("halved", &Tiny { in_bf16: true, ..model() });
    check("car", "car");
    kb.install_model("e5-tiny", &model());
    check("query : car", "passage : car");
    let prompts = json!({"query": "fix ", "document": "cash "});
    kb.install_model(
        "declared",
        &model().with("config_sentence_transformers.json", "prompts", prompts),
    );
    check("fix car", "cash car");
    kb.json(&["model", "install", "../declared", "--query-prefix", "river "]);
    check("river car", "cash car");
}
