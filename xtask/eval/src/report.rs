//! The table of results, beside the baselines.

use std::collections::BTreeMap;

use crate::metrics::{DEPTH, Scores};
use crate::set::Set;

/// For each set, the nDCG@10 of the best lexical peer, and of bm25s blended with all-MiniLM-L6-v2.
/// They were measured separately, as `docs/quality.md` describes.
const BASELINES: [(&str, f64, f64); 5] = [
    ("cranfield", 0.389, 0.436),
    ("scifact", 0.687, 0.731),
    ("skillsbench", 0.880, 0.903),
    ("skillsbench-wide", 0.843, 0.871),
    ("toole", 0.601, 0.713),
];

/// By mode: each nDCG over its baseline.
pub struct Report(BTreeMap<&'static str, Vec<f64>>);

impl Report {
    pub fn begin() -> Self {
        let measures = format!("nDCG@10 | Baseline | Recall@{DEPTH} | MRR@{DEPTH}");
        println!("| Set | Mode | Queries | {measures} | Declined | Unrelated declined |");
        println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
        Self(BTreeMap::new())
    }

    pub fn row(
        &mut self,
        label: &str,
        set: &Set,
        mode: &'static str,
        own: &Scores,
        unrelated: Option<Scores>,
    ) {
        let (Set { name, queries, .. }, Scores { ndcg, recall, mrr, .. }) = (set, own);
        let known = BASELINES.iter().find(|(known, ..)| known == name);
        let baseline = known.map(|it| if mode == "hybrid" { it.2 } else { it.1 });
        let ratio = baseline.filter(|_| label == name).map(|baseline| ndcg / baseline);
        self.0.entry(mode).or_default().extend(ratio);
        let baseline = baseline.map_or("-".to_owned(), |it| format!("{it:.3}"));
        let percent = |scores: &Scores| format!("{:.1}%", 100.0 * scores.unanswered);
        println!(
            "| {label} | {mode} | {} | {ndcg:.3} | {baseline} | {recall:.3} | {mrr:.3} | {} | {} |",
            queries.len(),
            percent(own),
            unrelated.as_ref().map_or("-".to_owned(), percent),
        );
    }

    pub fn end(self) {
        for (mode, ratios) in self.0.iter().filter(|(_, ratios)| !ratios.is_empty()) {
            let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
            println!("\n{mode}: {:+.1}% on its baselines, on average", 100.0 * (mean - 1.0));
        }
    }
}
