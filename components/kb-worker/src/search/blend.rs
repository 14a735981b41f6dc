//! Hybrid search: orders the lexically best sections and the nearest in meaning together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{self, Feedback, Options, Ordered};
use super::lists::Lists;
use super::matching::Matcher;
use super::rank::{passing, rank_loaded};
use super::reading::Admission;
use super::rerank::Ranked;
use super::set::Set;
use super::{explain, feedback, pack, parse, present, section_of, stop_words};
use crate::analysis::Query;
use crate::api::meaning::Coverage;
use crate::api::search::{Answer, Cause, Part, Request, Scored};
use crate::error::Result;
use crate::index::Index;
use crate::index::bits::Bits;
use crate::index::segment::Segment;
use crate::meaning::{Near, Probe, Span};
use crate::types::Error;

/// How many of the lexically best sections gain by their meaning, whichever page is asked for.
const WINDOW: usize = 100;
/// How many sections join them for their meaning, and how close those must be.
const NEAREST: (usize, f32) = (50, 0.2);
/// The shares of a score: for the query's words, for its meaning, and for that of the best results.
const WORDS: f32 = 0.32;
const MEANING: f32 = 0.32;
const LIKENESS: f32 = 0.36;
/// Results that lack most of the query's words are not weak if a section is this close.
const CLOSE: f32 = 0.4;

pub fn blend(
    index: &Index,
    probe: &Probe,
    request: Request,
    options: Options,
) -> Result<(Answer, Coverage)> {
    let mut query = parse(&request, options.literal)?;
    let lists = Lists::of(index, &query)?;
    if !options.literal {
        stop_words::demote(&request.query, &mut query);
    }
    let search = Search { index, query: &query, lists: &lists, request: &request };
    let (near, coverage) = search.nearest(probe)?;
    let depth = request.offset.saturating_add(request.limit).max(WINDOW as u32);
    let from_top = Request { offset: 0, limit: depth, ..request.clone() };
    let Ordered { total, page: mut window, weak } =
        answer::order(index, &query, &lists, from_top, options, Feedback::Later)?;
    let rest = window.split_off(WINDOW.min(window.len()));

    let matched = search.lexical_scores(&near)?;
    let mut seen: FxHashSet<_> = window.iter().map(|ranked| ranked.handle).collect();
    for handle in near.iter().map(handle).filter(|&handle| seen.insert(handle)) {
        let score = matched.get(&handle).copied().unwrap_or(0.0);
        window.push(Ranked::new(&Scored { handle, score }, options.explain));
    }
    let best = window.iter().map(|ranked| ranked.score).fold(f32::MIN_POSITIVE, f32::max);
    let mut all = weigh(index, probe, window, best)?;
    // The rest gain nothing and so keep their order, which makes all pages agree.
    let rest = rest.into_iter().filter(|ranked| !seen.contains(&ranked.handle));
    all.extend(rest.map(|it| (it, Weights { words: WORDS / best, meaning: 0.0, likeness: 0.0 })));
    sort(&mut all);

    let page = all.into_iter().skip(request.offset as usize).take(request.limit as usize);
    let (mut page, weights): (Vec<_>, Vec<_>) = page.unzip();
    if options.explain {
        explain::add_terms(index, &query, &lists, &mut page)?;
    }
    page.iter_mut().zip(weights).for_each(|(ranked, weights)| weights.apply(ranked));

    let is_close = near.first().is_some_and(|it| it.closeness >= CLOSE);
    let weak = (weak || (total == 0 && !near.is_empty())) && !is_close;
    let total = total + (near.len() - matched.len()) as u32;
    let page = present::present(index, &query, &lists, page)?;
    Ok((Answer { total, page, corrections: Vec::new(), weak }, coverage))
}

