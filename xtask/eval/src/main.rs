//! Measures how well a kbdb binary routes and searches, through its command line alone.

mod metrics;
mod report;
mod scratch;
mod set;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

use metrics::{DEPTH, Scores};
use report::Report;
use scratch::Scratch;
use set::Set;

/// Stands in for an empty body, which a skill cannot have. It adds no term to the index.
const WORDLESS_BODY: &str = "...";

/// Measure how well kbdb routes and searches, on labelled data
#[derive(Parser)]
#[command(bin_name = "cargo xtask eval")]
struct Arguments {
    /// The binary to measure [default: a release build]
    #[arg(long, value_name = "PATH", env = "KBDB_BINARY", hide_env = true)]
    kbdb: PathBuf,
    /// Holds routing/NAME and retrieval/NAME, each a set in BEIR's layout
    data: PathBuf,
    /// Measure only this set; may be repeated
    #[arg(long = "set", value_name = "NAME")]
    sets: Vec<String>,
    /// Also learn the skills of each routing set as documents, and search those
    #[arg(long)]
    as_documents: bool,
    /// Route in a database that also follows this folder
    #[arg(long, value_name = "FOLDER")]
    follow: Option<PathBuf>,
    /// Measure hybrid search too, with this model or else the default one
    #[arg(long, value_name = "NAME|FOLDER")]
    model: Option<Option<PathBuf>>,
    /// Keep the databases and their vectors in this folder, so that the next run embeds nothing
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { kbdb, data, sets, as_documents, follow, model, keep } = Arguments::parse();
    let absolute = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
    };
    let (kbdb, follow) = (absolute(&kbdb)?, follow.as_deref().map(absolute).transpose()?);
    let (routing, retrieval) =
        (Set::all(&data.join("routing"))?, Set::all(&data.join("retrieval"))?);
    let all = || routing.iter().chain(&retrieval);
    ensure!(all().count() > 0, "{} has no set under routing/ or retrieval/", data.display());
    for name in &sets {
        ensure!(all().any(|set| set.name == *name), "no set is named {name}");
    }
    let is_wanted = |set: &&Set| sets.is_empty() || sets.contains(&set.name);
    let temporary = tempfile::tempdir()?;
    let top = std::path::absolute(keep.as_deref().unwrap_or(temporary.path()))?;
    let model = model.map(|it| it.map(|given| given.canonicalize().unwrap_or(given)));
    let modes = if model.is_some() { &["lexical", "hybrid"][..] } else { &["lexical"] };
    let open =
        |name: &str, set: &Set, learn: fn(&Scratch, &Set) -> Result<()>| -> Result<Scratch> {
            let database = Scratch::open(&kbdb, &top, name, |database| learn(database, set))?;
            if let Some(model) = &model {
                let name = model.as_deref().and_then(Path::to_str);
                database.run(&[&["model", "install"], name.as_slice()].concat(), "")?;
                database.run(&["db", "rebuild", "--wait"], "")?;
            }
            Ok(database)
        };
    // Questions of science are tasks that no skill was written for.
    let unrelated: Vec<_> = retrieval.iter().flat_map(|set| &set.queries).collect();

    let mut report = Report::begin();
    for set in routing.iter().filter(is_wanted) {
        let database = open(&set.name, set, learn_skills)?;
        if let Some(folder) = &follow {
            database.run(&["follow", &folder.to_string_lossy()], "")?;
        }
        let id_of = |name: String| {
            let skill = set.documents.iter().find(|skill| skill.title == name);
            skill.map(|skill| skill.id.clone()).with_context(|| format!("{name} is not in the set"))
        };
        for mode in modes {
            let route = |task: &str| route(&database, mode, task)?.into_iter().map(id_of).collect();
            let others = (!unrelated.is_empty()).then(|| Scores::of(unrelated.clone(), route));
            report.row(
                &set.name,
                set,
                mode,
                &Scores::of(&set.queries, route)?,
                others.transpose()?,
            );
        }
    }
    // No constant of search was chosen on the routing sets, so as documents they test it afresh.
    let held_out =
        routing.iter().filter(|_| as_documents).map(|it| (format!("{} as documents", it.name), it));
    let named = retrieval.iter().map(|set| (set.name.clone(), set)).chain(held_out);
    for (name, set) in named.filter(|(_, set)| is_wanted(set)) {
        let database = open(&name, set, learn_documents)?;
        for mode in modes {
            let scores = Scores::of(&set.queries, |query| search(&database, mode, query))?;
            report.row(&name, set, mode, &scores, None);
        }
    }
    report.end();
    Ok(())
}

fn learn_skills(database: &Scratch, set: &Set) -> Result<()> {
    for skill in &set.documents {
        let name = format!("--name={}", skill.title);
        let description = format!("--description={}", skill.description);
        let body = if skill.text.trim().is_empty() { WORDLESS_BODY } else { &skill.text };
        database.run(&["skill", "learn", &name, &description, "--body", "-"], body)?;
    }
    Ok(())
}

fn learn_documents(database: &Scratch, set: &Set) -> Result<()> {
    let rows = set.documents.iter().map(|document| {
        let text = format!("{}\n\n{}", document.description, document.text);
        format!(
            "{}\n",
            json!({"id": document.id, "title": document.title, "text": text.trim_start()})
        )
    });
    let rows: String = rows.collect();
    let learned = database.run(&["learn", "-", "--jsonl", "--as", &set.name], &rows)?;
    for skipped in learned["skipped"].as_array().into_iter().flatten() {
        eprintln!("{}: skipped {skipped}", set.name);
    }
    Ok(())
}

fn route(database: &Scratch, mode: &str, task: &str) -> Result<Vec<String>> {
    let arguments = ["skill", "route", "--mode", mode, "--limit", &DEPTH.to_string(), "-"];
    column(&database.run(&arguments, task)?["results"], "name")
}

/// Search finds sections. A document ranks where its best section does.
fn search(database: &Scratch, mode: &str, query: &str) -> Result<Vec<String>> {
    let found = database
        .run(&["search", "--mode", mode, "--limit", &(3 * DEPTH).to_string(), "--", query], "")?;
    let mut documents = Vec::new();
    for source in column(&found["results"], "source")? {
        if !documents.contains(&source) {
            documents.push(source);
        }
    }
    Ok(documents)
}

/// One field of each object in an array.
fn column(array: &Value, field: &str) -> Result<Vec<String>> {
    let items = array.as_array().with_context(|| format!("{array} is no array"))?;
    let fields = items.iter().map(|item| item[field].as_str().map(str::to_owned));
    fields.collect::<Option<_>>().with_context(|| format!("a result has no {field}"))
}
