//! Searching.

use jiff::Timestamp;
use kbdb_runtime::wit::search as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Mode, Operation, Section, SectionType, convert, is_default};
use crate::engine::Model;
use crate::{Error, Result, Scope};

/// Finds the sections that best match a query. Filters apply before ranking.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Search {
    /// Words, with `"phrases"`, `AND`, `OR`, `-exclusions`, `prefix*` and parentheses.
    pub query: String,
    /// The most results on the page.
    #[serde(default = "Search::default_limit")]
    pub limit: u32,
    /// How many results come before the page.
    #[serde(default)]
    pub offset: u32,
    /// The document has all of these.
    #[serde(default)]
    pub tags: Vec<String>,
    /// The section has one of these.
    #[serde(default)]
    pub types: Vec<SectionType>,
    /// The source is, lies under or matches one of these paths or globs.
    #[serde(default, rename = "in")]
    pub within: Vec<String>,
    /// Only what was learned or modified from this time on.
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub since: Option<Timestamp>,
    /// Only this scope.
    #[serde(default)]
    pub scope: Option<Scope>,
    /// Take the query as written and order by BM25F alone: no corrections, stop words or re-ranking.
    #[serde(default)]
    pub literal: bool,
    /// Give the parts of each score.
    #[serde(default)]
    pub explain: bool,
    /// By default it is hybrid if a model is active, and the search is not literal.
    #[serde(default)]
    pub mode: Option<Mode>,
}

/// One page of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    /// The exact number of sections that match.
    pub total: u32,
    /// How many results come before the page.
    pub offset: u32,
    /// The most results on the page.
    pub limit: u32,
    /// The words that were taken to be misspelt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub corrections: Vec<Correction>,
    /// Even the best match lacks most of the query, so the results may be noise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weak: bool,
    /// How the results were found. Left out if lexical.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Mode,
    /// Only while it is below 1: the share of the sections that can be found by meaning.
    #[serde(default, skip_serializing_if = "is_default")]
    pub embedded: Option<f32>,
    /// Best first.
    pub results: Vec<Hit>,
}

/// A word of the query that no section holds, and the word that was searched for instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Correction {
    /// As the query has it.
    pub typed: String,
    /// As sections have it.
    pub searched: String,
}

/// A section that matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// Which it is, and where it stands.
    #[serde(flatten)]
    pub section: Section,
    /// Higher is better. It compares the results of one query only.
    pub score: f32,
    /// One line of its text that shows why it matches.
    pub snippet: String,
    /// The matches in the snippet, as ranges of characters.
    pub highlights: Vec<(u32, u32)>,
    /// The line of the source that holds the snippet's first match.
    pub line: u32,
    /// If asked for: the parts that add up to the score, the largest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub explanation: Vec<ScorePart>,
}

/// A part of a result's score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScorePart {
    /// What it is given for.
    pub cause: ScoreCause,
    /// The terms that earn it.
    pub terms: Vec<String>,
    /// What it adds.
    pub score: f32,
}

/// What a part of a score is given for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScoreCause {
    /// A term of the query.
    Term,
    /// A term of a synonym of words in the query.
    Synonym,
    /// Two terms of the query that stand side by side.
    Neighbours,
    /// Terms that the best results use.
    Feedback,
    /// Closeness to the query, in a hybrid search.
    Meaning,
    /// The same, to the best results.
    Likeness,
}

impl From<wit::Hit> for Hit {
    fn from(hit: wit::Hit) -> Self {
        let wit::Hit { section, score, snippet, highlights, line, explanation } = hit;
        let explanation = convert(explanation);
        Self { section: section.into(), score, snippet, highlights, line, explanation }
    }
}

impl From<wit::Part> for ScorePart {
    fn from(wit::Part { cause, terms, score }: wit::Part) -> Self {
        let cause = match cause {
            wit::Cause::Term => ScoreCause::Term,
            wit::Cause::Synonym => ScoreCause::Synonym,
            wit::Cause::Neighbours => ScoreCause::Neighbours,
            wit::Cause::Feedback => ScoreCause::Feedback,
            wit::Cause::Meaning => ScoreCause::Meaning,
            wit::Cause::Likeness => ScoreCause::Likeness,
        };
        Self { cause, terms, score }
    }
}

impl From<wit::Correction> for Correction {
    fn from(wit::Correction { typed, searched }: wit::Correction) -> Self {
        Self { typed, searched }
    }
}

