//! Tokens, sessions, and requests from other sites.

use serde_json::json;

use super::served::{OWNER, Response, Served};
use crate::support::{Outcome, Sandbox, column, files_holding, string};

const VAULTS: &str = "/api/v1/vaults";
const NOTE: &str = "/api/v1/vaults/default/operations/learn.note";

fn sign_in(served: &Served, form: &str) -> Response {
    let request = served.request("POST", "/session").body(form);
    request.header("content-type", "application/x-www-form-urlencoded").send()
}

fn cookie(response: &Response) -> String {
    response.header("set-cookie").split(';').next().unwrap().to_owned()
}

#[test]
fn it_listens_on_loopback_with_a_token_that_it_makes() {
    let sandbox = Sandbox::new();
    let served = Served::with(&sandbox, &[], "");
    assert!(served.host.starts_with("127.0.0.1:"));
    assert_eq!(served.get(&string(&served.opening["token"]), VAULTS).json()["role"], "owner");
    served.get("", VAULTS).failure(401);
    let refusal = served.request("POST", "/mcp").send();
    assert_eq!(
        (refusal.status, refusal.header("www-authenticate")),
        (401, "Bearer realm=\"kbdb\"")
    );
    let page = served.request("GET", "/some/page?a=b").send();
    assert_eq!(page.header("location"), "/sign-in?next=%2Fsome%2Fpage%3Fa%3Db");
    assert_eq!(Served::start(&sandbox).opening.get("token"), None);
}

#[test]
fn a_token_is_stored_hashed_and_ends_at_once_with_its_sessions() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let token = served.token("member");
    assert_eq!(files_holding(&sandbox.outside(""), &token), [""; 0]);
    assert_eq!(column(&sandbox.json(&["token", "list"]), "role"), ["member"]);
    sandbox.run(&["token", "create", "member"]).failure("CONFLICT");
    sandbox.run(&["token", "create", "../up"]).failure("INVALID_PARAMS");
    let cookie = cookie(&sign_in(&served, &format!("token={token}")));
    let by_cookie = || served.request("GET", VAULTS).header("cookie", &cookie).send();
    assert_eq!(by_cookie().json(), served.get(&token, VAULTS).json());

    sandbox.json(&["token", "revoke", "member"]);
    served.get(&token, VAULTS).failure(401);
    served.token("member");
    by_cookie().failure(401);
    sandbox.run(&["token", "revoke", "nobody"]).failure("NOT_FOUND");
}

#[test]
fn a_token_opens_only_its_own_projects_server() {
    let sandbox = Sandbox::new();
    sandbox.json(&["db", "init", "--db", "../other"]);
    let token = sandbox.json(&["token", "create", "ci", "--db", "../other"])["token"].take();
    Served::start(&sandbox).get(&string(&token), VAULTS).failure(401);
}

#[test]
fn the_link_signs_one_browser_in_until_it_signs_out() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let link = string(&served.opening["link"]).replace(&string(&served.opening["url"]), "");
    assert_eq!(served.request("GET", "/enter?code=guess").send().header("set-cookie"), "");
    let welcome = served.request("GET", &link).send();
    assert!(welcome.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax"));
    let again = served.request("GET", &link).send();
    assert_eq!(
        (again.header("location"), again.header("set-cookie")),
        ("/sign-in?failed=true", "")
    );

    let cookies = format!("other=é; {}", cookie(&welcome));
    let with_cookie = |method, path| served.request(method, path).header("cookie", &cookies);
    assert_eq!(with_cookie("GET", VAULTS).send().json()["role"], "owner");
    with_cookie("POST", "/session/end").header("origin", &string(&served.opening["url"])).send();
    with_cookie("GET", VAULTS).send().failure(401);
}

#[test]
fn signing_in_leads_to_no_other_site() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let next = |next: &str| {
        sign_in(&served, &format!("token={OWNER}&next={next}")).header("location").to_owned()
    };
    assert_eq!(next("/a%3Fb=c"), "/a?b=c");
    for foreign in ["//a.example", "/%5Ca.example", "/%09/a.example", "https://a.example", "/%0Aa"]
    {
        assert_eq!(next(foreign), "/", "{foreign}");
    }
    assert_eq!(sign_in(&served, "token=wrong").header("set-cookie"), "");
}

