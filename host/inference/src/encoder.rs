//! A model's tokenizer and its BERT, which both kinds of model have.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use tokenizers::{EncodeOptions, Token, Tokenizer};

use crate::bert::{Bert, Sequence};
use crate::recipe::{Recipe, TOKENIZER, WEIGHTS};
use crate::weights::Weights;
use crate::{Error, Kind, Result};

/// Enough rows to make a pass over the weights worth it, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 512;

pub struct Encoder {
    pub recipe: Recipe,
    /// The special tokens before the first text, between two, and after the last.
    pub frame: [Vec<u32>; 3],
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Encoder {
    /// `head` reads the weights that come after the encoder's.
    pub fn load<Head: Send>(
        folder: &Path,
        recipe: Recipe,
        head: impl FnOnce(&Weights) -> Result<Head> + Send,
    ) -> Result<(Self, Head)> {
        let read = |file| fs::read(folder.join(file)).map_err(Error::in_file(file));
        let (tokenizer, layers) = rayon::join(
            || tokenizers::from_bytes(read(TOKENIZER)?).map_err(Error::in_file(TOKENIZER)),
            || -> Result<_> {
                let bytes = read(WEIGHTS)?;
                let weights = Weights::new(&bytes)?;
                Ok((Bert::read(&weights, recipe.shape)?, head(&weights)?))
            },
        );
        let (tokenizer, (bert, head)) = (tokenizer?, layers?);
        let template = match recipe.kind() {
            Kind::Embedder => tokenizer.get_post_processor().single(),
            Kind::CrossEncoder => tokenizer.get_post_processor().pair(),
        };
        let ids = |part: &[(Token, u8)]| part.iter().map(|(token, _)| u32::from(*token)).collect();
        let frame: [Vec<u32>; 3] =
            [ids(&template.prefix), ids(&template.infix), ids(&template.suffix)];
        let words = tokenizer.get_vocab(true).map(|(_, id)| id);
        if words.chain(frame.concat()).any(|id| id as usize >= recipe.shape.vocab_size)
            || !(1..=recipe.length / 4).contains(&template.n_special())
        {
            return Err(Error::Unfit(format!("its {TOKENIZER} belongs to another model")));
        }
        Ok((Self { recipe, frame, tokenizer, bert }, head))
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = if self.recipe.lower_case { &text.to_lowercase() } else { text };
        // A `[SEP]` in a document is text.
        let options = EncodeOptions::no_specials().with_encode_special_tokens(true);
        let mut tokens = Vec::new();
        self.tokenizer
            .encode_into(text, &options.without_padding().without_truncation(), &mut tokens)
            .map_err(Error::in_file(TOKENIZER))?;
        Ok(tokens.into_iter().map(u32::from).collect())
    }

    /// What `head` makes of each sequence's last states, which have a row for each token.
    pub fn run<T: Send>(
        &self,
        sequences: &[Sequence],
        head: impl Fn(&[f32]) -> T + Sync,
    ) -> Vec<T> {
        let (mut batches, mut start, mut tokens) = (Vec::new(), 0, 0);
        for (end, sequence) in sequences.iter().enumerate() {
            tokens += sequence.tokens.len();
            if tokens > BATCH_TOKENS && start < end {
                batches.push(&sequences[start..end]);
                (start, tokens) = (end, sequence.tokens.len());
            }
        }
        batches.extend(Some(&sequences[start..]).filter(|last| !last.is_empty()));
        let run = |batch: &&[Sequence]| -> Vec<T> {
            let (states, width) = (self.bert.encode(batch), self.recipe.shape.hidden_size);
            let mut rest = &states[..];
            let own = |it: &Sequence| rest.split_off(..it.tokens.len() * width).unwrap_or_default();
            batch.iter().map(own).map(&head).collect()
        };
        batches.par_iter().flat_map_iter(run).collect()
    }
}
