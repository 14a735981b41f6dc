//! Reading by id. The budget goes to the content that was asked for first, and then to each depth of
//! its surroundings in turn.

mod budget;
mod catalogue;
mod references;
mod subject;

use std::collections::BTreeSet;

use crate::api::recall::{self as api, Catalogue, Guest, Recalled, Recollection, Related, Version};
use crate::error::Result;
use crate::index::{self, DocumentRef, Index, SectionRef};
use crate::limits::{self, at_most};
use crate::model::{Document, Section};
use crate::types::{Error, Layer, Problem, Time};
use crate::{Worker, split};
use budget::Budget;
use subject::Subject;

/// A much-linked page must not flood an answer that has no budget.
const MAX_RELATED: usize = 200;

impl Guest for Worker {
    fn recall(ids: Vec<String>, depth: u8, max_tokens: Option<u32>) -> Result<Recollection> {
        at_most(limits::RECALL_IDS, "the request", ids.len(), "ids")?;
        if ids.is_empty() || depth > 3 {
            return Err(Error::invalid("recall takes at least one id, and a depth from 0 to 3"));
        }
        index::with(|index| {
            let mut recall = Recall { index, budget: Budget::new(max_tokens), damaged: Vec::new() };
            let mut found = Vec::new();
            for id in &ids {
                for subject in subject::find(index, id)? {
                    found.extend(
                        recall.content(&subject)?.map(|recalled| (subject, recalled, Vec::new())),
                    );
                }
            }
            for level in 1..=depth {
                for (subject, recalled, targets) in &mut found {
                    match level {
                        1 => recall.add_parents(subject, recalled)?,
                        2 => *targets = recall.add_neighbours(subject, recalled)?,
                        _ => recall.add_referenced_content(std::mem::take(targets), recalled)?,
                    }
                }
            }
            let Budget { spent: tokens, omitted, omitted_ids, .. } = recall.budget;
            let results = found.into_iter().map(|(_, recalled, _)| recalled).collect();
            Ok(Recollection { results, tokens, omitted, omitted_ids, damaged: recall.damaged })
        })
    }

    fn read(target: String, revision: Option<String>, layer: Option<Layer>) -> Result<Version> {
        index::with(|index| {
            let Subject { document, frontmatter, format, sections, .. } =
                subject::version(index, &target, revision.as_deref(), layer)?;
            Ok(Version {
                summary: document.summary(sections.len()),
                text: split::join(&frontmatter, sections.iter().flatten()),
                format: format.into(),
                outline: sections.iter().flatten().map(|it| document.describe(it)).collect(),
                files: document.about.file_infos(),
                damaged: sections.into_iter().filter_map(|read| read.err()).collect(),
            })
        })
    }

    fn browse(
        since: Option<Time>,
        notes: bool,
        whole: bool,
        max_tokens: Option<u32>,
    ) -> Result<Catalogue> {
        index::with(|index| catalogue::catalogue(index, since, notes, whole, max_tokens))
    }
}

struct Recall<'a> {
    index: &'a Index,
    budget: Budget,
    damaged: Vec<Problem>,
}

impl<'a> Recall<'a> {
    /// Depth 0. Nothing if the budget does not even cover the description.
    fn content(&mut self, subject: &Subject) -> Result<Option<Recalled>> {
        let Subject { document, frontmatter, sections, .. } = subject;
        let whole: Vec<_> = sections.iter().flatten().collect();
        let mut problems = sections.iter().filter_map(|read| read.as_ref().err()).cloned();
        if whole.is_empty()
            && let Some(problem) = problems.next()
        {
            return Err(problem.into());
        }
        self.damaged.extend(problems);

        let (described, id, cost) = match whole.first().filter(|_| !subject.whole_document) {
            Some(section) => {
                let described = document.describe(section);
                let cost = budget::of_section(&described);
                (api::Subject::Section(described), section.place.kbid, cost)
            }
            None => {
                let summary = document.summary(sections.len());
                let cost = budget::of_summary(&summary);
                (api::Subject::Document(summary), document.id, cost)
            }
        };
        if !self.budget.afford(id.as_str(), cost) {
            return Ok(None);
        }

        // Whole sections while they fit. If not even the first does, its start.
        let text = |count: usize| match subject.whole_document {
            true => split::join(frontmatter, whole.iter().take(count).copied()),
            false => whole[0].text().to_owned(),
        };
        let left = self.budget.left();
        let (mut content, mut fitting) = (text(whole.len()), whole.len());
        if budget::tokens(&content) > left {
            let counts = Vec::from_iter(1..whole.len());
            fitting = counts.partition_point(|&count| budget::tokens(&text(count)) <= left);
            content = budget::prefix(&text(fitting.max(1)), left).to_owned();
        }
        self.budget.spent += budget::tokens(&content);
        whole[fitting..].iter().for_each(|section| self.budget.omit(section.place.kbid.as_str()));
        Ok(Some(Recalled {
            subject: described,
            content,
            truncated: fitting < whole.len(),
            documents: Vec::new(),
            back_references: Vec::new(),
            siblings: Vec::new(),
            references: Vec::new(),
        }))
    }

