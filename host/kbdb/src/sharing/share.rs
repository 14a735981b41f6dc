//! Puts a copy of a skill into a Commons.

use std::fs;

use super::commons::unpack;
use super::people::Sharer;
use super::{Commons, Consent, declined};
use crate::operations::{
    Approve, Proposal, ProposeSkills, Registered, Reject, Source, SurveySkills, Surveyed,
};
use crate::skills::remotes::without_credentials;
use crate::{Code, Database, Error, Project, Result, Scope};

/// Which skill goes into a Commons, and how.
#[derive(Clone, Debug, Default)]
pub struct Share {
    /// A name or a kbid.
    pub skill: String,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
    /// Another name in the Commons.
    pub name: Option<String>,
    /// Replace a skill that somebody else put there, too.
    pub force: bool,
}

impl Commons {
    /// Registers a skill of `database` here, and pushes that if this is a git repository. A template
    /// arrives as a folder skill.
    pub fn share(
        &self,
        database: &Database,
        share: &Share,
        consent: Consent,
    ) -> Result<Registered> {
        let (_scratch, unpacked) = unpack(database, &share.skill, share.scope)?;
        let survey =
            SurveySkills { skill: Some(unpacked.kbid), scope: share.scope, sourced: false };
        let ours = database.run(&survey)?.into_iter().next();
        let ours = ours.ok_or_else(|| Error::new(Code::Conflict, "it was deleted meanwhile"))?;
        self.check_is_apart(database, ours.scope)?;
        let name = share.name.as_ref().unwrap_or(&ours.name);
        let mut me = Sharer::me(database, ours.scope, name)?;
        let propose = ProposeSkills {
            paths: vec![unpacked.path],
            name: share.name.clone(),
            force: true,
            ..ProposeSkills::default()
        };
        let mut agreed = None;
        self.change(&format!("Share the skill {name}"), || {
            let (proposal, theirs) = self.rehearse(&propose, name)?;
            let skill = proposal.skills[0].skill.clone();
            match theirs {
                Some(theirs) if theirs.kbid == skill.kbid => return Ok(skill),
                Some(theirs) if !share.force => self.check_may_replace(&theirs, &ours, &me)?,
                _ => {}
            }
            // After a lost race, only a different proposal is shown again.
            if agreed.as_ref() != Some(&proposal) && !consent(&proposal)? {
                return Err(declined());
            }
            self.carry_out(&propose, agreed.insert(proposal))?;
            me.kbid.clone_from(&skill.kbid);
            me.record(&self.project()?, name).map(|()| skill)
        })
    }

    /// What would happen, and the skill that has the name now. It leaves nothing behind, not even the
    /// database that a first skill needs.
    fn rehearse(
        &self,
        propose: &ProposeSkills,
        name: &str,
    ) -> Result<(Proposal, Option<Surveyed>)> {
        let rehearse = |commons: Database| {
            let proposal = commons.run(propose)?;
            commons.run(&Reject { id: proposal.id.clone() }).map(|()| self.shown(proposal))
        };
        match self.database() {
            Err(error) if error.code == Code::NotFound => {
                let scratch = tempfile::tempdir()?;
                let empty = Project::create(scratch.path(), &self.environment)?;
                let state = empty.state_folder(&self.environment);
                let proposal = rehearse(Database::in_process(empty, self.environment.for_others()));
                let _ = fs::remove_dir_all(state);
                Ok((proposal?, None))
            }
            commons => Ok((rehearse(commons?)?, self.survey(Some(name))?.into_iter().next())),
        }
    }

    fn carry_out(&self, propose: &ProposeSkills, agreed: &Proposal) -> Result<()> {
        Project::create(&self.root, &self.environment)?;
        let commons = self.database()?;
        let proposal = commons.run(propose)?;
        let id = proposal.id.clone();
        if self.shown(proposal) == *agreed {
            return commons.run(&Approve { id }).map(drop);
        }
        commons.run(&Reject { id })?;
        Err(Error::new(Code::Conflict, "the Commons changed meanwhile").hint("share it again"))
    }

    /// Without what only holds for this user's view of the Commons.
    fn shown(&self, mut proposal: Proposal) -> Proposal {
        proposal.id.clear();
        for it in &mut proposal.skills {
            it.destination = without_credentials(&self.location).into();
            it.skill.shadowed_by = None;
        }
        proposal
    }

    /// One may replace what one shared, or the very version that one's own was made from.
    fn check_may_replace(&self, theirs: &Surveyed, ours: &Surveyed, me: &Sharer) -> Result<()> {
        let sharer = Sharer::of(&self.project()?, &theirs.name, &theirs.kbid);
        let is_from_here =
            |it: &&Source| self.is_source(it) && it.sub_path.as_ref() == Some(&theirs.name);
        let adopted = ours.source.as_ref().filter(is_from_here);
        if sharer.as_ref().is_some_and(|it| it.marker == me.marker)
            || adopted.is_some_and(|it| it.commit.as_ref() == Some(&theirs.kbid))
        {
            return Ok(());
        }
        let by = sharer.and_then(|it| it.name).map(|it| format!(", shared by {it}"));
        let (name, by) = (&theirs.name, by.unwrap_or_default());
        Err(match adopted {
            Some(_) => Error::new(Code::Conflict, format!("the Commons has a newer {name}{by}"))
                .hint(format!("run `kbdb skill update {}` first", ours.name)),
            None => Error::new(Code::Conflict, format!("the Commons has another {name}{by}"))
                .hint("give yours another name with --as NAME, or replace it with --force"),
        })
    }
}
