//! Asking a person: before a change, and with `skill approve` after one was requested or pulled.

use clap::Args;
use kbdb::operations::{
    ApproveVersions, Approved, EnableSkill, ListPending, Problem, Proposal, ProposedSkill, Reject,
    TrustSkills, Waiting,
};
use kbdb::{Code, Error, Result, sharing};
use serde_json::json;

use crate::app::App;
use crate::page::{FAINT, PLAIN, Page, STRONG, WARNING};
use crate::{input, output};

#[derive(Args, Clone, Copy)]
pub struct Yes {
    /// Approve without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Yes {
    pub fn decide(self, app: &App, proposal: &Proposal) -> Result<Approved> {
        sharing::decide(app.database()?, proposal, &|proposal| self.consent(proposal))
    }

    pub fn consent(self, proposal: &Proposal) -> Result<bool> {
        self.agrees(&proposal.to_string()).ok_or_else(|| {
            let waiting = format!(", or run `kbdb skill approve {}` on a terminal", proposal.id);
            let hint = format!("add --yes{}", if proposal.id.is_empty() { "" } else { &waiting });
            unapproved(&outline(proposal)).hint(hint)
        })
    }

    /// For a change that waits nowhere. `outline` is what `shown` says, in one line.
    pub fn require(self, shown: &str, outline: &str) -> Result<()> {
        match self.agrees(shown) {
            Some(true) => Ok(()),
            Some(false) => Err(sharing::declined()),
            None => Err(unapproved(outline).hint("add --yes")),
        }
    }

    /// Nothing if there is nobody to ask.
    fn agrees(self, shown: &str) -> Option<bool> {
        if self.yes || !input::has_person() {
            return self.yes.then_some(true);
        }
        let mut page = Page::default();
        page.block(shown);
        output::write(anstream::stderr(), page.as_str()).ok()?;
        Some(input::agrees("Approve?"))
    }
}

fn unapproved(outline: &str) -> Error {
    Error::new(Code::ApprovalRequired, format!("a person has to approve: {outline}"))
}

