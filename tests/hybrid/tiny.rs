//! A BERT model that is small enough to make for each test.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

/// No multiple of a vector register, so that the loops' tails run too.
pub const WIDTH: usize = 36;
pub const WIDE: usize = 50;
pub const HEADS: usize = 4;
pub const LAYERS: usize = 2;
pub const LENGTH: usize = 24;
pub const EPSILON: f32 = 1e-5;

const SPECIAL: [&str; 3] = ["[UNK]", "[CLS]", "[SEP]"];
/// The words of each row mean the same.
const SYNONYMS: [&str; 9] = [
    "car automobile vehicle",
    "doctor physician",
    "cheap inexpensive",
    "repair mend fix",
    "picture image photo",
    "shrink resize",
    "money cash",
    "river stream",
    "query passage :",
];

pub struct Tiny {
    /// By path.
    pub files: BTreeMap<&'static str, Value>,
    /// By name: the shape and the values.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
    /// Keeps only the upper half of each float.
    pub in_bf16: bool,
}

pub fn vocabulary() -> Vec<&'static str> {
    SPECIAL.into_iter().chain(SYNONYMS.iter().flat_map(|row| row.split(' '))).collect()
}

impl Tiny {
    /// Its layers change nothing, so a text means the sum of its known words.
    pub fn of_synonyms() -> Self {
        let mut model = Self::filled(|name| f32::from(name.ends_with("LayerNorm.weight")));
        let (_, words) = model.tensors.get_mut("embeddings.word_embeddings.weight").unwrap();
        for (word, row) in vocabulary().iter().zip(words.chunks_mut(WIDTH)) {
            if let Some(sense) = SYNONYMS.iter().position(|it| it.split(' ').any(|it| it == *word))
            {
                row[4 * sense..][..2].copy_from_slice(&[1.0, -1.0]);
            }
        }
        model
    }

    /// Every weight is exact in 16 bits too.
    pub fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self::filled(|name| match f32::from(random.i8(-32..32)) / 128.0 {
            noise if name.ends_with("LayerNorm.weight") => 1.0 + noise,
            noise if name.contains("word_") || name.contains("query") => 4.0 * noise,
            noise if name.ends_with("bias") || name.starts_with("embeddings") => noise / 8.0,
            noise => noise,
        })
    }

    fn filled(mut value: impl FnMut(&str) -> f32) -> Self {
        let tables = [("word", vocabulary().len()), ("position", 2 * LENGTH), ("token_type", 2)];
        let tables = tables
            .map(|(it, rows)| (format!("embeddings.{it}_embeddings.weight"), vec![rows, WIDTH]));
        let mut shapes = Vec::from(tables);
        let mut add = |name: String, weight: Vec<usize>| {
            shapes.push((format!("{name}.bias"), vec![weight[0]]));
            shapes.push((format!("{name}.weight"), weight));
        };
        add("embeddings.LayerNorm".to_owned(), vec![WIDTH]);
        for layer in 0..LAYERS {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            for part in ["self.query", "self.key", "self.value", "output.dense"] {
                add(name(&format!("attention.{part}")), vec![WIDTH, WIDTH]);
            }
            add(name("attention.output.LayerNorm"), vec![WIDTH]);
            add(name("intermediate.dense"), vec![WIDE, WIDTH]);
            add(name("output.dense"), vec![WIDTH, WIDE]);
            add(name("output.LayerNorm"), vec![WIDTH]);
        }
        let tensors = shapes.into_iter().map(|(name, shape)| {
            let values = (0..shape.iter().product::<usize>()).map(|_| value(&name)).collect();
            (name, (shape, values))
        });
        Self { files: files(), tensors: tensors.collect(), in_bf16: false }
    }

    pub fn with(mut self, file: &'static str, key: &str, value: Value) -> Self {
        self.files.entry(file).or_default()[key] = value;
        self
    }

    /// Each file's path and bytes.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let (dtype, skipped) = if self.in_bf16 { ("BF16", 2) } else { ("F32", 0) };
        let (mut header, mut data) = (json!({}), Vec::new());
        for (name, (shape, values)) in &self.tensors {
            let start = data.len();
            data.extend(values.iter().flat_map(|it| it.to_le_bytes().into_iter().skip(skipped)));
            header[name] =
                json!({"dtype": dtype, "shape": shape, "data_offsets": [start, data.len()]});
        }
        let header = header.to_string();
        let weights = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat();
        let files =
            self.files.iter().map(|(path, json)| (path.to_string(), json.to_string().into()));
        files.chain([("model.safetensors".to_owned(), weights)]).collect()
    }

    /// Answers with the folder, as an argument.
    pub fn save(&self, folder: &Path) -> String {
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder.join("1_Pooling")).unwrap();
        for (path, bytes) in self.contents() {
            fs::write(folder.join(path), bytes).unwrap();
        }
        folder.display().to_string()
    }
}

fn files() -> BTreeMap<&'static str, Value> {
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDE,
        "num_attention_heads": HEADS, "num_hidden_layers": LAYERS, "layer_norm_eps": EPSILON,
        "max_position_embeddings": 2 * LENGTH, "type_vocab_size": 2, "vocab_size": vocabulary().len(),
    });
    let special = SPECIAL.iter().enumerate().map(|(id, content)| {
        json!({"id": id, "content": content, "special": true, "normalized": false,
               "single_word": false, "lstrip": false, "rstrip": false})
    });
    let tokenizer = json!({
        "version": "1.0", "truncation": null, "padding": null, "decoder": null,
        "added_tokens": Vec::from_iter(special),
        "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
                       "strip_accents": null, "lowercase": true},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                  "max_input_chars_per_word": 100,
                  "vocab": BTreeMap::from_iter(vocabulary().into_iter().zip(0..))},
    });
    let module = |kind| json!({"type": format!("sentence_transformers.models.{kind}")});
    BTreeMap::from([
        ("config.json", config),
        ("tokenizer.json", tokenizer),
        ("modules.json", json!(["Transformer", "Pooling"].map(module))),
        ("1_Pooling/config.json", json!({"pooling_mode_mean_tokens": true})),
        ("sentence_bert_config.json", json!({"max_seq_length": LENGTH})),
    ])
}
