//! The pages, as a browser without script gets them.

mod hostile;
mod library;
mod roles;
mod skills;

use std::collections::BTreeMap;
use std::fs;

use super::served::{Response, Served};
use crate::support::Sandbox;

const VAULT: &str = "/vaults/project";

/// Somebody who is signed in.
struct Person<'a> {
    served: &'a Served<'a>,
    token: String,
}

impl<'a> Person<'a> {
    fn new(served: &'a Served<'a>, role: &str) -> Self {
        let token = if role == "owner" { super::served::OWNER.into() } else { served.token(role) };
        Self { served, token }
    }

    /// A path without a leading slash lies in the vault.
    fn get(&self, path: &str) -> Response {
        self.served.get(&self.token, &absolute(path))
    }

    #[track_caller]
    fn page(&self, path: &str) -> String {
        with_status(self.get(path), 200)
    }

    /// Sends line ends as a browser does.
    fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        let encode = |text: &str| {
            String::from_iter(text.replace('\n', "\r\n").bytes().map(|it| format!("%{it:02X}")))
        };
        let pairs = fields.iter().map(|(key, value)| format!("{key}={}", encode(value)));
        self.send(path, "application/x-www-form-urlencoded", Vec::from_iter(pairs).join("&"))
    }

    fn upload(&self, path: &str, (name, text): (&str, &str), fields: &[(&str, &str)]) -> Response {
        let part = |label: &str, value: &str| {
            format!("--cut\r\nContent-Disposition: form-data; {label}\r\n\r\n{value}\r\n")
        };
        let mut body = part(&format!("name=\"file\"; filename=\"{name}\""), text);
        body.extend(fields.iter().map(|(key, value)| part(&format!("name=\"{key}\""), value)));
        self.send(path, "multipart/form-data; boundary=cut", body + "--cut--\r\n")
    }

    fn send(&self, path: &str, media_type: &str, body: String) -> Response {
        let request = self.served.request("POST", &absolute(path)).bearer(&self.token);
        request.header("content-type", media_type).body(body).send()
    }

    /// Sends a form that must succeed, and answers with the path that it leads to.
    #[track_caller]
    fn submit(&self, path: &str, fields: &[(&str, &str)]) -> String {
        location(self.post(path, fields))
    }

    /// What each address answers that links lead to. Of a list it takes the plain view only.
    fn crawl(&self) -> BTreeMap<String, Response> {
        let (mut seen, mut waiting) = (BTreeMap::new(), vec![absolute("library")]);
        while let Some(path) = waiting.pop() {
            if seen.contains_key(&path) {
                continue;
            }
            let response = self.get(&path);
            if response.header("content-type").starts_with("text/html") {
                let mut links = between(&response.text(), " href=\"", "\"");
                links.retain(|it| it.starts_with(VAULT) && !it.contains("/library?"));
                links.retain(|it| !it.contains("/skills?"));
                waiting.extend(links.iter().map(|it| it.split('#').next().unwrap().to_owned()));
            }
            seen.insert(path, response);
        }
        seen
    }
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{VAULT}/{path}") }
}

#[track_caller]
fn with_status(response: Response, status: u16) -> String {
    assert_eq!(response.status, status, "{}", response.text());
    response.text()
}

/// Where a redirect leads, without its query.
#[track_caller]
fn location(response: Response) -> String {
    let location = response.header("location").split('?').next().unwrap().to_owned();
    with_status(response, 303);
    location
}

/// Each text that stands between two others, with its character references resolved.
fn between(html: &str, start: &str, end: &str) -> Vec<String> {
    let references =
        [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    let resolve =
        |text: &str| references.iter().fold(text.to_owned(), |it, (a, b)| it.replace(a, b));
    html.split(start).skip(1).filter_map(|rest| Some(resolve(rest.split_once(end)?.0))).collect()
}

/// What an input or a text area holds.
#[track_caller]
fn field(html: &str, name: &str) -> String {
    let input = between(html, &format!("name=\"{name}\" value=\""), "\"").into_iter().next();
    input.unwrap_or_else(|| {
        let area = between(html, &format!("name=\"{name}\""), "</textarea>").remove(0);
        area.split_once(">\n").unwrap().1.replace("\r\n", "\n")
    })
}

/// The titles of a list's cards.
fn cards(html: &str) -> Vec<String> {
    let links = between(html, "class=\"cover\"", "</a>");
    links.iter().map(|link| link.split_once('>').unwrap().1.to_owned()).collect()
}

/// Makes an empty Commons, and answers with its path.
fn commons_of(sandbox: &Sandbox) -> String {
    fs::create_dir(sandbox.outside("commons")).unwrap();
    sandbox.outside("commons").display().to_string()
}

fn register(sandbox: &Sandbox, name: &str, body: &str) {
    let text = format!("---\nname: {name}\ndescription: About {name}\n---\n{body}");
    sandbox.write(format!("skills/{name}/SKILL.md"), text);
    sandbox.json(&["skill", "register", &format!("skills/{name}"), "--yes"]);
}
