//! Moving something from one scope to the other.

use kbdb_runtime::wit::documents::Written;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Context, DeleteSkill, Effect, Follow, Followed, GetSkill, LearnSkill, Operation, Unfollow,
    Unlearn, now,
};
use crate::skills::approvals::Approvals;
use crate::skills::catalogue;
use crate::{Code, Error, FollowedPath, Result, Scope};

/// Moves a learned document, a followed path or a template skill from the other scope into `to`. A
/// document's history stays behind. A folder skill takes [`ProposePromotion`](super::ProposePromotion).
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Promote {
    /// A docid, a source, a followed path, or a skill's name or kbid.
    pub id: String,
    /// The scope that it moves into.
    #[serde(default)]
    pub to: Scope,
}

/// What was moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Promoted {
    /// What names it now.
    pub id: String,
    /// Its title, name or path.
    pub title: String,
    /// The database that holds it.
    pub scope: Scope,
}

impl Operation for Promote {
    const METHOD: &str = "promote";
    const EFFECT: Effect = Effect::WritesOnce;
    type Output = Promoted;

    // Each kind is written to the new scope before it leaves the old, so a failure loses nothing.
    fn run(&self, context: &Context) -> Result<Promoted> {
        let from = Some(self.to.other());
        let (id, title) = if let Ok(followed) = Followed::find(context, &self.id, from) {
            self.followed(context, followed)?
        } else if let Ok(skill) = catalogue::find(context, &self.id, from) {
            self.skill(context, skill)?
        } else {
            self.document(context)?
        };
        Ok(Promoted { id, title, scope: self.to })
    }
}

impl Promote {
    /// A path can be followed twice: for its documents, and for its skills.
    fn followed(&self, context: &Context, found: Followed) -> Result<(String, String)> {
        let Followed { setting: FollowedPath { path, .. }, location, scope } = found;
        // A name that the user gave to an outside folder goes with it.
        let is_named = !location.starts_with(context.project.root())
            && location.is_dir()
            && !path.contains('/');
        for Followed { setting, .. } in Followed::in_scope(context, scope)? {
            let follow = Follow {
                paths: vec![location.clone()],
                tags: Some(setting.tags),
                name: is_named.then(|| path.clone()),
                include: Some(setting.selection.include),
                exclude: Some(setting.selection.exclude),
                skills: setting.skills,
                scope: self.to,
            };
            (setting.path == path).then(|| follow.run(context)).transpose()?;
        }
        Unfollow { path, scope: Some(scope) }.run(context)?;
        let location = location.display().to_string();
        Ok((Followed::find(context, &location, Some(self.to))?.setting.path, location))
    }

    /// A name takes all of its templates along, or an older one would stay to answer to it.
    fn skill(&self, context: &Context, skill: catalogue::Entry) -> Result<(String, String)> {
        if skill.is_folder {
            let message = format!("{} is a folder skill, so moving it needs approval", skill.name);
            return Err(Error::new(Code::ApprovalRequired, message));
        }
        let (from, approvals) = (self.to.other(), Approvals::of(context)?);
        let mut versions = catalogue::namesakes(context, &self.id)?;
        versions.retain(|it| it.layer == skill.layer && !it.is_folder);
        for kbid in versions.iter().rev().map(|it| &it.kbid) {
            let super::Skill { name, description, arguments, body, .. } =
                GetSkill { skill: kbid.clone(), scope: Some(from) }.run(context)?;
            let learned =
                LearnSkill { name, description, arguments, body, scope: self.to }.run(context)?;
            if approvals.cover(from, kbid) {
                approvals.add(self.to, [&learned.kbid])?;
            }
        }
        for version in versions {
            DeleteSkill { kbid: version.kbid, scope: Some(from) }.run(context)?;
        }
        Ok((catalogue::find(context, &skill.name, Some(self.to))?.kbid, skill.name))
    }

    fn document(&self, context: &Context) -> Result<(String, String)> {
        let from = self.to.other();
        let Written { docid, title, .. } = {
            let to = context.write_to(self.to)?;
            context.workers.call(|api, it| {
                api.documents.call_copy(it, from.layer(), &self.id, to.layer, now())
            })?
        };
        Unlearn { id: docid.clone(), purge: false, scope: Some(from) }.run(context)?;
        Ok((docid, title))
    }
}
