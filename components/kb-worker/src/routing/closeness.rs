//! What meaning adds to routing.

use super::candidate::Candidate;
use super::library::Library;
use crate::api::meaning::Coverage;
use crate::error::Result;
use crate::index::SectionRef;
use crate::meaning::{Probe, Span};

/// How many skills may join the window for their meaning.
const NEAREST: usize = 50;
/// The share of closeness in a score.
const SHARE: f32 = 0.4;
/// A skill that is less close is unrelated, whatever words it shares with the task by chance.
pub const RELATED: f32 = 0.2;
/// A skill this close fits, even with no word of the task.
const FITTING: f32 = 0.35;

/// Adds the nearest skills to those that match best.
pub fn widen<'a>(
    window: &mut Vec<SectionRef<'a>>,
    probe: &Probe<'a>,
    library: &Library,
) -> Result<Coverage> {
    let (mut near, coverage) = probe.nearest(Span::Opening, (NEAREST, RELATED), |_, segment| {
        Ok(library.sections(segment).members())
    })?;
    near.retain(|it| !window.contains(&it.section));
    window.extend(near.iter().map(|it| it.section));
    Ok(coverage)
}

/// Until a skill is embedded, its words count for its meaning too.
pub fn blend(by_words: f32, closeness: Option<f32>) -> f32 {
    closeness.map_or(by_words, |closeness| SHARE * closeness + (1.0 - SHARE) * by_words)
}

/// Whether some skill suits the task. Without vectors, words alone decide.
pub fn accepts(candidates: &[Candidate]) -> bool {
    let closest = candidates.iter().filter_map(|it| it.closeness).fold(0.0, f32::max);
    let is_plausible = |it: &Candidate| it.closeness.is_none() || closest >= RELATED;
    closest >= FITTING || candidates.iter().any(|it| it.has_all || (it.fits && is_plausible(it)))
}
