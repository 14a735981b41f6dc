//! Asks a person about a proposal, through their client. No tool's parameter has a say in this.

use std::collections::BTreeMap;
use std::time::Duration;

use kbdb::access::Role;
use kbdb::operations::{Approved, Proposal, Reject};
use kbdb::{Code, Database, Error, Result, sharing};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult, ProtocolVersion,
    RequestStateCodec, SealOptions, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::json;

/// Nobody reads more than this in a dialog, and a part would not do.
const QUESTION_BYTES: usize = 200_000;
/// How long a stateless client may take to answer.
const PATIENCE: Duration = Duration::from_secs(60 * 60);
/// The key of the one input request.
const APPROVAL: &str = "approval";

type Request = RequestContext<RoleServer>;

/// What became of a question.
#[derive(Clone, Copy)]
pub enum Verdict {
    Accepted,
    Declined,
    /// With the reason.
    Open(&'static str),
}

const DISMISSED: Verdict = Verdict::Open("the user has not decided");

/// Puts questions to stateless clients, which bring the answer back with the same call.
pub struct Seal(RequestStateCodec);

impl Seal {
    /// The key never leaves the process. A request that outlives it waits for the command line.
    pub fn new() -> Self {
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the system has a source of randomness");
        Self(RequestStateCodec::new_unchecked(key))
    }

    pub fn ask(
        &self,
        call: &CallToolRequestParams,
        id: &str,
        question: ElicitRequest,
    ) -> InputRequiredResult {
        let call = identity(call);
        let options = SealOptions::new().associated_data(call.as_bytes()).ttl(PATIENCE);
        let requests = [(APPROVAL.to_owned(), InputRequest::Elicitation(question))];
        let state = self.0.seal_with(id.as_bytes(), &options);
        InputRequiredResult::new(Some(requests.into()), Some(state))
    }

    /// The proposal's id and the verdict, if this call answers a question.
    pub fn answer(&self, call: &CallToolRequestParams) -> Result<Option<(String, Verdict)>> {
        let Some(state) = &call.request_state else { return Ok(None) };
        let id = self.0.open_with(state, identity(call).as_bytes()).map_err(|_| {
            Error::invalid("the requestState has expired, or was not given for this call")
                .hint("nothing was changed; call again without it")
        })?;
        let answer = call.input_responses.as_ref().and_then(|all| all.get(APPROVAL).cloned());
        let answer = answer.and_then(|it| serde_json::from_value(it).ok());
        Ok(Some((String::from_utf8_lossy_owned(id), answer.map_or(DISMISSED, verdict))))
    }
}

/// The same whatever order the client sends the parameters in.
fn identity(call: &CallToolRequestParams) -> String {
    let mut identity = json!([call.name, call.arguments]);
    identity.sort_all_objects();
    identity.to_string()
}

pub fn is_stateless(request: &Request) -> bool {
    let first = ProtocolVersion::V_2026_07_28;
    request.protocol_version().is_some_and(|version| version.as_str() >= first.as_str())
}

/// The whole proposal as a form without fields, or why this client cannot be asked.
pub fn question(proposal: &Proposal, request: &Request) -> Result<ElicitRequest, Verdict> {
    let elicitation = request.client_capabilities().and_then(|it| it.elicitation);
    if !elicitation.is_some_and(|it| it.supports_form()) {
        return Err(Verdict::Open("this client cannot ask for it"));
    }
    let shown = kbdb::reveal(proposal.to_string());
    if shown.len() > QUESTION_BYTES {
        return Err(Verdict::Open("it is too long to show here"));
    }
    Ok(ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("An agent asks kbdb to do this. Accept to approve it.\n\n{shown}"),
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    }))
}

/// Asks a client that began with `initialize`. The question is withdrawn when its call is cancelled,
/// so that a late answer changes nothing.
pub async fn elicit(question: ElicitRequest, request: &Request, end: impl Future) -> Verdict {
    const FAILED: Verdict = Verdict::Open("this client failed to ask for it");
    let (question, options) =
        (ServerRequest::ElicitRequest(question), PeerRequestOptions::default());
    let Ok(mut asked) = request.peer.send_cancellable_request(question, options).await else {
        return FAILED;
    };
    tokio::select! {
        biased;
        () = request.ct.cancelled() => {
            // It fails only if the client has gone.
            let _ = asked.cancel(None).await;
            DISMISSED
        }
        answer = &mut asked.rx => match answer {
            Ok(Ok(ClientResult::ElicitResult(answer))) => verdict(answer),
            _ => FAILED,
        },
        _ = end => DISMISSED,
    }
}

fn verdict(answer: ElicitResult) -> Verdict {
    match answer.action {
        ElicitationAction::Accept => Verdict::Accepted,
        ElicitationAction::Decline => Verdict::Declined,
        _ => DISMISSED,
    }
}

/// Carries a proposal out, drops it, or leaves it waiting. Only the first is a success.
pub fn settle(database: &Database, id: &str, verdict: Verdict) -> Result<Approved> {
    let (message, hint) = match verdict {
        Verdict::Accepted => return sharing::approve(database, id),
        Verdict::Declined => {
            database.run(&Reject { id: id.to_owned() })?;
            let hint = "go on without it, and do not ask again unless the user says so";
            ("the user declined, so nothing was changed".to_owned(), hint.to_owned())
        }
        Verdict::Open(why) => (
            format!("nothing has changed yet: request {id} waits for a person's approval ({why})"),
            match database.role() {
                Role::Owner => {
                    format!("ask the user to run `kbdb skill approve {id}`; never run it yourself")
                }
                _ => {
                    "ask the user to approve it on the server's pages; never do so yourself".into()
                }
            },
        ),
    };
    Err(Error::new(Code::ApprovalRequired, message).hint(hint))
}
