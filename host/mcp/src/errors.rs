//! kbdb's errors as errors of the protocol.

use kbdb::{Code, Error, Result};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde_json::json;

/// `missing` is the code for something that does not exist, which differs between methods.
pub fn protocol(error: Error, missing: ErrorCode) -> ErrorData {
    let code = match error.code {
        Code::NotFound => missing,
        Code::InvalidParams | Code::LimitExceeded | Code::ApprovalRequired => {
            ErrorCode::INVALID_PARAMS
        }
        _ => ErrorCode::INTERNAL_ERROR,
    };
    // Most clients show the message alone.
    let hint = error.hint.as_ref().map_or_default(|hint| format!("; {hint}"));
    let data = json!({ "code": error.code, "hint": error.hint });
    ErrorData::new(code, error.message + &hint, Some(data))
}

/// Nothing where there is no database.
pub fn if_found<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code == Code::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
