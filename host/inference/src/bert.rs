//! A BERT encoder. Sequences lie end to end without padding, and only attention tells them apart.

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use crate::Result;
use crate::layers::{LayerNorm, Linear, attend};
use crate::recipe::Shape;
use crate::weights::Weights;

pub struct Bert {
    shape: Shape,
    words: Vec<f32>,
    positions: Vec<f32>,
    /// Only the first row is used: a text alone is of the first type.
    types: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    projection: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    expansion: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Bert {
    pub fn read(weights: &Weights, shape: Shape) -> Result<Self> {
        let table = |name, rows| {
            weights.get(&format!("embeddings.{name}_embeddings.weight"), &[rows, shape.hidden_size])
        };
        let layers = (0..shape.num_hidden_layers).map(|number| Layer::read(weights, number, shape));
        Ok(Self {
            shape,
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)?,
            types: table("token_type", shape.type_vocab_size)?,
            norm: LayerNorm::read(weights, "embeddings", shape)?,
            layers: layers.collect::<Result<_>>()?,
        })
    }

    /// One row for each token. The tokens must be in the vocabulary, and no sequence may be empty or
    /// longer than the encoder's positions.
    pub fn encode(&self, sequences: &[Vec<u32>]) -> Vec<f32> {
        let Shape { hidden_size: width, intermediate_size, .. } = self.shape;
        let mut states = self.look_up(sequences);
        let buffer = |width_of_row| vec![0.0; states.len() / width * width_of_row];
        let (mut projected, mut attended) = (buffer(3 * width), buffer(width));
        let mut expanded = buffer(intermediate_size);
        for layer in &self.layers {
            layer.projection.apply(&states, &mut projected);
            let mut start = 0;
            for size in sequences.iter().map(|sequence| sequence.len() * width) {
                attend(self.shape, &projected[3 * start..], &mut attended[start..start + size]);
                start += size;
            }
            layer.attention_output.add_to(&attended, &mut states);
            layer.attention_norm.apply(&mut states);
            layer.expansion.apply(&states, &mut expanded);
            Gelu {}.map_mut(&mut expanded);
            layer.output.add_to(&expanded, &mut states);
            layer.output_norm.apply(&mut states);
        }
        states
    }

    fn look_up(&self, sequences: &[Vec<u32>]) -> Vec<f32> {
        let width = self.shape.hidden_size;
        let mut states = Vec::new();
        for sequence in sequences {
            for (&token, position) in sequence.iter().zip(self.positions.chunks_exact(width)) {
                let word = &self.words[token as usize * width..][..width];
                let parts = word.iter().zip(&self.types).zip(position);
                states.extend(parts.map(|((word, kind), position)| word + kind + position));
            }
        }
        self.norm.apply(&mut states);
        states
    }
}

impl Layer {
    fn read(weights: &Weights, number: usize, shape: Shape) -> Result<Self> {
        let Shape { hidden_size: width, intermediate_size: wide, .. } = shape;
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let dense = |part, inputs, outputs| Linear::read(weights, &[name(part)], inputs, outputs);
        let projections = ["query", "key", "value"].map(|it| name(&format!("attention.self.{it}")));
        Ok(Self {
            projection: Linear::read(weights, &projections, width, width)?,
            attention_output: dense("attention.output.dense", width, width)?,
            attention_norm: LayerNorm::read(weights, &name("attention.output"), shape)?,
            expansion: dense("intermediate.dense", width, wide)?,
            output: dense("output.dense", wide, width)?,
            output_norm: LayerNorm::read(weights, &name("output"), shape)?,
        })
    }
}
