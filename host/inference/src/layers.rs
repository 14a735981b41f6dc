//! The parts of an encoder, on rten's kernels. A matrix is a slice with one row for each token.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::Result;
use crate::recipe::Shape;
use crate::weights::Weights;

const SHAPES_AGREE: &str = "the shapes were checked when the weights were read";

pub struct Linear {
    /// Laid out once for the kernel.
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// Joins layers that take the same input, so that one product gives their outputs side by side.
    pub fn read(
        weights: &Weights,
        names: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let (mut weight, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            weight.extend(weights.get(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(weights.get(&format!("{name}.bias"), &[outputs])?);
        }
        let transposed = matrix(&weight, [inputs, bias.len()], [1, inputs]);
        Ok(Self { weight: GemmExecutor::<f32>::new().prepack_b(transposed), bias })
    }

    pub fn apply(&self, input: &[f32], output: &mut [f32]) {
        self.multiply(input, output, 0.0);
    }

    /// Adds to what `output` holds, as a residual connection does.
    pub fn add_to(&self, input: &[f32], output: &mut [f32]) {
        self.multiply(input, output, 1.0);
    }

    fn multiply(&self, input: &[f32], output: &mut [f32], beta: f32) {
        let width = self.weight.rows();
        let input = matrix(input, [input.len() / width, width], [width, 1]);
        let bias = Some(BiasVector::Row(&self.bias));
        let options = GemmOptions { beta, bias, ..GemmOptions::default() };
        product(input, GemmInputB::Packed(&self.weight), options, output);
    }
}

pub struct LayerNorm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn read(weights: &Weights, name: &str, shape: Shape) -> Result<Self> {
        let get = |part| weights.get(&format!("{name}.LayerNorm.{part}"), &[shape.hidden_size]);
        Ok(Self { weight: get("weight")?, bias: get("bias")?, epsilon: shape.layer_norm_eps })
    }

    pub fn apply(&self, rows: &mut [f32]) {
        for row in rows.chunks_exact_mut(self.weight.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.weight),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// Self-attention within one sequence. Each row of `projected` is a query, a key and a value.
pub fn attend(shape: Shape, projected: &[f32], output: &mut [f32]) {
    let (width, size) = (shape.hidden_size, shape.hidden_size / shape.num_attention_heads);
    let (tokens, stride) = (output.len() / width, 3 * width);
    let (mut scores, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * size]);
    for head in (0..width).step_by(size) {
        let queries = matrix(&projected[head..], [tokens, size], [stride, 1]);
        let keys = matrix(&projected[width + head..], [size, tokens], [1, stride]);
        let values = matrix(&projected[2 * width + head..], [tokens, size], [stride, 1]);
        let scaled = GemmOptions { alpha: (size as f32).sqrt().recip(), ..GemmOptions::default() };
        product(queries, GemmInputB::Unpacked(keys), scaled, &mut scores);
        for row in scores.chunks_exact_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        let shares = matrix(&scores, [tokens, tokens], [tokens, 1]);
        product(shares, GemmInputB::Unpacked(values), GemmOptions::default(), &mut mixed);
        for (row, part) in output.chunks_exact_mut(width).zip(mixed.chunks_exact(size)) {
            row[head..head + size].copy_from_slice(part);
        }
    }
}

fn matrix(values: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_, f32> {
    Matrix::from_slice_with_strides(shape, values, strides).expect(SHAPES_AGREE)
}

fn product(
    left: Matrix<f32>,
    right: GemmInputB<f32>,
    options: GemmOptions<f32, f32, f32>,
    output: &mut [f32],
) {
    let left = GemmInputA::Unpacked(left);
    GemmExecutor::new().gemm(output, left, right, options).expect(SHAPES_AGREE);
}