/// `best` is the window's highest lexical score.
fn weigh(
    index: &Index,
    probe: &Probe,
    window: Vec<Ranked>,
    best: f32,
) -> Result<Vec<(Ranked, Weights)>> {
    let section = |ranked: &Ranked| section_of(index, ranked.handle);
    let closeness =
        |probe: &Probe, it: &Ranked| section(it).map(|it| probe.closeness(it, Span::Best));
    let closenesses = window.iter().map(|it| closeness(probe, it)).collect::<Result<Vec<_>>>()?;
    // Where nothing is close, small differences are noise and must not be blown up.
    let closest = closenesses.iter().flatten().copied().fold(CLOSE, f32::max);
    let weights = closenesses.into_iter().map(|closeness| Weights {
        // Until a section is embedded, its words stand for all.
        words: closeness.map_or(1.0, |_| WORDS) / best,
        meaning: MEANING * closeness.unwrap_or(0.0) / closest,
        likeness: 0.0,
    });
    let mut all: Vec<_> = window.into_iter().zip(weights).collect();
    sort(&mut all);

    let highest = all.first().map_or(0.0, score);
    let top = all.iter().take(feedback::SECTIONS);
    let top = top.map(|it| Ok((section(&it.0)?, feedback::say(score(it), highest))));
    let topic = probe.like(&top.collect::<Result<Vec<_>>>()?);
    for (ranked, weights) in &mut all {
        weights.likeness = LIKENESS * closeness(&topic, ranked)?.unwrap_or(0.0);
    }
    Ok(all)
}

fn score((ranked, weights): &(Ranked, Weights)) -> f32 {
    weights.score(ranked.score)
}

fn sort(all: &mut [(Ranked, Weights)]) {
    all.sort_by(|a, b| score(b).total_cmp(&score(a)));
}

fn handle(near: &Near) -> u64 {
    pack(near.segment, near.section.number)
}

struct Search<'a> {
    index: &'a Index,
    query: &'a Query,
    lists: &'a Lists,
    request: &'a Request,
}

impl Search<'_> {
    fn nearest<'a>(&self, probe: &Probe<'a>) -> Result<(Vec<Near<'a>>, Coverage)> {
        let Self { query, lists, request, .. } = *self;
        let admission = Admission::of(&request.query, query);
        let admission = admission.ok_or_else(|| Error::invalid("the query has no words"))?;
        probe.nearest(Span::Best, NEAREST, |place, segment| {
            let matcher = Matcher { segment, query, lists: lists.in_segment(place) };
            let all = || Set::Listed((0..segment.size()).collect());
            let mut admitted = match admission {
                Admission::All => all(),
                Admission::AllBut(node) => all().without(&matcher.matches(node)?, segment.size()),
                Admission::Only(node) => matcher.matches(node)?,
            };
            for mask in segment.live_sections()?.into_iter().chain(&passing(request)(segment)?) {
                admitted = admitted.narrow(mask, true);
            }
            Ok(admitted.members().into_owned())
        })
    }

    /// By handle, for those of the sections that match.
    fn lexical_scores(&self, near: &[Near]) -> Result<FxHashMap<u64, f32>> {
        let only_near = |segment: &Segment| {
            let own = near.iter().filter(|it| std::ptr::eq(it.section.document.segment, segment));
            Ok(Some(Bits::of(segment.size(), own.map(|it| it.section.number))))
        };
        let request = Request { offset: 0, limit: near.len() as u32, ..self.request.clone() };
        let ranking = rank_loaded(self.index, self.query, self.lists, &request, only_near)?;
        Ok(ranking.page.iter().map(|it| (it.handle, it.score)).collect())
    }
}

/// What becomes of one section's lexical score.
struct Weights {
    /// It is multiplied by this, and the other two are added.
    words: f32,
    meaning: f32,
    likeness: f32,
}

impl Weights {
    fn score(&self, lexical: f32) -> f32 {
        lexical * self.words + self.meaning + self.likeness
    }

    fn apply(&self, ranked: &mut Ranked) {
        if let Some(parts) = &mut ranked.parts {
            // A near section may hold stop words of the query, and yet not match.
            parts.retain(|_| ranked.score > 0.0);
            parts.iter_mut().for_each(|part| part.score *= self.words);
            let added = [(Cause::Meaning, self.meaning), (Cause::Likeness, self.likeness)];
            let added = added.into_iter().filter(|(_, score)| *score > 0.0);
            parts.extend(added.map(|(cause, score)| Part { cause, terms: Vec::new(), score }));
            parts.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        ranked.score = self.score(ranked.score);
    }
}
