//! Tells who is asking: by a token, or by the cookie of a session that was opened with one.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use axum::http::{Extensions, HeaderMap, StatusCode, header};
use kbdb::access::{Role, Secret, Tokens};
use kbdb::{Code, Error};
use parking_lot::Mutex;

use crate::{Failure, Result};

pub const SESSION_LIFE: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// One more ends the token's oldest.
const SESSIONS_PER_TOKEN: usize = 32;

#[derive(Clone)]
pub struct Visitor {
    pub name: String,
    pub role: Role,
    /// That of the token.
    pub secret: Secret,
}

pub struct Keys {
    owner: Secret,
    tokens: Tokens,
    /// Browsers send a host's cookies to all its ports, so the name has the port in it.
    pub cookie: String,
    /// Absent once it was used.
    link: Mutex<Option<Secret>>,
    /// By token, newest first.
    sessions: Mutex<HashMap<Secret, VecDeque<Session>>>,
}

struct Session {
    cookie: Secret,
    opened: Instant,
}

impl Visitor {
    pub fn of(request: &Extensions) -> Result<&Self> {
        request.get().ok_or_else(Self::unknown)
    }

    pub fn unknown() -> Failure {
        let error = Error::new(Code::Forbidden, "the token is missing, unknown or revoked")
            .hint("send `Authorization: Bearer TOKEN`; the server's owner makes tokens");
        Failure::new(StatusCode::UNAUTHORIZED, error)
    }
}

impl Keys {
    pub fn new(owner: Secret, tokens: Tokens, port: u16) -> Self {
        let (link, sessions) = Default::default();
        Self { owner, tokens, cookie: format!("kbdb-{port}"), link, sessions }
    }

    /// A cookie counts only where no token is given.
    pub fn visitor(&self, headers: &HeaderMap) -> Option<Visitor> {
        let Some(authorization) = headers.get(header::AUTHORIZATION) else {
            return self.cookies(headers).find_map(|cookie| self.holder(self.token_of(cookie)?));
        };
        let (scheme, token) = authorization.to_str().ok()?.split_once(' ')?;
        self.holder(scheme.eq_ignore_ascii_case("bearer").then(|| Secret::of(token.trim()))?)
    }

    /// It is looked up each time, so that revoking it takes effect at once.
    pub fn holder(&self, secret: Secret) -> Option<Visitor> {
        match secret == self.owner {
            true => Some(Visitor { name: Role::Owner.name().into(), role: Role::Owner, secret }),
            false => {
                self.tokens.find(secret).map(|it| Visitor { name: it.name, role: it.role, secret })
            }
        }
    }

    pub fn one_time_link(&self, url: &str) -> String {
        let code = Secret::new_text();
        *self.link.lock() = Some(Secret::of(&code));
        format!("{url}/enter?code={code}")
    }

    /// The owner, the first time that the link's code is given.
    pub fn redeem(&self, code: &str) -> Option<Visitor> {
        self.link.lock().take_if(|link| *link == Secret::of(code))?;
        self.holder(self.owner)
    }

    /// Answers with the value of its cookie.
    pub fn open_session(&self, visitor: &Visitor) -> String {
        let (cookie, mut sessions) = (Secret::new_text(), self.sessions.lock());
        let sessions = sessions.entry(visitor.secret).or_default();
        sessions.push_front(Session { cookie: Secret::of(&cookie), opened: Instant::now() });
        sessions.truncate(SESSIONS_PER_TOKEN);
        cookie
    }

    pub fn end_session(&self, headers: &HeaderMap) {
        for cookie in self.cookies(headers) {
            self.sessions.lock().values_mut().for_each(|all| all.retain(|it| it.cookie != cookie));
        }
    }

    fn token_of(&self, cookie: Secret) -> Option<Secret> {
        let is_it = |it: &Session| it.cookie == cookie && it.opened.elapsed() < SESSION_LIFE;
        let sessions = self.sessions.lock();
        sessions.iter().find(|(_, all)| all.iter().any(is_it)).map(|(token, _)| *token)
    }

    fn cookies(&self, headers: &HeaderMap) -> impl Iterator<Item = Secret> {
        // Another program on this host may have set a cookie that is not ASCII.
        let lines = headers.get_all(header::COOKIE).into_iter().map(|line| line.as_bytes());
        let pairs = lines.flat_map(|line| line.split(|byte| *byte == b';'));
        let pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
        pairs.filter(|(name, _)| *name == self.cookie).map(|(_, value)| Secret::of(value))
    }
}