/// A proposal in one line.
fn outline(Proposal { skills, deletions, fetch, .. }: &Proposal) -> String {
    let named = |verb: &str, skills: &[ProposedSkill]| match skills {
        [] => None,
        [only] => Some(format!("{verb} {}", only.skill.name)),
        all => Some(format!("{verb} {} skills", all.len())),
    };
    let parts = [
        named("register", skills),
        named("delete", deletions),
        fetch.as_ref().map(|it| format!("download {}", it.source())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn report(app: &App, approved: &Approved) -> Result<()> {
    app.output.warn("skipped", &approved.skipped);
    app.output.show(approved, |page, approved| {
        for it in &approved.skills {
            page.text(if it.replaces.is_some() { "Replaced " } else { "Registered " });
            page.styled(STRONG, &it.name)
                .column(PLAIN, it.scope.name())
                .column(FAINT, &it.kbid)
                .end();
            let shadowing = it.shadowing().map(|shadowing| format!("it {shadowing}"));
            shadowing
                .iter()
                .chain(&it.warnings)
                .for_each(|it| page.text("  ").styled(WARNING, it).end());
        }
        for it in &approved.deleted {
            page.text("Deleted ").styled(STRONG, &it.name).column(PLAIN, it.scope.name()).end();
        }
        approved.approved.iter().for_each(|name| page.text("Approved ").styled(STRONG, name).end());
        approved.fetch.iter().for_each(|it| page.text("Fetched into ").line(it.to.display()));
    })
}

#[derive(Args)]
pub struct ApproveArguments {
    /// Requests' ids and skills' names. Without any, a terminal asks about each, and a pipe lists them
    #[arg(value_name = "ID|NAME")]
    wanted: Vec<String>,
    /// Everything that waits
    #[arg(long, conflicts_with = "wanted")]
    all: bool,
    /// Drop the requests instead
    #[arg(long)]
    reject: bool,
    /// Count every skill of this project as approved, future ones too, until --trust=false
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true, conflicts_with_all = ["wanted", "all", "reject"])]
    trust: Option<bool>,
    #[command(flatten)]
    yes: Yes,
}

impl ApproveArguments {
    pub fn run(self, app: &App) -> Result<()> {
        if let Some(trusted) = self.trust {
            return self.trust(app, trusted);
        }
        let mut waiting = app.run(&ListPending {})?;
        let is_asked = self.all || !self.wanted.is_empty() || self.yes.yes;
        if !is_asked && (self.reject || app.output.is_json() || !input::has_person()) {
            return app.output.show(&waiting, list);
        }
        self.narrow(&mut waiting)?;
        if waiting.requests.is_empty() && waiting.unapproved.is_empty() && !app.output.is_json() {
            return app.output.show(&waiting, list);
        }
        match self.reject {
            true if waiting.requests.is_empty() && !self.wanted.is_empty() => Err(Error::invalid(
                "only a request can be rejected, and that skill is already there",
            )
            .hint(
                "it stays out of clients' folders; `kbdb skill disable NAME` hides it elsewhere",
            )),
            true => reject(app, &waiting.requests),
            false => self.review(app, waiting),
        }
    }

    fn narrow(&self, Waiting { requests, unapproved, .. }: &mut Waiting) -> Result<()> {
        let is_skill =
            |it: &ProposedSkill, word: &String| *word == it.skill.name || *word == it.skill.kbid;
        let is_request = |it: &Proposal, word: &String| {
            it.id == *word || it.skills.iter().chain(&it.deletions).any(|it| is_skill(it, word))
        };
        for word in &self.wanted {
            if !requests.iter().any(|it| is_request(it, word))
                && !unapproved.iter().any(|it| is_skill(it, word))
            {
                return Err(Error::new(
                    Code::NotFound,
                    format!("nothing named {word:?} waits for approval"),
                )
                .hint("`kbdb skill approve --json` lists what does"));
            }
        }
        if !self.wanted.is_empty() {
            requests.retain(|it| self.wanted.iter().any(|word| is_request(it, word)));
            unapproved.retain(|it| self.wanted.iter().any(|word| is_skill(it, word)));
        }
        Ok(())
    }

    /// What gets a no goes on waiting, and so does a request that fails. The others go ahead.
    fn review(&self, app: &App, waiting: Waiting) -> Result<()> {
        let (mut all, mut kbids) = (Approved::default(), Vec::new());
        for it in waiting.unapproved {
            if self.yes.agrees(&format!("Approve {it}")).ok_or_else(nobody)? {
                kbids.push(it.skill.kbid.clone());
                all.approved.push(it.skill.name);
            }
        }
        app.run(&ApproveVersions { kbids })?;
        let mut failure = None;
        for request in &waiting.requests {
            if !self.yes.agrees(&request.to_string()).ok_or_else(nobody)? {
                continue;
            }
            match sharing::approve(app.database()?, &request.id) {
                Ok(Approved { skills, deleted, fetch, skipped, .. }) => {
                    all.skills.extend(skills);
                    all.deleted.extend(deleted);
                    all.skipped.extend(skipped);
                    all.fetch = fetch.or(all.fetch);
                }
                Err(error) => {
                    all.skipped
                        .push(Problem { path: request.id.clone(), reason: error.message.clone() });
                    failure = Some(error);
                }
            }
        }
        report(app, &all)?;
        failure.map_or(Ok(()), Err)
    }

    fn trust(&self, app: &App, trusted: bool) -> Result<()> {
        let meaning =
            "Every skill that anybody commits to this project will reach your agents unseen.";
        let trusted = trusted && self.yes.agrees(meaning).ok_or_else(nobody)?;
        app.run(&TrustSkills { trusted })?;
        app.output.show(&json!({ "trusted": trusted }), |page, _| {
            page.line(if trusted {
                meaning
            } else {
                "Each new version of a skill waits for your approval."
            });
        })
    }
}

fn nobody() -> Error {
    Error::new(Code::ApprovalRequired, "a person has to approve")
        .hint("use a terminal, or add --yes")
}

fn list(page: &mut Page, Waiting { requests, unapproved, .. }: &Waiting) {
    requests.iter().for_each(|it| page.styled(STRONG, &it.id).text("  ").line(outline(it)));
    unapproved.iter().for_each(|it| {
        page.styled(STRONG, &it.skill.name).line("  is not approved in this version")
    });
    if requests.is_empty() && unapproved.is_empty() {
        page.line("Nothing waits for approval");
    }
}

fn reject(app: &App, requests: &[Proposal]) -> Result<()> {
    let ids: Vec<_> = requests.iter().map(|request| request.id.clone()).collect();
    ids.iter().try_for_each(|id| app.run(&Reject { id: id.clone() }))?;
    app.output.show(&json!({ "rejected": ids }), |page, _| {
        requests.iter().for_each(|it| page.text("Rejected: ").line(outline(it)));
    })
}

pub fn enable(app: &App, name: String, enabled: bool) -> Result<()> {
    app.show(&EnableSkill { name, enabled }, |page, it| {
        page.text(if enabled { "Enabled " } else { "Disabled " }).styled(STRONG, &it.name).end();
    })
}
