//! Vectors for the index's sections. [`crate::search`] and [`crate::routing`] rank with them.

mod dot;
mod passage;
mod probe;
mod vectors;

pub use probe::{Near, Probe, Span};

use std::cell::RefCell;

use crate::api::meaning::{Coverage, Embedding, Guest, Passage, Reading, Sense};
use crate::api::routing::Suggestion;
use crate::api::search::{Answer, Request};
use crate::error::Result;
use crate::index::{self, Index};
use crate::{Worker, routing, search};
use vectors::Vectors;

thread_local! {
    static VECTORS: RefCell<Vectors> = RefCell::default();
}

impl Guest for Worker {
    fn reset(dimensions: u32) {
        VECTORS.set(Vectors::new(dimensions as usize));
    }

    fn provide(embeddings: Vec<Embedding>) {
        VECTORS.with_borrow_mut(|all| embeddings.into_iter().for_each(|it| all.insert(it)));
    }

    fn missing(bytes: u32) -> Result<Vec<Passage>> {
        with(|index, vectors| vectors.missing(index, bytes as usize))
    }

    fn survey() -> Result<Coverage> {
        with(|index, vectors| {
            let all = vectors.of_live_sections(index)?;
            let embedded = all.iter().filter(|it| it.is_embedded()).count() as u32;
            Ok(Coverage { sections: all.len() as u32, embedded })
        })
    }

    fn keys() -> Result<Vec<u64>> {
        with(|index, vectors| {
            Ok(vectors.of_live_sections(index)?.iter().map(|it| it.key).collect())
        })
    }

    fn interpret(request: Request, literal: bool) -> Result<Option<Reading>> {
        index::with(|index| search::interpret(index, request, literal))
    }

    fn search(
        request: Request,
        sense: Sense,
        literal: bool,
        explain: bool,
    ) -> Result<(Answer, Coverage)> {
        with(|index, vectors| {
            let probe = Probe::new(index, vectors, &sense)?;
            search::blend(index, &probe, request, search::Options { literal, explain })
        })
    }

    fn route(
        task: String,
        sense: Sense,
        except: Vec<String>,
        limit: u32,
    ) -> Result<(Vec<Suggestion>, Coverage)> {
        with(|index, vectors| {
            routing::route(index, &task, Some(&Probe::new(index, vectors, &sense)?), &except, limit)
        })
    }
}

fn with<T>(read: impl FnOnce(&Index, &Vectors) -> Result<T>) -> Result<T> {
    index::with(|index| {
        VECTORS.with_borrow_mut(|vectors| {
            vectors.follow(index)?;
            read(index, vectors)
        })
    })
}