    /// Depth 1.
    fn add_parents(&mut self, subject: &Subject<'a>, recalled: &mut Recalled) -> Result<()> {
        let section = subject.sections.iter().flatten().next().filter(|_| !subject.whole_document);
        if section.is_some() && subject.document.definition_type().is_none() {
            let mut parents: Vec<_> = subject.places.iter().map(|place| place.document).collect();
            parents.dedup();
            self.cap(&mut parents);
            for (document, found) in DocumentRef::read_all(&parents)?.iter().zip(parents) {
                let summary = document.summary(found.sections().len());
                if self.budget.afford(&summary.id, budget::of_summary(&summary)) {
                    recalled.documents.push(summary);
                }
            }
        }
        let mut from = references::backward(self.index, &subject.document, section)?;
        from.retain(|from| !subject.places.contains(from));
        self.list(from, &mut recalled.back_references)?;
        Ok(())
    }

    /// Depth 2. Answers with the sections that were listed as references.
    fn add_neighbours(
        &mut self,
        subject: &Subject<'a>,
        recalled: &mut Recalled,
    ) -> Result<Vec<(Document, Section)>> {
        if let Some(&first) = subject.places.first() {
            let siblings =
                first.document.sections().filter(|it| subject.whole_document || *it != first);
            self.list(siblings.collect(), &mut recalled.siblings)?;
        }
        let links: BTreeSet<_> =
            subject.sections.iter().flatten().flat_map(|it| &it.place.links).collect();
        let mut targets = Vec::new();
        for link in links {
            if targets.len() > MAX_RELATED {
                break;
            }
            let target = references::forward(self.index, link, &subject.document.about)?;
            targets
                .extend(target.filter(|it| !subject.places.contains(it) && !targets.contains(it)));
        }
        self.list(targets, &mut recalled.references)
    }

    /// Depth 3.
    fn add_referenced_content(
        &mut self,
        targets: Vec<(Document, Section)>,
        recalled: &mut Recalled,
    ) -> Result<()> {
        for ((document, section), related) in targets.into_iter().zip(&mut recalled.references) {
            match subject::verified(&document, section)? {
                Ok(Section { place, body }) => {
                    let affordable = self.budget.afford(place.kbid.as_str(), budget::tokens(&body));
                    related.content = affordable.then_some(body);
                }
                Err(problem) => self.damaged.push(problem),
            }
        }
        Ok(())
    }

    /// Lists the sections that the budget allows, and answers with those.
    fn list(
        &mut self,
        mut sections: Vec<SectionRef>,
        into: &mut Vec<Related>,
    ) -> Result<Vec<(Document, Section)>> {
        self.cap(&mut sections);
        let mut read = SectionRef::read_all(&sections)?;
        read.retain(|(document, section)| {
            let section = document.describe(section);
            let affordable = self.budget.afford(&section.kbid, budget::of_section(&section));
            into.extend(affordable.then_some(Related { section, content: None }));
            affordable
        });
        Ok(read)
    }

    fn cap<T>(&mut self, related: &mut Vec<T>) {
        self.budget.omitted += related.len().saturating_sub(MAX_RELATED) as u32;
        related.truncate(MAX_RELATED);
    }
}
