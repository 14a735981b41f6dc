//! How well one skill suits a task, and whether that is more than chance.

use super::claims::{self, Boost};
use super::closeness;
use super::task::Task;
use super::words::{Text, Texts};
use crate::definitions;
use crate::error::Result;
use crate::index::bm25::{self, HEADING_WEIGHT};
use crate::index::{DocumentRef, Index, SectionRef};
use crate::meaning::{Probe, Span};
use crate::model::{Document, Profile};

/// The parts of a skill's card: what it says about itself, apart from its body.
pub const FIELDS: [&str; 6] =
    ["name", "description", "tags", "capabilities", "keywords", "specialisations"];

/// What a word in the body alone counts for in [`fits`], beside 1 for a word on the card.
const BODY_EVIDENCE: f32 = 0.5;
/// A skill needs this much evidence, times the fifth root of its number of words.
const LEAST_EVIDENCE: f32 = 0.15;
/// A longer skill needs no more evidence than one of this many words.
const LONG_SKILL: u16 = 2_000;

pub struct Candidate {
    pub document: Document,
    /// One for each term of the task.
    pub matches: Vec<Match>,
    pub boost: Option<Boost>,
    pub score: f32,
    /// It has more of the task's terms than chance explains.
    pub fits: bool,
    /// It has every one.
    pub has_all: bool,
    /// Nothing without a model, or until the skill is embedded.
    pub closeness: Option<f32>,
}

/// Where a skill has a term.
#[derive(Clone, Copy, Default)]
pub struct Match {
    /// How often each of [`FIELDS`] has it.
    pub counts: [u16; FIELDS.len()],
    /// Its saturated frequency in the whole text, as the search engine scores it.
    pub in_text: f32,
}

impl Candidate {
    /// Leaves out the skills whose anti-patterns the task matches.
    pub fn assess_all(
        index: &Index,
        task: &Task,
        probe: Option<&Probe>,
        window: &[SectionRef],
    ) -> Result<Vec<Self>> {
        let skills: Vec<_> = window.iter().map(|section| section.document).collect();
        let documents = DocumentRef::read_all(&skills)?;
        let texts = Texts::new(&documents.iter().flat_map(card).collect::<Vec<_>>());
        let cards: Vec<Card> = (0..window.len())
            .map(|skill| std::array::from_fn(|field| texts.get(skill * FIELDS.len() + field)))
            .collect();
        let average = cards.iter().map(length).sum::<f32>() / cards.len() as f32;
        let averages = index.prepare_to_score();

        let mut candidates = Vec::with_capacity(window.len());
        for ((section, document), card) in window.iter().zip(documents).zip(&cards) {
            let profile = definitions::profile(&document);
            if claims::rules_out(profile, task) {
                continue;
            }
            let segment = section.document.segment;
            let mut matches = vec![Match::default(); task.terms.len()];
            for (term, found) in task.terms.iter().zip(&mut matches) {
                let list = segment.postings(&term.text, averages)?;
                let impact = list.and_then(|it| Some(it.impacts[it.find(section.number)?]));
                found.in_text = f32::from(impact.unwrap_or(0)) / 65_536.0;
            }
            for (field, text) in card.iter().enumerate() {
                for number in text.terms().filter_map(|term| task.number_of(term)) {
                    let count = &mut matches[number].counts[field];
                    *count = count.saturating_add(1);
                }
            }
            let boost = claims::boost(profile, task);
            let closeness = probe.and_then(|probe| probe.closeness(*section, Span::Opening));
            let score = closeness::blend(score(task, &matches, length(card), average), closeness);
            let score = boosted(score, boost.as_ref().map_or(0.0, |boost| boost.factor));
            let lengths = segment.lengths()?[section.number as usize];
            let fits = fits(task, &matches, lengths.heading.saturating_add(lengths.body));
            let has_all = matches.iter().all(|found| found.in_text > 0.0);
            candidates.push(Self { document, matches, boost, score, fits, has_all, closeness });
        }
        Ok(candidates)
    }

    pub fn name(&self) -> &str {
        &self.document.about.title
    }
}

impl Match {
    pub fn is_on_card(&self) -> bool {
        self.counts.iter().any(|&count| count > 0)
    }
}

type Card<'a> = [Text<'a>; FIELDS.len()];

fn card(document: &Document) -> [String; FIELDS.len()] {
    let Profile { tags, capabilities, keywords, specialisations, .. } =
        definitions::profile(document);
    let domains: Vec<_> = specialisations.iter().map(|it| it.domain.as_str()).collect();
    [
        document.about.title.clone(),
        document.about.description.clone(),
        tags.join(" "),
        capabilities.join(" "),
        keywords.join(" "),
        domains.join(" "),
    ]
}

fn length(card: &Card) -> f32 {
    card.iter().flat_map(|text| text.words()).count() as f32
}

/// The mean of BM25 on the card and on the whole text, as a share of the highest possible. Each
/// saturates by itself, so a long body cannot drown a description.
fn score(task: &Task, matches: &[Match], card_length: f32, average: f32) -> f32 {
    let (mut score, mut possible) = (0.0, 0.0);
    for (term, Match { counts: [in_name, others @ ..], in_text }) in task.terms.iter().zip(matches)
    {
        let count = HEADING_WEIGHT * f32::from(*in_name)
            + others.iter().copied().map(f32::from).sum::<f32>();
        score += term.weight * (bm25::saturation(count, card_length, average) + in_text) / 2.0;
        possible += term.weight;
    }
    score / possible
}

/// Multiplies the score's odds, so that it stays below 1.
fn boosted(score: f32, factor: f32) -> f32 {
    score * (1.0 + factor) / (1.0 + score * factor)
}

/// Whether a skill holds more of the task's words than a text of its length does by chance.
/// It asks only whether a word is there, so no other document can change the answer.
fn fits(task: &Task, matches: &[Match], words: u16) -> bool {
    let (mut evidence, mut squares) = (0.0, 0.0);
    for (term, found) in task.terms.iter().zip(matches) {
        if found.is_on_card() {
            evidence += term.weight;
        } else if found.in_text > 0.0 {
            evidence += term.weight * BODY_EVIDENCE;
        }
        squares += term.weight * term.weight;
    }
    // Dividing by the sum of the weights would decline every long task.
    evidence / squares.sqrt() >= LEAST_EVIDENCE * f32::from(words.min(LONG_SKILL)).powf(0.2)
}
