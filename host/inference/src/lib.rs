//! Downloads and runs embedding models. It knows nothing of databases.
//!
//! A model is a folder in the layout of sentence-transformers, with a BERT encoder in safetensors.
//! [`Hub`] fetches one, and an [`Embedder`] turns texts into vectors with it, on the CPU.

mod background;
mod bert;
mod embedder;
mod error;
mod fingerprint;
mod hub;
mod layers;
mod recipe;
mod weights;

pub use background::Background;
pub use embedder::{Embedder, Passage, Vector};
pub use error::{Error, Result};
pub use fingerprint::fingerprint;
pub use hub::Hub;
pub use recipe::{FILES, Prefixes};
