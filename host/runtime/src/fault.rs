//! Failures of a component itself, as opposed to the errors that it returns.

use std::fmt;
use std::time::Duration;

use crate::{WIT_VERSION, World};

/// `component` is the name of its [`Part`](crate::Part).
#[derive(Clone, Debug)]
pub enum Fault {
    /// It was built against another version of the WIT package.
    Version { component: String, found: String },
    /// It is no component, or not one of the world that it was to play.
    Unfit { component: String, cause: String },
    /// The host cannot start it.
    Load { component: String, cause: String },
    /// It trapped or ran out of memory, and its instance cannot be called again.
    Trap { component: String, world: World, cause: String },
    /// A call took too long, and its instance cannot be called again.
    Timeout { component: String, world: World, limit: Duration },
}

impl Fault {
    pub(crate) fn loading(component: &str) -> impl Fn(wasmtime::Error) -> Self {
        move |error| Self::Load { component: component.into(), cause: format!("{error:#}") }
    }

    pub(crate) fn unfit(component: &str) -> impl Fn(wasmtime::Error) -> Self {
        move |error| Self::Unfit { component: component.into(), cause: format!("{error:#}") }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version { component, found } => {
                write!(f, "the {component} component speaks WIT {found}, ")?;
                write!(f, "and this kbdb {WIT_VERSION}")
            }
            Self::Unfit { component, cause } => write!(f, "{component} does not fit: {cause}"),
            Self::Load { component, cause } => {
                write!(f, "cannot load the {component} component: {cause}")
            }
            Self::Trap { component, cause, .. } => {
                write!(f, "the {component} component failed: {cause}")
            }
            Self::Timeout { component, limit, .. } => {
                write!(f, "the {component} component passed its time limit of {limit:?}")
            }
        }
    }
}

impl std::error::Error for Fault {}
