//! The versions of skills that a person has approved: an empty file for each kbid.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalogue::{self, Entry};
use super::preferences::Preferences;
use crate::engine::Context;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Result, Scope, files};

/// In the state of each scope.
pub const FOLDER: &str = "approved";

pub struct Approvals {
    folders: [PathBuf; Scope::ALL.len()],
    preferences: Arc<Preferences>,
    /// What the folders hold, if that was read.
    listed: Option<[HashSet<String>; Scope::ALL.len()]>,
}

impl Approvals {
    pub fn of(context: &Context) -> Result<Self> {
        let folders = Scope::ALL.map(|scope| context.paths(scope).state.join(FOLDER));
        Ok(Self { folders, preferences: context.preferences()?, listed: None })
    }

    /// For asking about every skill, which one listing answers sooner than a look at each file.
    pub fn of_all(context: &Context) -> Result<Self> {
        let approvals = Self::of(context)?;
        let names = |folder: &PathBuf| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.filter_map(|it| it.file_name().into_string().ok()).collect()
        };
        Ok(Self { listed: Some(approvals.folders.each_ref().map(names)), ..approvals })
    }

    pub fn cover(&self, scope: Scope, kbid: &str) -> bool {
        let is_marked = || match &self.listed {
            Some(listed) => listed[scope as usize].contains(kbid),
            None => self.folders[scope as usize].join(kbid).exists(),
        };
        // Installing a plugin approves its skills.
        scope == Scope::Plugin
            || (self.preferences.trusted && scope == Scope::Shared)
            || is_marked()
    }

    /// Whether a skill is offered to no agent unasked. A template needs no approval to be made, and
    /// whoever follows a folder has chosen to review it as plain files.
    pub fn withhold(&self, skill: &Entry) -> bool {
        let scope = catalogue::scope(skill);
        let is_below = |root: &String| {
            root == "." || skill.source.as_ref().is_some_and(|it| Path::new(it).starts_with(root))
        };
        let is_chosen = catalogue::is_followed(skill)
            && (scope != Scope::Shared || self.preferences.followed.iter().any(is_below));
        skill.is_folder && !is_chosen && !self.cover(scope, &skill.kbid)
    }

    pub fn add<'a>(&self, scope: Scope, kbids: impl IntoIterator<Item = &'a String>) -> Result<()> {
        scope.require_writable()?;
        let folder = private_folder(&self.folders[scope as usize])?;
        for marker in kbids.into_iter().map(|kbid| folder.join(kbid)) {
            fs::write(&marker, "").doing("write", &marker)?;
        }
        files::sync_folder(&folder)
    }
}
