//! Models, embedding, and search and routing by meaning. The models are tiny ones that the tests make.

mod background;
mod encoder;
mod hub;
mod installing;
mod routing;
mod searching;
mod tiny;

use serde_json::Value;

use crate::support::{Sandbox, column, eventually};
use tiny::Tiny;

impl Sandbox {
    /// An empty database, and a model that knows which words mean the same.
    fn with_model() -> Self {
        let kb = Self::bare();
        kb.install_model("tiny", &Tiny::of_synonyms());
        kb
    }

    #[track_caller]
    fn install_model(&self, name: &str, model: &Tiny) -> Value {
        self.json(&["model", "install", &model.save(&self.outside(name))])
    }

    fn embedding(&self) -> Value {
        self.json(&["db", "status"])["embedding"].clone()
    }

    #[track_caller]
    fn await_vectors(&self) {
        eventually("all is embedded", || {
            let embedding = self.embedding();
            embedding["embedded"].as_u64().unwrap() == embedding["sections"].as_u64().unwrap()
        });
    }

    /// The titles of a search's results, best first.
    #[track_caller]
    fn titles(&self, arguments: &[&str]) -> Vec<String> {
        column(&self.json(&[&["search"], arguments].concat())["results"], "title")
    }
}
