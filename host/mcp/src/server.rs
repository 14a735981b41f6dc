//! Answers the requests of both eras of the protocol.

use std::pin::pin;
use std::sync::Arc;

use kbdb::access::Role;
use kbdb::{Cancellation, Code, Database};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ErrorCode, GetPromptRequestParams, GetPromptResponse,
    GetSkillRequestParams, GetSkillResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
    ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::changes::{Changes, Lists};
use crate::consent::{self, Seal};
use crate::errors::if_found;
use crate::paging::{Page, page, refuse_cursor};
use crate::tools::{self, Reply, Tools};
use crate::{Finder, errors, prompts, resources, skills};

const HOW_TO_READ: &str = "kbdb is this project's memory: its documents, notes and skills. \
    Before you start a task or answer a question about the project, `search` it with a few telling \
    words. Results are snippets, so `recall` what you rely on. `skill-route` finds the \
    skill for a task, and `skill-get` reads it.";
const HOW_TO_WRITE: &str = "When you have decided or found out something that the next agent would \
    need, `learn` it as a short note with its reason. If a note on the subject exists, `revise` it \
    instead. Notes go into git, so never store a secret.";
const NO_DATABASE: &str = "ask the user whether to run `kbdb db init` and `kbdb follow FOLDER` in \
    the project's top folder; this server needs no restart afterwards";

type Answer<T> = Result<T, ErrorData>;
type Request = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;

/// What a server lets its clients do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    ReadWrite,
    /// What a role allows, for a client on another machine. No tool takes a path.
    Remote(Role),
}

/// A handler for any transport of the SDK. Its clones share one watch on the database, and the key
/// of their request states.
#[derive(Clone)]
pub struct Server {
    find: Finder,
    access: Access,
    tools: Arc<Tools>,
    lists: Arc<Lists>,
    seal: Arc<Seal>,
    is_ending: watch::Sender<bool>,
}

impl Server {
    /// `find` is asked for each request. While it fails with [`Code::NotFound`], lists are empty
    /// and tools say how to make a database.
    pub fn new(
        find: impl Fn() -> kbdb::Result<Arc<Database>> + Send + Sync + 'static,
        access: Access,
    ) -> Self {
        let find: Finder = Arc::new(move || {
            find().map_err(|it| if it.code == Code::NotFound { it.hint(NO_DATABASE) } else { it })
        });
        let (tools, lists) = (Arc::new(Tools::new(access)), Arc::new(Lists::new(find.clone())));
        let seal = Arc::new(Seal::new());
        Self { find, access, tools, lists, seal, is_ending: watch::Sender::default() }
    }

    /// Gives each `subscriptions/listen` request its final answer, and stops waiting for people.
    pub fn end_subscriptions(&self) {
        self.is_ending.send_replace(true);
    }

    async fn end(&self) {
        // This server holds the sender.
        let _ = self.is_ending.subscribe().wait_for(|is_ending| *is_ending).await;
    }

    /// Runs work that blocks, as all work with the database does.
    async fn block<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Answer<T> {
        let server = self.clone();
        let outcome = spawn_blocking(move || work(&server)).await;
        outcome.map_err(|bug| ErrorData::internal_error(bug.to_string(), None))
    }

