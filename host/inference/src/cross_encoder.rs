//! Reads a query together with a text, and says how well the text answers it.

use std::path::Path;

use crate::bert::Sequence;
use crate::encoder::Encoder;
use crate::layers::Linear;
use crate::recipe::Recipe;
use crate::weights::Weights;
use crate::{Error, Kind, Result};

/// More than any model's length holds.
const TEXT_BYTES: usize = 16 << 10;

pub struct CrossEncoder {
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
}

impl CrossEncoder {
    pub fn load(folder: &Path) -> Result<Self> {
        let recipe = Recipe::read(folder)?;
        let width = recipe.shape.hidden_size;
        if recipe.kind() != Kind::CrossEncoder || recipe.shape.type_vocab_size < 2 {
            return Err(Error::Unfit("it does not read pairs of texts".to_owned()));
        }
        let head = |weights: &Weights| {
            let dense = |name: &str, outputs| Linear::read(weights, &[name.into()], width, outputs);
            Ok((dense("pooler.dense", width)?, dense("classifier", 1)?))
        };
        let (encoder, (pooler, classifier)) = Encoder::load(folder, recipe, head)?;
        Ok(Self { encoder, pooler, classifier })
    }

    /// A logit for each text. The query gets at most a quarter of the model's length, and a text
    /// loses what does not fit the rest.
    pub fn scores(&self, query: &str, texts: &[String]) -> Result<Vec<f32>> {
        let Encoder { recipe, frame: [before, between, after], .. } = &self.encoder;
        let tokens = |text: &str, most| -> Result<_> {
            let mut tokens = self.encoder.tokens(&text[..text.floor_char_boundary(TEXT_BYTES)])?;
            tokens.truncate(most);
            Ok(tokens)
        };
        let first = [before, &tokens(query, recipe.length / 4)?[..], between].concat();
        let pair = |text: &String| {
            let second = tokens(text, recipe.length - first.len() - after.len())?;
            Ok(Sequence { tokens: [&first, &second[..], after].concat(), first: first.len() })
        };
        let pairs = texts.iter().map(pair).collect::<Result<Vec<_>>>()?;
        Ok(self.encoder.run(&pairs, |states| self.classify(&states[..recipe.shape.hidden_size])))
    }

    fn classify(&self, first_token: &[f32]) -> f32 {
        let (mut pooled, mut logit) = (vec![0.0; first_token.len()], [0.0]);
        self.pooler.apply(first_token, &mut pooled);
        pooled.iter_mut().for_each(|it| *it = it.tanh());
        self.classifier.apply(&pooled, &mut logit);
        logit[0]
    }
}
