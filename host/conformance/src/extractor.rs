//! The rules of `wit/extraction.wit`. Only samples can show that it reads its format well.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kbdb_runtime::{Extracted, Extractor};

use crate::{Rule, Subject, answered};

pub fn rules(samples: &[PathBuf]) -> Vec<Rule> {
    let mut rules: Vec<Rule> = vec![
        ("`extensions` are in lower case and without a dot", extensions),
        ("`extract` answers for each file of a batch, in order", batch),
        ("`extract` answers a broken file with text or an error, and no trap", garbage),
    ];
    if !samples.is_empty() {
        rules.push(("`extract` reads each sample, and its pages lie in its text", read_samples));
    }
    rules
}

type File = (String, Vec<u8>);

fn start(subject: &Subject) -> Result<Extractor> {
    Ok(Extractor::load(&subject.loader, subject.part)?)
}

fn extensions(subject: &Subject) -> Result<()> {
    let all = start(subject)?.extensions()?;
    let is_valid = |it: &String| !it.is_empty() && !it.contains('.') && *it == it.to_lowercase();
    ensure!(!all.is_empty() && all.iter().all(is_valid), "it gives {all:?}");
    Ok(())
}

fn samples(subject: &Subject) -> Result<Vec<File>> {
    let read = |path: &PathBuf| {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes))
    };
    subject.samples.iter().map(read).collect()
}

/// Files of its extensions that are not of its format, and the first half of each sample.
fn broken_files(subject: &Subject, extractor: &Extractor) -> Result<Vec<File>> {
    let mut noise = vec![0; 10_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let contents = [("empty", Vec::new()), ("text", b"Plain words.\n".into()), ("noise", noise)];
    let mut files = samples(subject)?;
    files.iter_mut().for_each(|(_, bytes)| bytes.truncate(bytes.len() / 2));
    for extension in extractor.extensions()? {
        files.extend(contents.clone().map(|(stem, bytes)| (format!("{stem}.{extension}"), bytes)));
    }
    Ok(files)
}

fn garbage(subject: &Subject) -> Result<()> {
    let extractor = start(subject)?;
    for (name, bytes) in broken_files(subject, &extractor)? {
        let answer = extractor.extract(&name, &bytes).with_context(|| name.clone())?;
        answer.iter().try_for_each(require_pages_inside).context(name)?;
    }
    Ok(())
}

fn batch(subject: &Subject) -> Result<()> {
    let extractor = start(subject)?;
    let files = [samples(subject)?, broken_files(subject, &extractor)?].concat();
    let files = Vec::from_iter(files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])));
    let together = extractor.extract_all(&files)?;
    crate::same("the number of answers", together.len(), files.len())?;
    for ((name, bytes), together) in files.into_iter().zip(together) {
        let texts =
            [together, extractor.extract(name, bytes)?].map(|it| it.ok().map(|it| it.markdown));
        crate::same(&format!("{name} in a batch"), &texts[0], &texts[1])?;
    }
    Ok(())
}

fn read_samples(subject: &Subject) -> Result<()> {
    let extractor = start(subject)?;
    for (name, bytes) in samples(subject)? {
        let extracted = answered(extractor.extract(&name, &bytes)).with_context(|| name.clone())?;
        ensure!(!extracted.markdown.trim().is_empty(), "it finds no text in {name}");
        require_pages_inside(&extracted).context(name)?;
    }
    Ok(())
}

fn require_pages_inside(Extracted { markdown, page_starts }: &Extracted) -> Result<()> {
    // An empty last page starts past the last line.
    let lines = 1..=markdown.lines().count() + 1;
    let are_inside = page_starts.iter().all(|line| lines.contains(&(*line as usize)));
    ensure!(are_inside && page_starts.is_sorted(), "pages start at {page_starts:?} of {lines:?}");
    Ok(())
}
