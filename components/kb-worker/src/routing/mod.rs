//! Chooses skills for a task. The search engine ranks their whole texts, and the best of those are
//! ranked again by what they say about themselves. `docs/routing.md` gives the formulas.

mod candidate;
mod claims;
mod closeness;
mod library;
mod reasons;
mod task;
pub mod words;

use crate::Worker;
use crate::api::meaning::Coverage;
use crate::api::routing::{Guest, Suggestion};
use crate::api::search::Request;
use crate::error::Result;
use crate::index::segment::Segment;
use crate::index::{self, Index, SectionRef};
use crate::limits::{self, at_most};
use crate::meaning::Probe;
use crate::search;
use crate::types::Error;
use candidate::Candidate;
use library::Library;
use task::Task;

/// How many skills are ranked again, however many there are.
const WINDOW: u32 = 200;
/// A skill that scores less than this share of the best is left out.
const LEAST_SHARE: f32 = 0.2;

impl Guest for Worker {
    fn route(task: String, except: Vec<String>, limit: u32) -> Result<Vec<Suggestion>> {
        index::with(|index| Ok(route(index, &task, None, &except, limit)?.0))
    }
}

/// With a `probe` of the task, it goes by meaning too.
pub fn route(
    index: &Index,
    task: &str,
    probe: Option<&Probe>,
    except: &[String],
    limit: u32,
) -> Result<(Vec<Suggestion>, Coverage)> {
    at_most(limits::QUERY_BYTES, "the task", task.len(), "bytes")?;
    at_most(limits::PAGE, "the page", limit as usize, "results")?;
    if limit == 0 {
        return Err(Error::invalid("the limit must be at least 1"));
    }
    let library = Library::of(index, except)?;
    let task = Task::new(task, index, &library)?;
    let mut window = window(index, &library, &task, WINDOW.max(limit))?;
    let coverage = match probe.filter(|_| !task.terms.is_empty()) {
        Some(probe) => closeness::widen(&mut window, probe, &library)?,
        None => Coverage { sections: 0, embedded: 0 },
    };
    let mut candidates = Candidate::assess_all(index, &task, probe, &window)?;
    if !closeness::accepts(&candidates) {
        return Ok((Vec::new(), coverage));
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.name().cmp(b.name())));
    let least = candidates[0].score * LEAST_SHARE;
    let best = candidates.iter().take(limit as usize).filter(|it| it.score >= least);
    let spellings = task.spellings();
    let suggest = |candidate: &Candidate| Suggestion {
        kbid: candidate.document.id.to_string(),
        layer: candidate.document.layer,
        name: candidate.name().to_owned(),
        description: candidate.document.about.description.clone(),
        score: candidate.score,
        reasons: reasons::of(candidate, &task, &spellings),
    };
    Ok((best.map(suggest).collect(), coverage))
}

/// The skills whose whole texts match best.
fn window<'a>(
    index: &'a Index,
    library: &Library,
    task: &Task,
    limit: u32,
) -> Result<Vec<SectionRef<'a>>> {
    let request = Request { query: String::new(), filter: None, offset: 0, limit };
    let skills = |segment: &Segment| Ok(Some(library.sections(segment).clone()));
    let ranking = search::rank_among(index, &task.query(), &request, skills)?;
    ranking.page.iter().map(|scored| search::section_of(index, scored.handle)).collect()
}
