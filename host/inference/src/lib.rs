//! Downloads and runs models. It knows nothing of databases.
//!
//! A model is a folder in the layout of sentence-transformers, with a BERT encoder in safetensors.
//! [`Hub`] fetches one, and an [`Embedder`] or a [`CrossEncoder`] runs it on the CPU.

mod background;
mod bert;
mod cross_encoder;
mod embedder;
mod encoder;
mod error;
mod fingerprint;
mod hub;
mod layers;
mod recipe;
mod weights;

pub use background::Background;
pub use cross_encoder::CrossEncoder;
pub use embedder::{Embedder, Passage, Vector};
pub use error::{Error, Result};
pub use fingerprint::fingerprint;
pub use hub::Hub;
pub use recipe::{FILES, Kind, Prefixes};
