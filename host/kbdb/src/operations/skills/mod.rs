//! Skills. A `skill` is a kbid or a name. Of those that share a name, a personal one answers to it
//! before the project's, a stored one before a followed one, and a newer before an older.

mod advertise;
mod browse;
mod consent;
mod contents;
mod enabled;
mod export;
mod index;
mod proposal;
mod register;
mod serve;
mod shapes;
mod survey;
mod update;
mod writing;

pub use advertise::*;
pub use browse::*;
pub use consent::*;
pub use contents::*;
pub use enabled::*;
pub use export::*;
pub use index::*;
pub use proposal::*;
pub use register::*;
pub use serve::*;
pub use shapes::*;
pub use survey::*;
pub use update::*;
pub use writing::*;

pub use crate::skills::ticket::Ticket;
