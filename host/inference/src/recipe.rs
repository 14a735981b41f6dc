//! What a model's small files say about how to run it.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result};

const CONFIG: &str = "config.json";
const MODULES: &str = "modules.json";
const POOLING: &str = "1_Pooling/config.json";
const INPUT: &str = "sentence_bert_config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// All that is read of a model's folder. The weights come last.
pub const FILES: [&str; 8] =
    [CONFIG, MODULES, POOLING, INPUT, PROMPTS, TOKENIZER_CONFIG, TOKENIZER, WEIGHTS];

/// Fewer tokens leave no room for a prefix, a heading and some text.
const LEAST_LENGTH: usize = 16;

pub(crate) struct Recipe {
    pub shape: Shape,
    pub pooling: Pooling,
    /// The most tokens in one sequence.
    pub length: usize,
    pub lower_case: bool,
}

/// The sizes of a BERT encoder, under the names of Hugging Face's `BertConfig`.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Shape {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub vocab_size: usize,
    pub layer_norm_eps: f32,
}

#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    Mean,
    FirstToken,
}

/// What a model was trained to see before each text.
#[derive(Clone)]
pub struct Prefixes {
    pub query: String,
    pub passage: String,
}

impl Recipe {
    pub fn read(folder: &Path) -> Result<Self> {
        let (shape, pooling) = (shape(folder)?, pooling(folder)?);
        let input: Value = optional(folder, INPUT)?.unwrap_or_default();
        let tokenizer: Value = optional(folder, TOKENIZER_CONFIG)?.unwrap_or_default();
        let stated = input["max_seq_length"].as_u64().or(tokenizer["model_max_length"].as_u64());
        let length = stated.map_or(usize::MAX, |it| it as usize).min(shape.max_position_embeddings);
        if length < LEAST_LENGTH {
            return Err(Error::Unfit(format!("it reads only {length} tokens at a time")));
        }
        Ok(Self { shape, pooling, length, lower_case: input["do_lower_case"] == true })
    }
}

impl Prefixes {
    /// Those that the model declares. The E5 and BGE families give theirs only in their model cards,
    /// and are known by `name`.
    pub fn of(folder: &Path, name: &str) -> Result<Self> {
        let config: Value = optional(folder, PROMPTS)?.unwrap_or_default();
        let prompt = |keys: &[&str]| {
            keys.iter().find_map(|key| config["prompts"][key].as_str().filter(|it| !it.is_empty()))
        };
        let name = name.to_lowercase();
        let has = |word| name.split(['/', '-', '_']).any(|part| part == word);
        let (query, passage) =
            match (prompt(&["query"]), prompt(&["document", "passage", "corpus"])) {
                (None, None) if has("e5") => ("query: ", "passage: "),
                (None, None) if has("bge") && has("en") => {
                    ("Represent this sentence for searching relevant passages: ", "")
                }
                (query, passage) => (query.unwrap_or_default(), passage.unwrap_or_default()),
            };
        Ok(Self { query: query.to_owned(), passage: passage.to_owned() })
    }
}

fn shape(folder: &Path) -> Result<Shape> {
    let config: Value = required(folder, CONFIG)?;
    let supported =
        [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")];
    for (key, wanted) in supported {
        if let Some(found) = config.get(key).filter(|found| *found != wanted) {
            return Err(Error::Unfit(format!("its {key} is {found}, and only {wanted:?} is run")));
        }
    }
    let shape = Shape::deserialize(config).map_err(Error::in_file(CONFIG))?;
    let Shape { hidden_size: width, num_attention_heads: heads, .. } = shape;
    if [width, shape.intermediate_size, shape.type_vocab_size].contains(&0)
        || !width.is_multiple_of(heads)
    {
        return Err(Error::Unfit(format!("the sizes in {CONFIG} do not fit each other")));
    }
    Ok(shape)
}

fn pooling(folder: &Path) -> Result<Pooling> {
    let Some(modules) = optional::<Vec<Value>>(folder, MODULES)? else {
        return Err(Error::Unfit(format!("it has no {MODULES}, so it is no embedding model")));
    };
    for module in &modules {
        let kind = module["type"].as_str().and_then(|it| it.rsplit('.').next()).unwrap_or_default();
        if !["Transformer", "Pooling", "Normalize"].contains(&kind) {
            return Err(Error::Unfit(format!("it has a {kind:?} module, which is not run")));
        }
    }
    let config: Map<String, Value> = required(folder, POOLING)?;
    if config.get("include_prompt").is_some_and(|it| it == false) {
        return Err(Error::Unfit("it pools without its prefix, which is not run".to_owned()));
    }
    // Older files have a flag for each mode, and newer ones name it.
    let flags = config.iter().filter(|(_, value)| **value == true);
    let flags = flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
    let modes: Vec<_> = flags.chain(config.get("pooling_mode").and_then(Value::as_str)).collect();
    match modes[..] {
        ["mean_tokens" | "mean"] => Ok(Pooling::Mean),
        ["cls_token" | "cls"] => Ok(Pooling::FirstToken),
        _ => Err(Error::Unfit(format!("it pools by {modes:?}, and only mean and cls are run"))),
    }
}

fn required<T: DeserializeOwned>(folder: &Path, file: &str) -> Result<T> {
    optional(folder, file)?.ok_or_else(|| Error::Unfit(format!("it has no {file}")))
}

fn optional<T: DeserializeOwned>(folder: &Path, file: &str) -> Result<Option<T>> {
    match fs::read(folder.join(file)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => {
            serde_json::from_str(&decode(file, &bytes?)?).map(Some).map_err(Error::in_file(file))
        }
    }
}

/// An editor may have added a byte order mark.
pub(crate) fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => {
            Err(Error::Unfit(format!("its {file} is not {} text", encoding.name())))
        }
    }
}
