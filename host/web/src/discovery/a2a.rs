//! A2A's JSON-RPC binding. A message is a task, and the answer is the skill that fits it. Nothing
//! is carried out here, so the answer is a message, and no task of the protocol ever exists.

use axum::Json;
use axum::body::Bytes;
use axum::http::{HeaderMap, Method};
use kbdb::Code;
use kbdb::operations::RenderSkill;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{id_of, route};
use crate::api::Endpoint;
use crate::{Caller, Failure};

pub const PATH: &str = "/a2a";
pub const VERSIONS: [&str; 2] = ["1.0", OLD];
/// What a request without a version speaks.
const OLD: &str = "0.3";

#[derive(Deserialize, JsonSchema)]
struct Call {
    jsonrpc: Two,
    #[serde(default)]
    id: Value,
    /// `SendMessage`, or in version 0.3, `message/send`.
    method: String,
    #[serde(default)]
    params: Value,
}

#[derive(Deserialize, JsonSchema)]
enum Two {
    #[serde(rename = "2.0")]
    Two,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    message_id: String,
    context_id: Option<String>,
    task_id: Option<String>,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    text: Option<String>,
}

/// A code of JSON-RPC or A2A, and its message.
struct Refusal(i32, String);

pub fn endpoints() -> Vec<Endpoint> {
    let endpoint = Endpoint::new("a2a.call", Method::POST, PATH, answer)
        .summary("Answers an A2A message with the skill that fits its task.")
        .header(("A2A-Version", "1.0, or by default 0.3"))
        .takes::<Call>()
        .gives::<Map<String, Value>>();
    vec![endpoint]
}

async fn answer(caller: Caller, headers: HeaderMap, body: Bytes) -> Json<Value> {
    let version = headers.get("a2a-version").map(|it| String::from_utf8_lossy(it.as_bytes()));
    let version = version.as_deref().filter(|it| !it.is_empty()).unwrap_or(OLD);
    let (id, outcome) = match serde_json::from_slice(&body) {
        Ok(Call { jsonrpc: Two::Two, id, method, params }) => {
            (id, dispatch(caller, version, &method, &params).await)
        }
        Err(error) if error.is_data() => (Value::Null, Err(Refusal(-32600, error.to_string()))),
        Err(error) => (Value::Null, Err(Refusal(-32700, error.to_string()))),
    };
    Json(match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(Refusal(code, message)) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
        }
    })
}

async fn dispatch(
    caller: Caller,
    version: &str,
    method: &str,
    params: &Value,
) -> Result<Value, Refusal> {
    // A patch number has no say.
    if !VERSIONS.contains(&&*Vec::from_iter(version.split('.').take(2)).join(".")) {
        return Err(Refusal(-32009, format!("this agent speaks {}", VERSIONS.join(" and "))));
    }
    match method {
        "SendMessage" => Ok(json!({ "message": reply(caller, params).await? })),
        "message/send" => reply(caller, params).await.map(in_old_form),
        "ListTasks" => {
            Ok(json!({ "tasks": [], "nextPageToken": "", "pageSize": 0, "totalSize": 0 }))
        }
        "GetTask" | "CancelTask" | "tasks/get" | "tasks/cancel" => Err(no_task()),
        "SendStreamingMessage"
        | "SubscribeToTask"
        | "GetExtendedAgentCard"
        | "message/stream"
        | "tasks/resubscribe"
        | "agent/getAuthenticatedExtendedCard" => {
            Err(Refusal(-32004, format!("this agent does not offer {method}")))
        }
        _ if method.to_ascii_lowercase().contains("pushnotificationconfig") => {
            Err(Refusal(-32003, "this agent sends no push notifications".into()))
        }
        _ => Err(Refusal(-32601, format!("there is no method {method:?}"))),
    }
}

async fn reply(caller: Caller, params: &Value) -> Result<Value, Refusal> {
    let message = Message::deserialize(&params["message"]);
    let Message { message_id, context_id, task_id, parts } =
        message.map_err(|error| Refusal(-32602, format!("message: {error}")))?;
    if task_id.is_some_and(|id| !id.is_empty()) {
        return Err(no_task());
    }
    let texts = Vec::from_iter(parts.into_iter().filter_map(|part| part.text));
    if texts.is_empty() {
        return Err(Refusal(-32005, "say the task in a text part".into()));
    }
    let find = move |database: &kbdb::Database| {
        let matches = route(database, texts.join("\n"))?;
        let Some((_, best)) = matches.first() else {
            return Ok(("No skill fits this task.".to_owned(), matches));
        };
        let render = RenderSkill { skill: best.kbid.clone(), ..RenderSkill::default() };
        Ok((database.run(&render)?.text, matches))
    };
    let (text, matches) = caller.work(find).await?;
    let skills = Vec::from_iter(matches.iter().map(|(suggestion, skill)| {
        json!({ "id": id_of(skill), "score": suggestion.score, "reasons": suggestion.reasons })
    }));
    let data = json!({ "accepted": !skills.is_empty(), "skills": skills });
    Ok(json!({
        "messageId": format!("{message_id}-answer"),
        "contextId": context_id.filter(|id| !id.is_empty()).unwrap_or(message_id),
        "role": "ROLE_AGENT",
        "parts": [
            { "text": text, "mediaType": "text/markdown" },
            { "data": data, "mediaType": "application/json" },
        ],
    }))
}

fn in_old_form(mut message: Value) -> Value {
    let parts = message["parts"].take();
    (message["kind"], message["role"]) = ("message".into(), "agent".into());
    message["parts"] = json!([
        { "kind": "text", "text": parts[0]["text"] },
        { "kind": "data", "data": parts[1]["data"] },
    ]);
    message
}

fn no_task() -> Refusal {
    Refusal(-32001, "there is no such task; this agent answers at once, and keeps none".into())
}

impl From<Failure> for Refusal {
    fn from(Failure { error, .. }: Failure) -> Self {
        let is_the_callers = matches!(error.code, Code::InvalidParams | Code::LimitExceeded);
        Self(if is_the_callers { -32602 } else { -32603 }, error.message)
    }
}
