//! A model's tensors, each checked against the shape that its settings promise.

use rten_simd::f16;
use safetensors::{Dtype, SafeTensors};

use crate::recipe::WEIGHTS;
use crate::{Error, Result};

pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        SafeTensors::deserialize(bytes).map(Self).map_err(Error::in_file(WEIGHTS))
    }

    /// In row-major order.
    pub fn get(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        // An encoder that was saved with a head has its own tensors under `bert`.
        let tensor = self.0.tensor(&format!("bert.{name}")).or_else(|_| self.0.tensor(name));
        let tensor = tensor.map_err(Error::in_file(WEIGHTS))?;
        if tensor.shape() != shape {
            let found = tensor.shape();
            return Err(Error::Unfit(format!("{name} has the shape {found:?}, not {shape:?}")));
        }
        let bytes = tensor.data();
        let halves = || bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it));
        Ok(match tensor.dtype() {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect(),
            Dtype::F16 => halves().map(|it| f16::from_bits(it).to_f32()).collect(),
            Dtype::BF16 => halves().map(|it| f32::from_bits(u32::from(it) << 16)).collect(),
            other => return Err(Error::Unfit(format!("{name} holds {other:?}, not floats"))),
        })
    }
}
