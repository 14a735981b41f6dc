//! Texts to vectors: cuts them to the model's length, encodes the pieces, and pools each.

use std::path::Path;

use crate::bert::Sequence;
use crate::encoder::Encoder;
use crate::recipe::{Pooling, Recipe};
use crate::{Error, Prefixes, Result};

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
    encoder: Encoder,
    pooling: Pooling,
    prefixes: Prefixes,
}

impl Embedder {
    pub fn load(folder: &Path, prefixes: Prefixes) -> Result<Self> {
        let recipe = Recipe::read(folder)?;
        let pooling = recipe.pooling.ok_or_else(|| Error::Unfit("it gives no vectors".into()))?;
        let (encoder, ()) = Encoder::load(folder, recipe, |_| Ok(()))?;
        Ok(Self { encoder, pooling, prefixes })
    }

    pub fn dimensions(&self) -> usize {
        self.encoder.recipe.shape.hidden_size
    }

    /// A long query means the mean of its windows, each weighed by its length.
    pub fn embed_query(&self, query: &str) -> Result<Vector> {
        let query = &query[..query.floor_char_boundary(QUERY_BYTES)];
        let windows = self.windows(&self.prefixes.query, query, QUERY_WINDOWS)?;
        let vectors = self.embed(&windows);
        let lengths = windows.iter().map(|window| window.tokens.len() as f32);
        Ok(direction(self.dimensions(), vectors.iter().map(Vec::as_slice).zip(lengths)))
    }

    /// For each passage, one vector for each window of the model's length.
    pub fn embed_passages(&self, passages: &[Passage]) -> Result<Vec<Vec<Vector>>> {
        let windows = passages.iter().map(|Passage { heading, text }| {
            self.windows(&[&self.prefixes.passage, *heading].concat(), text, PASSAGE_WINDOWS)
        });
        let windows = windows.collect::<Result<Vec<_>>>()?;
        let mut vectors = self.embed(&windows.concat()).into_iter();
        Ok(windows.iter().map(|own| vectors.by_ref().take(own.len()).collect()).collect())
    }

    /// At least one. Each starts with `lead`, which gets at most a quarter of it.
    fn windows(&self, lead: &str, text: &str, most: usize) -> Result<Vec<Sequence>> {
        let Encoder { recipe, frame: [before, _, after], .. } = &self.encoder;
        let (mut lead, text) = (self.encoder.tokens(lead.trim_end())?, self.encoder.tokens(text)?);
        lead.truncate(recipe.length / 4);
        let room = recipe.length - before.len() - lead.len() - after.len();
        let pieces = text.chunks(room).chain(text.is_empty().then_some(&[][..])).take(most);
        let windows = pieces.map(|piece| [before, &lead, piece, after].concat());
        Ok(windows.map(|tokens| Sequence { first: tokens.len(), tokens }).collect())
    }

    fn embed(&self, sequences: &[Sequence]) -> Vec<Vector> {
        let width = self.dimensions();
        self.encoder.run(sequences, |states| {
            let pooled = match self.pooling {
                Pooling::Mean => states,
                Pooling::FirstToken => &states[..width],
            };
            direction(width, pooled.chunks_exact(width).map(|row| (row, 1.0)))
        })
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
