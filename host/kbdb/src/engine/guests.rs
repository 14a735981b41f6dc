//! The view that guests get: a second session, as if of a user who has nothing of their own.
//!
//! It has its own index, and an empty folder in the place of the owner's home. It is opened for the
//! first guest, and lives inside the owner's session, since both write through one journal.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::{Context, Engine, Session};
use crate::Result;
use crate::access::Role;
use crate::files::Extractors;

#[derive(Default)]
pub struct Guests {
    session: OnceLock<Box<Session>>,
    opening: Mutex<()>,
}

impl Engine {
    /// What a role runs with, given what the owner does.
    pub(super) fn context_for<'a>(&'a self, role: Role, owner: Context<'a>) -> Result<Context<'a>> {
        if role == Role::Owner {
            return Ok(owner);
        }
        let (guests, environment) = (&owner.session.guests, &self.guests_environment);
        if guests.session.get().is_none() {
            let _alone = guests.opening.lock();
            if guests.session.get().is_none() {
                let workers = owner.workers.for_guests(&self.project, environment)?;
                let session = Session::new(workers, &self.project, environment);
                // The project's files are read alike for all, so by the owner's plugins too.
                let extractors = Extractors::new(owner.loader, owner.environment)?;
                session.extractors.get_or_init(|| extractors);
                guests.session.get_or_init(|| Box::new(session));
            }
        }
        let session = guests.session.get().expect("it was opened above");
        Ok(Context { role, environment, session, workers: &session.workers, ..owner })
    }

    /// The owner's context, and the guests' if one has come.
    pub(super) fn open_contexts<'a>(&'a self, owner: Context<'a>) -> Vec<Context<'a>> {
        let is_open = owner.session.guests.session.get().is_some();
        let roles = [Some(Role::Owner), is_open.then_some(Role::Reader)].into_iter().flatten();
        roles.filter_map(|role| self.context_for(role, owner).ok()).collect()
    }

    /// What `role` has erased must leave no trace in the other index either.
    pub(super) fn scrub_other_index(&self, role: Role, owner: Context) -> Result<()> {
        let other = if role == Role::Owner { Role::Reader } else { Role::Owner };
        if other == Role::Owner || self.project.cache_folder(&self.guests_environment).exists() {
            let context = self.context_for(other, owner)?;
            context.session.scrub(&context);
            context.session.has_scrubbed();
        }
        Ok(())
    }
}
