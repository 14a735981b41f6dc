//! Orders the best results again with a cross-encoder. Scores only grow, so they stay above the rest.

use super::{Context, Found, Hit, Operation, ScoreCause, ScorePart, Search};
use crate::{Error, Result};

/// How many results are read, whichever page is asked for.
const WINDOW: u32 = 20;
/// What the cross-encoder's favourite gains, as a share of the best score.
const SHARE: f32 = 0.5;
/// A model reads about 2,000 bytes of a text. It starts at the match if that lies later than this.
const LATE_BYTES: usize = 1_200;

impl Search {
    pub(super) fn reranked(&self, context: &Context) -> Result<Found> {
        let Self { offset, limit, .. } = *self;
        if self.literal {
            return Err(Error::invalid("a literal search is not reranked"));
        }
        let (request, reranker) = (self.request(context)?, context.meaning.reranker()?);
        let page =
            |offset, limit| Self { offset, limit, rerank: false, ..self.clone() }.run(context);
        let reading =
            context.workers.call(|api, it| api.meaning.call_interpret(it, &request, false))?;
        let Some(reading) = reading.filter(|_| offset < WINDOW) else { return page(offset, limit) };

        let mut found = page(0, WINDOW)?;
        let texts = Vec::from_iter(found.results.iter().map(|hit| passage(context, hit)));
        context.check_cancelled()?;
        reward(&mut found.results, &reranker.scores(&reading.wording, &texts)?, self.explain);
        if offset + limit > WINDOW && found.total > WINDOW {
            found.results.extend(page(WINDOW, limit)?.results);
        }
        let results = found.results.into_iter().skip(offset as usize).take(limit as usize);
        Ok(Found { offset, limit, results: results.collect(), ..found })
    }
}

/// The scale of logits differs between models and queries, so only their spread counts.
fn reward(window: &mut [Hit], logits: &[f32], explain: bool) {
    let most = window.first().map_or(0.0, |best| SHARE * best.score);
    let (low, high) =
        logits.iter().fold((f32::MAX, f32::MIN), |(a, b), &it| (a.min(it), b.max(it)));
    for (hit, logit) in window.iter_mut().zip(logits).filter(|(_, logit)| **logit > low) {
        let score = most * (logit - low) / (high - low);
        hit.score += score;
        if explain {
            let part = ScorePart { cause: ScoreCause::Reranker, terms: Vec::new(), score };
            hit.explanation.insert(hit.explanation.partition_point(|it| it.score >= score), part);
        }
    }
    window.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// A section that is damaged, or has gone since it was found, is judged by its snippet.
fn passage(context: &Context, Hit { section, line, snippet, .. }: &Hit) -> String {
    let kbid = std::slice::from_ref(&section.kbid);
    let recalled = context.workers.call(|api, it| api.recall.call_recall(it, kbid, 0, None));
    let content = recalled.as_ref().ok().and_then(|it| it.results.first()).map(|it| &it.content);
    let text = content.unwrap_or(snippet);
    let before = text.split_inclusive('\n').take(line.saturating_sub(section.lines.0) as usize);
    let start = Some(before.map(str::len).sum()).filter(|&start| start > LATE_BYTES);
    format!("{}\n{}", section.headings.join("\n"), &text[start.unwrap_or(0)..])
}
