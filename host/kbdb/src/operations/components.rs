//! Swapping one of a database's components.

use std::sync::OnceLock;

use kbdb_runtime::Role;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Needs, Operation};
use crate::components::{self, Choices, Description, Kind, Offer};
use crate::engine::Closed;
use crate::plugins::Installed;
use crate::stores::{self, Moved};
use crate::{Code, Error, Result};

/// Gives a role to another component, or back to the built-in one, for this user and database. It
/// answers once the index is built again. A component that is refused changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SwapComponent {
    role: Role,
    offer: Option<Offer>,
    #[serde(skip)]
    moved: OnceLock<Moved>,
}

/// What now plays the role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swapped {
    /// The component and its terms.
    #[serde(flatten)]
    pub component: Description,
    /// What became of the records, if the role is the storage's.
    pub records: Option<Moved>,
}

impl SwapComponent {
    /// The offer's terms count as granted, so show them to the user first.
    pub fn to(role: Role, offer: Offer) -> Self {
        Self { offer: Some(offer), ..Self::reset(role) }
    }

    /// Goes back to the built-in component.
    pub fn reset(role: Role) -> Self {
        Self { role, offer: None, moved: OnceLock::new() }
    }
}

impl Operation for SwapComponent {
    const METHOD: &str = "component.swap";
    const EFFECT: Effect = Effect::Writes;
    const NEEDS: Needs = Needs::OtherComponents;
    type Output = Swapped;

    fn swap(&self, Closed { project, environment, loader, caller }: Closed) -> Result<()> {
        let (role, offer) = (self.role, self.offer.as_ref());
        if environment.components.get(role).is_some() {
            let message = format!("the application that has the database open chose its {role}");
            return Err(Error::new(Code::Conflict, message));
        }
        if let Some(Offer { name, role: other, .. }) =
            offer.filter(|it| it.role != Kind::Role(role))
        {
            return Err(Error::invalid(format!("{name} is offered as {other}, and not as {role}")));
        }
        // No plugin is removed between here and the choice that relies on it.
        let (installed, _lock) = Installed::lock(environment)?;
        offer.and_then(|it| it.plugin.as_ref()).map(|name| installed.get(name)).transpose()?;
        let to = offer.map(|offer| offer.part(environment)).transpose()?;
        if let Some(part) = &to {
            components::try_out(part, role, loader, environment)?;
        }
        let mut choices = Choices::read(project, environment)?;
        if role == Role::Storage {
            // Choosing it again is the cure for a damaged copy, which then has nothing to move.
            let from = choices.get(role).and_then(|offer| offer.part(environment).ok());
            let (from, to) = (from.as_ref(), to.as_ref());
            let report = |progress| caller.report(progress);
            let moved = stores::move_records(project, environment, loader, &report, from, to)?;
            self.moved.get_or_init(|| moved);
        }
        choices.choose(role, offer)
    }

    fn run(&self, context: &Context) -> Result<Swapped> {
        let component = components::describe(self.role, self.offer.as_ref(), context.environment);
        Ok(Swapped { component, records: self.moved.get().cloned() })
    }
}
