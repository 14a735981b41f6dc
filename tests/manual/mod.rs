//! The README and the docs are true: their commands run, their options exist and their links lead
//! somewhere.
//!
//! A page's `sh` and `console` blocks run in order, in a project of its own, after `pages/PAGE.sh` if
//! there is one. A block that is fenced as `sh no-run` or `console no-run` is only held against `--help`.

mod help;
mod page;

use std::path::Path;
use std::{env, fs};

use crate::support::{KBDB, Outcome, Sandbox};
use help::Help;
use page::Page;

#[test]
fn the_commands_of_each_page_run() {
    let pages = Vec::from_iter(Page::all().into_iter().filter(|page| !page.script.is_empty()));
    assert!(pages.len() > 4);
    require_none(pages.iter().filter_map(|page| {
        let outcome = run(page);
        (outcome.code != Some(0)).then(|| format!("{}:\n{}", page.name, outcome.stderr))
    }));
}

fn run(page: &Page) -> Outcome {
    let kb = Sandbox::empty();
    let stem = Path::new(&page.name).file_stem().unwrap().display();
    let own = fs::read_to_string(page::top().join(format!("tests/manual/pages/{stem}.sh")));
    let parts = [include_str!("start.sh"), &own.unwrap_or_default(), &page.script];
    let script = parts.join("\n");
    let script = kb.write(kb.outside("script.sh"), script);
    let path =
        format!("{}:{}", Path::new(KBDB).parent().unwrap().display(), env::var("PATH").unwrap());
    Outcome::of(kb.program("bash").env("PATH", path).arg(script), b"")
}

#[test]
fn every_command_and_option_that_a_page_names_exists() {
    let mut help = Help::new();
    assert!(help.check("kbdb db check --repair").is_ok());
    assert!(help.check("kbdb db chick").is_err() && help.check("db check --mend").is_err());
    let pages = Page::all();
    let named = pages.iter().flat_map(|page| page.code.iter().map(move |code| (page, code)));
    require_none(named.filter_map(|(page, code)| {
        help.check(code).err().map(|word| format!("{}: {word} in `{code}`", page.name))
    }));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = Page::all();
    let leads_somewhere = |page: &Page, link: &str| {
        let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
        let own = page::top().join(&page.name);
        let file = if path.is_empty() { own } else { own.with_file_name(path) };
        let Ok(file) = file.canonicalize() else { return false };
        let is_it = |it: &&Page| page::top().join(&it.name) == file;
        anchor.is_empty() || pages.iter().find(is_it).is_some_and(|it| it.anchors.contains(anchor))
    };
    let links = pages.iter().flat_map(|page| page.links.iter().map(move |link| (page, link)));
    let broken = links.filter(|(page, link)| !link.contains("://") && !leads_somewhere(page, link));
    require_none(broken.map(|(page, link)| format!("{}: {link}", page.name)));
}

#[track_caller]
fn require_none(faults: impl Iterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