#[test]
fn a_foreign_host_or_origin_is_refused_everywhere_even_with_the_token() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let own = string(&served.opening["url"]);
    let foreign = [
        ("host", "a.example"),
        ("host", "localhost.a.example"),
        ("host", "127.0.0.1.a.example"),
        ("host", "a.example@localhost"),
        ("host", ""),
        ("origin", "http://a.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", &format!("{own}.a.example")),
        ("origin", "null"),
    ];
    for path in [VAULTS, "/mcp", "/a2a", "/agent/skills", "/", "/sign-in", "/enter?code=a"] {
        for (name, value) in foreign {
            let answer = served.request("GET", path).bearer(OWNER).header(name, value).send();
            assert_eq!(answer.status, 403, "{path} with {name}: {value}");
        }
    }
    for host in [&*served.host, "localhost:8000", "[::1]:8000"] {
        let request = served.request("GET", VAULTS).bearer(OWNER).header("host", host);
        request.header("origin", &format!("http://{host}")).send().json();
    }
}

#[test]
fn a_cookie_changes_nothing_without_the_servers_own_origin() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let cookie = cookie(&sign_in(&served, &format!("token={OWNER}")));
    let learn =
        || served.request("POST", NOTE).header("cookie", &cookie).json(json!({ "text": "Okapi" }));
    learn().send().failure(403);
    learn().header("origin", "http://127.0.0.1:1").send().failure(403);
    assert_eq!(sandbox.found("title", "okapi"), [""; 0]);
    learn().header("origin", &string(&served.opening["url"])).send().json();
}

#[test]
fn behind_a_proxy_it_answers_to_its_public_url() {
    let sandbox = Sandbox::new();
    let served = Served::with(&sandbox, &["--url", "https://KB.example:443/"], OWNER);
    assert!(string(&served.opening["link"]).starts_with("https://kb.example/enter?"));
    // A proxy may pass the Host on, or not.
    for host in ["kb.example", &served.host] {
        let card = || {
            served.request("GET", "/.well-known/agent-card.json").bearer(OWNER).header("host", host)
        };
        let answer = card().header("origin", "https://kb.example").send().json();
        assert_eq!(answer["supportedInterfaces"][0]["url"], "https://kb.example/a2a");
        card().header("origin", "http://kb.example").send().failure(403);
    }
    assert!(sign_in(&served, &format!("token={OWNER}")).header("set-cookie").ends_with("; Secure"));
}

#[test]
fn every_answer_forbids_script_of_its_own_and_framing() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    for (token, path) in [(OWNER, VAULTS), ("", VAULTS), (OWNER, "/missing"), ("", "/")] {
        let answer = served.get(token, path);
        let policy = answer.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{path}");
        assert!(policy.contains("frame-ancestors 'none'"));
        assert_eq!(answer.header("x-content-type-options"), "nosniff");
    }
}

#[test]
fn it_serves_several_databases_as_vaults() {
    let sandbox = Sandbox::new();
    for folder in ["../Our notes", "../second"] {
        sandbox.json(&["db", "init", "--db", folder]);
    }
    let served =
        Served::with(&sandbox, &["--vault", "../Our notes", "--vault", "ops=../second"], OWNER);
    let member = served.token("member");
    assert_eq!(
        served.get(&member, VAULTS).json()["vaults"],
        json!(["project", "Our-notes", "ops"])
    );
    for vault in ["default", "ops"] {
        let learn = served.request("POST", &NOTE.replace("default", vault)).bearer(&member);
        learn.json(json!({ "title": vault, "text": "An okapi." })).send().json();
    }
    let search = |vault| served.get(&member, &format!("{VAULTS}/{vault}/search?q=okapi"));
    let found =
        ["project", "Our-notes", "ops"].map(|it| column(&search(it).json()["results"], "title"));
    assert_eq!(found, [&["default"][..], &[], &["ops"]]);
    search("second").failure(404);
}

#[test]
fn settings_that_cannot_work_are_refused_at_the_start() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let taken = served.host.rsplit(':').next().unwrap();
    for (token, options, code) in [
        (OWNER, ["--vault", "."], "CONFLICT"),
        (OWNER, ["--vault", "default=."], "CONFLICT"),
        (OWNER, ["--vault", "a/b=."], "INVALID_PARAMS"),
        (OWNER, ["--vault", "../missing"], "NOT_FOUND"),
        (OWNER, ["--url", "https://kb.example/below"], "INVALID_PARAMS"),
        (OWNER, ["--port", taken], "IO"),
        ("short", ["--url", "https://kb.example"], "INVALID_PARAMS"),
    ] {
        let mut serve = sandbox.command(&["serve"]);
        serve.args(options).env("KBDB_TOKEN", token);
        if options[0] != "--port" {
            serve.args(["--port", "0"]);
        }
        Outcome::of(&mut serve, b"").failure(code);
    }
}