impl Search {
    /// With the default limit, and nothing narrowed.
    pub fn new(query: impl Into<String>) -> Self {
        let (offset, tags, types, within, since, scope, literal, explain, mode) =
            Default::default();
        Self {
            query: query.into(),
            limit: Self::default_limit(),
            offset,
            tags,
            types,
            within,
            since,
            scope,
            literal,
            explain,
            mode,
        }
    }

    /// The limit of a request that gives none.
    pub fn default_limit() -> u32 {
        20
    }

    fn request(&self, context: &Context) -> Result<wit::Request> {
        if self.query.trim().is_empty() {
            return Err(Error::invalid("the query is empty")
                .hint("give some words; `kbdb index` lists everything"));
        }
        let filter = wit::Filter {
            tags: self.tags.clone(),
            types: convert(self.types.clone()),
            within: self.within.clone(),
            layers: self
                .scope
                .iter()
                .flat_map(|it| [it.layer(), it.followed_skills_layer()])
                .collect(),
            since: self.since.map(Timestamp::as_millisecond),
            without_skills: context.preferences()?.disabled.iter().cloned().collect(),
        };
        let (query, offset, limit) = (self.query.clone(), self.offset, self.limit);
        // Even an empty list costs a call into the worker's allocator.
        let wit::Filter { tags, types, within, layers, since, without_skills } = &filter;
        let lengths = [tags.len(), types.len(), within.len(), layers.len(), without_skills.len()];
        let filter = (since.is_some() || lengths != [0; 5]).then_some(filter);
        Ok(wit::Request { query, filter, offset, limit })
    }

    /// Nothing if meaning cannot help this query.
    fn hybrid(&self, context: &Context, model: &Model) -> Result<Option<Found>> {
        let (mut request, &Self { literal, explain, .. }) = (self.request(context)?, self);
        let reading =
            context.workers.call(|api, it| api.meaning.call_interpret(it, &request, literal))?;
        let Some(reading) = reading else { return Ok(None) };
        let Some(sense) = Mode::sense(self.mode, model, &reading.wording)? else {
            return Ok(Some(Found { embedded: Some(0.0), ..self.lexical(context)? }));
        };
        request.query = reading.query;
        let (answer, coverage) = model.call(context, |api, it| {
            api.meaning.call_search(it, &request, &sense, literal, explain)
        })?;
        let found = self.found(wit::Answer { corrections: reading.corrections, ..answer });
        Ok(Some(Found { mode: Mode::Hybrid, embedded: context.meaning.note(coverage), ..found }))
    }

    fn lexical(&self, context: &Context) -> Result<Found> {
        let (request, &Self { literal, explain, .. }) = (self.request(context)?, self);
        let answer =
            context.workers.call(|api, it| api.search.call_search(it, &request, literal, explain));
        Ok(self.found(answer?))
    }

    fn found(&self, wit::Answer { total, page, corrections, weak }: wit::Answer) -> Found {
        let (&Self { offset, limit, .. }, (mode, embedded)) = (self, Default::default());
        let (corrections, results) = (convert(corrections), convert(page));
        Found { total, offset, limit, corrections, weak, mode, embedded, results }
    }
}

impl Operation for Search {
    const METHOD: &str = "search";
    const EFFECT: Effect = Effect::Reads;
    type Output = Found;

    fn run(&self, context: &Context) -> Result<Found> {
        if let Some(model) =
            Mode::model(self.mode.or(self.literal.then_some(Mode::Lexical)), context)?
            && let Some(found) = self.hybrid(context, &model)?
        {
            return Ok(found);
        }
        self.lexical(context)
    }
}

/// The first half of a literal search, which reads no text: for counting matches and measuring the engine.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rank(pub Search);

/// The scores of one page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ranking {
    /// The exact number of sections that match.
    pub total: u32,
    /// Best first.
    pub scores: Vec<f32>,
}

impl Operation for Rank {
    const METHOD: &str = "rank";
    const EFFECT: Effect = Effect::Reads;
    type Output = Ranking;

    fn run(&self, context: &Context) -> Result<Ranking> {
        let request = self.0.request(context)?;
        let ranking = context.workers.call(|api, store| api.search.call_rank(store, &request))?;
        Ok(Ranking {
            total: ranking.total,
            scores: ranking.page.iter().map(|it| it.score).collect(),
        })
    }
}
