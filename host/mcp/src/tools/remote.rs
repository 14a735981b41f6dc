//! The tools for a client on another machine. The engine enforces its role; this keeps the tools
//! that would fail out of its list, and paths out of all of them.

use std::sync::Arc;

use kbdb::access::Role;
use kbdb::operations::{LearnNote, LearnSkill};
use serde_json::Value;

use super::{Entry, Impact};

/// Fits a tool to a role. False if it is not offered, as one that writes is not until it is named here.
pub fn offer(entry: &mut Entry, role: Role) -> bool {
    let needed = match &*entry.definition.name {
        "learn" | "revise" | "unlearn" => Role::needed_for::<LearnNote>(),
        "skill-learn" | "skill-delete" | "agent-learn" | "agent-delete" => {
            Role::needed_for::<LearnSkill>()
        }
        _ if entry.impact == Impact::Reads => Role::Reader,
        _ => return false,
    };
    entry.withheld = &["path"];
    let schema = Arc::make_mut(&mut entry.definition.input_schema);
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.remove("path");
        if role != Role::Owner {
            properties.remove("scope");
        }
    }
    if entry.definition.name == "learn" {
        let description = "Store a lasting fact or decision as a note. Reports similar notes.";
        entry.definition.description = Some(description.into());
    }
    role >= needed
}
