//! Relevance feedback: the best results show which words the topic uses, and so which of the other
//! results are about it too.

use super::lists::Lists;
use super::present;
use super::rerank::Ranked;
use crate::analysis::{self, Analysed};
use crate::api::search::Cause;
use crate::error::Result;
use crate::index::Index;
use crate::routing::words::is_stop_word;

pub const SECTIONS: usize = 5;
const TERMS: usize = 20;
/// How quickly a section's say falls with its score.
const SHARPNESS: f32 = 8.0;

/// Adds up to `share` of the best score to each section of a sorted window. The best section gets
/// all of that and so stays first, since it is often the very one that was looked for.
pub fn reward(index: &Index, window: &mut [Ranked], share: f32) -> Result<()> {
    let terms = common_terms(index, &window[..SECTIONS.min(window.len())])?;
    let lists = Lists::load(index, terms.iter().map(|(text, _)| (text.as_str(), false)))?;
    let weights: Vec<_> = (0..).zip(&terms).map(|(term, (_, it))| it * lists.idf(term)).collect();
    let likeness = |ranked: &Ranked| -> f32 {
        let part = |(term, weight)| Some(weight * lists.saturation(term, ranked.handle)?);
        (0..).zip(&weights).filter_map(part).sum()
    };
    let mut likenesses: Vec<_> = window.iter().map(likeness).collect();
    let highest = likenesses.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    likenesses[0] = highest;
    let most = share * window[0].score;
    for (ranked, likeness) in window.iter_mut().zip(likenesses) {
        let handle = ranked.handle;
        let held = (0..).zip(&terms).filter(|(term, _)| lists.find(*term, handle).is_some());
        ranked.add(most * (likeness / highest), Cause::Feedback, held.map(|(_, (text, _))| text));
    }
    Ok(())
}

/// How much a section counts beside the best one.
pub fn say(score: f32, best: f32) -> f32 {
    (SHARPNESS * (score / best - 1.0)).exp()
}

/// The terms that make up most of these sections, with their weights.
fn common_terms(index: &Index, best: &[Ranked]) -> Result<Vec<(String, f32)>> {
    let texts = present::texts(index, best.iter().map(|ranked| ranked.handle))?;
    let Analysed { terms, tokens, ends } = analysis::analyse(&texts);
    let mut terms: Vec<_> = terms.into_iter().map(|text| (text, 0.0_f32)).collect();
    let mut start = 0;
    for (ranked, end) in best.iter().zip(ends) {
        let own = &tokens[std::mem::replace(&mut start, end as usize)..end as usize];
        let weight = say(ranked.score, best[0].score) / own.len() as f32;
        own.iter().for_each(|token| terms[(token >> 1) as usize].1 += weight);
    }
    terms.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(terms.into_iter().filter(|(text, _)| !is_stop_word(text)).take(TERMS).collect())
}