    /// The same, with a finder whose databases stop working once the client cancels the request.
    async fn block_until_cancelled<T: Send + 'static>(
        &self,
        request: &Request,
        work: impl FnOnce(&Finder) -> T + Send + 'static,
    ) -> Answer<T> {
        let (cancellation, find) = (Cancellation::default(), self.find.clone());
        let shared = cancellation.clone();
        let find: Finder = Arc::new(move || Ok(Arc::new(find()?.cancelled_by(&shared))));
        let mut working = pin!(self.block(move |_| work(&find)));
        tokio::select! {
            outcome = &mut working => return outcome,
            () = request.ct.cancelled() => cancellation.cancel(),
        }
        working.await
    }

    /// As [`Self::block`], for work whose failure is an error of the protocol.
    async fn work<T: Send + 'static>(
        &self,
        missing: ErrorCode,
        work: impl FnOnce(&Self) -> kbdb::Result<T> + Send + 'static,
    ) -> Answer<T> {
        self.block(work).await?.map_err(|error| errors::protocol(error, missing))
    }

    fn changes(&self) -> Changes {
        let (changes, lists) = (self.lists.subscribe(), self.lists.clone());
        spawn_blocking(move || lists.watch());
        changes
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills();
        let instructions = match self.access {
            Access::ReadOnly | Access::Remote(Role::Reader) => HOW_TO_READ.to_owned(),
            Access::ReadWrite | Access::Remote(_) => format!("{HOW_TO_READ} {HOW_TO_WRITE}"),
        };
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("kbdb", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(&self, paging: Paging, _: Request) -> Answer<ListToolsResult> {
        refuse_cursor(paging)?;
        Ok(ListToolsResult::with_all_items(self.tools.list()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Request,
    ) -> Answer<CallToolResponse> {
        let tool = self.tools.get(&call.name);
        let tool = tool.map_err(|it| errors::protocol(it, ErrorCode::INVALID_PARAMS))?.clone();
        if tool.writes() {
            self.block(|server| server.lists.before_write()).await?;
        }
        let finished = |outcome| Ok(self.tools.result(outcome).into());
        let (id, verdict) = match self.seal.answer(&call) {
            Err(error) => return finished(Err(error)),
            Ok(Some(answered)) => answered,
            Ok(None) => {
                let arguments = call.arguments.clone().unwrap_or_default();
                let run = move |find: &Finder| tool.call(arguments, find);
                let proposal = match self.block_until_cancelled(&request, run).await? {
                    Err(error) => return finished(Err(error)),
                    Ok(Reply::Json(json)) => return finished(Ok(json)),
                    Ok(Reply::Proposal(proposal)) => proposal,
                };
                let verdict = match consent::question(&proposal, &request) {
                    Err(unasked) => unasked,
                    Ok(question) if consent::is_stateless(&request) => {
                        return Ok(self.seal.ask(&call, &proposal.id, question).into());
                    }
                    Ok(question) => consent::elicit(question, &request, self.end()).await,
                };
                (proposal.id, verdict)
            }
        };
        let settle = move |it: &Self| consent::settle(&*(it.find)()?, &id, verdict);
        finished(self.block(settle).await?.map(tools::report))
    }

    async fn list_skills(&self, paging: Paging, _: Request) -> Answer<ListSkillsResult> {
        let which = Page::of(&paging);
        let names =
            self.work(ErrorCode::INTERNAL_ERROR, move |it| it.lists.skill_names(which)).await?;
        let (names, next_cursor) = page(names, String::as_str, paging)?;
        let entries = move |it: &Self| {
            if_found((it.find)())?.map_or(Ok(Vec::new()), |it| skills::entries(&it, names))
        };
        let skills = self.work(ErrorCode::INTERNAL_ERROR, entries).await?;
        Ok(ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(skills) })
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Request,
    ) -> Answer<GetSkillResult> {
        let get = move |it: &Self| skills::get(&*(it.find)()?, &request.uri);
        self.work(ErrorCode::INVALID_PARAMS, get).await.map(GetSkillResult::new)
    }

    async fn list_prompts(&self, paging: Paging, _: Request) -> Answer<ListPromptsResult> {
        let which = Page::of(&paging);
        let all = self.work(ErrorCode::INTERNAL_ERROR, move |it| it.lists.prompts(which)).await?;
        let (prompts, next_cursor) = page(all, |prompt| &prompt.name, paging)?;
        Ok(ListPromptsResult { next_cursor, ..ListPromptsResult::with_all_items(prompts) })
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Request,
    ) -> Answer<GetPromptResponse> {
        let get = move |it: &Self| Ok(prompts::get(&*(it.find)()?, request)?.into());
        self.work(ErrorCode::INVALID_PARAMS, get).await
    }

    async fn list_resources(&self, paging: Paging, _: Request) -> Answer<ListResourcesResult> {
        let which = Page::of(&paging);
        let all = self.work(ErrorCode::INTERNAL_ERROR, move |it| it.lists.resources(which)).await?;
        let (resources, next_cursor) = page(all, |resource| &resource.uri, paging)?;
        Ok(ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(resources) })
    }

    async fn list_resource_templates(
        &self,
        paging: Paging,
        _: Request,
    ) -> Answer<ListResourceTemplatesResult> {
        refuse_cursor(paging)?;
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Request,
    ) -> Answer<ReadResourceResponse> {
        let uri = request.uri.clone();
        let read = move |it: &Self| Ok(resources::read(&*(it.find)()?, &request.uri)?.into());
        self.work(ErrorCode::RESOURCE_NOT_FOUND, read).await.map_err(|mut error| {
            error.data.get_or_insert_default()["uri"] = uri.into();
            error
        })
    }

    /// A client that began with `initialize` hears of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (mut changes, client) = (self.changes(), context.peer);
        tokio::spawn(async move {
            while let Some(change) = changes.next().await
                && client.send_notification(change).await.is_ok()
            {}
        });
    }

    /// The SDK narrows it to the capabilities.
    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Answer<()> {
        let mut changes = self.changes();
        let forward = async {
            while let Some(change) = changes.next().await {
                // It refuses what this client did not ask for.
                let _ = subscription.sink().send(change).await;
            }
        };
        tokio::select! {
            () = forward => {}
            () = subscription.cancelled() => {}
            () = self.end() => {}
        }
        Ok(())
    }
}
