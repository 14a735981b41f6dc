//! Texts to vectors: cuts them to the model's length, encodes the pieces, and pools each.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use tokenizers::{EncodeOptions, Token, Tokenizer};

use crate::bert::Bert;
use crate::recipe::{Pooling, Recipe, TOKENIZER, WEIGHTS, decode};
use crate::weights::Weights;
use crate::{Error, Prefixes, Result};

/// Enough rows to make a pass over the weights worth it, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 512;
/// What lies past this many windows is left out.
const PASSAGE_WINDOWS: usize = 16;
const QUERY_WINDOWS: usize = 4;
/// More than those can hold.
const QUERY_BYTES: usize = 32 << 10;

/// Of length 1.
pub type Vector = Vec<f32>;

/// A text to be found.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// What it is about. Each window starts with it.
    pub heading: &'a str,
    pub text: &'a str,
}

pub struct Embedder {
    recipe: Recipe,
    prefixes: Prefixes,
    tokenizer: Tokenizer,
    /// The special tokens before and after each sequence.
    frame: [Vec<u32>; 2],
    bert: Bert,
}

impl Embedder {
    pub fn load(folder: &Path, prefixes: Prefixes) -> Result<Self> {
        let recipe = Recipe::read(folder)?;
        let read = |file| fs::read(folder.join(file)).map_err(Error::in_file(file));
        let (tokenizer, bert) = rayon::join(
            || {
                tokenizers::from_bytes(decode(TOKENIZER, &read(TOKENIZER)?)?.as_bytes())
                    .map_err(Error::in_file(TOKENIZER))
            },
            || Bert::read(&Weights::new(&read(WEIGHTS)?)?, recipe.shape),
        );
        let (tokenizer, bert) = (tokenizer?, bert?);
        let template = tokenizer.get_post_processor().single();
        let ids = |part: &[(Token, u8)]| part.iter().map(|(token, _)| u32::from(*token)).collect();
        let frame: [Vec<u32>; 2] = [ids(&template.prefix), ids(&template.suffix)];
        let words = tokenizer.get_vocab(true).map(|(_, id)| id);
        if words.chain(frame.concat()).any(|id| id as usize >= recipe.shape.vocab_size)
            || !(1..=recipe.length / 4).contains(&template.n_special())
        {
            return Err(Error::Unfit(format!("its {TOKENIZER} belongs to another model")));
        }
        Ok(Self { recipe, prefixes, tokenizer, frame, bert })
    }

    pub fn dimensions(&self) -> usize {
        self.recipe.shape.hidden_size
    }

    /// A long query means the mean of its windows, each weighed by its length.
    pub fn embed_query(&self, query: &str) -> Result<Vector> {
        let query = &query[..query.floor_char_boundary(QUERY_BYTES)];
        let windows = self.windows(&self.prefixes.query, query, QUERY_WINDOWS)?;
        let vectors = self.embed(&windows);
        let weighed =
            vectors.iter().zip(&windows).map(|(it, window)| (&it[..], window.len() as f32));
        Ok(direction(self.dimensions(), weighed))
    }

    /// For each passage, one vector for each window of the model's length.
    pub fn embed_passages(&self, passages: &[Passage]) -> Result<Vec<Vec<Vector>>> {
        let windows = passages.iter().map(|Passage { heading, text }| {
            self.windows(&[&self.prefixes.passage, *heading].concat(), text, PASSAGE_WINDOWS)
        });
        let windows = windows.collect::<Result<Vec<_>>>()?;
        let (mut batches, mut tokens) = (Vec::<Vec<_>>::new(), 0);
        for window in windows.iter().flatten().cloned() {
            tokens += window.len();
            match batches.last_mut().filter(|_| tokens <= BATCH_TOKENS) {
                Some(batch) => batch.push(window),
                None => {
                    tokens = window.len();
                    batches.push(vec![window]);
                }
            }
        }
        let vectors: Vec<_> = batches.par_iter().map(|batch| self.embed(batch)).collect();
        let mut vectors = vectors.into_iter().flatten();
        Ok(windows.iter().map(|own| vectors.by_ref().take(own.len()).collect()).collect())
    }

    /// At least one. Each starts with `lead`, which gets at most a quarter of it.
    fn windows(&self, lead: &str, text: &str, most: usize) -> Result<Vec<Vec<u32>>> {
        let (mut lead, text) = (self.tokens(lead.trim_end())?, self.tokens(text)?);
        lead.truncate(self.recipe.length / 4);
        let [before, after] = &self.frame;
        let room = self.recipe.length - before.len() - lead.len() - after.len();
        let pieces = text.chunks(room).chain(text.is_empty().then_some(&[][..])).take(most);
        Ok(pieces.map(|piece| [before, &lead, piece, after].concat()).collect())
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = if self.recipe.lower_case { &text.to_lowercase() } else { text };
        // A `[SEP]` in a document is text.
        let options = EncodeOptions::no_specials().with_encode_special_tokens(true);
        let mut tokens = Vec::new();
        self.tokenizer
            .encode_into(text, &options.without_padding().without_truncation(), &mut tokens)
            .map_err(Error::in_file(TOKENIZER))?;
        Ok(tokens.into_iter().map(u32::from).collect())
    }

    fn embed(&self, sequences: &[Vec<u32>]) -> Vec<Vector> {
        let (states, width) = (self.bert.encode(sequences), self.dimensions());
        let mut rest = &states[..];
        let pool = |sequence: &Vec<u32>| {
            let own = rest.split_off(..sequence.len() * width).unwrap_or_default();
            let pooled = match self.recipe.pooling {
                Pooling::Mean => own,
                Pooling::FirstToken => &own[..width],
            };
            direction(width, pooled.chunks_exact(width).map(|row| (row, 1.0)))
        };
        sequences.iter().map(pool).collect()
    }
}

/// The weighted sum of some rows, scaled to length 1.
fn direction<'a>(width: usize, rows: impl Iterator<Item = (&'a [f32], f32)>) -> Vector {
    let mut sum = vec![0.0; width];
    for (row, weight) in rows {
        sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * weight);
    }
    let length = sum.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    sum.iter().map(|it| it / length).collect()
}
