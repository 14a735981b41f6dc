//! The skill commands, in a small library and in a large one. No peer has them.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use kbdb::operations::{Approved, Compact};
use serde_json::json;

use crate::contenders::{Kbdb, new_folder};
use crate::process;
use crate::race::{race, time, timed};
use crate::sections::Section;
use crate::table::{self, Figure};

const COUNTS: [usize; 2] = [250, 10_000];
const ROUNDS: usize = 5;
/// For the instructions of a skill, and again for its reference file.
const SECTIONS: usize = 4;
const DESCRIPTION_WORDS: usize = 30;

pub fn measure(sections: &[Section], tasks: &[String], scratch: &Path) -> Result<()> {
    let libraries = COUNTS.iter().map(|&count| library(sections, count, scratch));
    let (libraries, registering): (Vec<_>, Vec<_>) = libraries.collect::<Result<_>>()?;
    let [small, large] = COUNTS.map(|count| format!("{count} skills"));
    println!("\n### Skills");
    table::header(&["As a whole process", &small, &large]);
    let print = |work: &str, times: Vec<Duration>| {
        let cells: Vec<_> = times.into_iter().map(|time| Figure::Time(time).text()).collect();
        table::line(&[work, &cells[0], &cells[1]]);
    };
    print("`skill register` of all", registering);

    let names: Vec<_> = (0..COUNTS[0]).step_by(10).map(name).collect();
    for (command, operands) in
        [("list", &[][..]), ("get", &names), ("index", &[]), ("route", tasks)]
    {
        let run = |kbdb: &Kbdb, operand: &Option<&String>| {
            process::output(kbdb.command().args(["skill", command]).args(operand))
        };
        let mut items: Vec<_> = operands.iter().take(names.len()).map(Some).collect();
        items.resize(items.len().max(1), None);
        let contenders = libraries.iter().map(|kbdb| timed(move |operand| run(kbdb, operand)));
        print(&format!("`skill {command}`"), race(ROUNDS, &items, contenders)?);
    }
    Ok(())
}

/// A database of skill folders that are cut from the corpus, and how long they took to register.
fn library(sections: &[Section], count: usize, scratch: &Path) -> Result<(Kbdb, Duration)> {
    let (kbdb, folder) = (Kbdb::new(scratch)?, new_folder(scratch)?);
    let mut sections = sections.iter().cycle();
    for name in (0..count).map(name) {
        let mut text = || -> String {
            let taken = sections.by_ref().take(SECTIONS);
            taken.map(|it| format!("## {}\n\n{}\n\n", it.heading, it.prose)).collect()
        };
        let (body, reference) = (text(), text());
        let words = body.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let description = [&*name].into_iter().chain(words).take(DESCRIPTION_WORDS);
        let description = json!(description.collect::<Vec<_>>().join(" "));
        let skill = folder.join(&name);
        fs::create_dir(&skill)?;
        let frontmatter = format!("---\nname: {name}\ndescription: {description}\n---\n");
        fs::write(skill.join("SKILL.md"), frontmatter + &body)?;
        fs::write(skill.join("reference.md"), reference)?;
    }
    let mut answer = Vec::new();
    let took = time(|| {
        answer = process::output(kbdb.command().args(["skill", "register", "--yes"]).arg(&folder))?;
        Ok(())
    })?;
    let Approved { skills, skipped, .. } = serde_json::from_slice(&answer)?;
    ensure!(skills.len() == count, "some skills were refused, such as {:?}", skipped.first());
    kbdb.database.run(&Compact {})?;
    Ok((kbdb, took))
}

fn name(number: usize) -> String {
    format!("skill-{number}")
}
