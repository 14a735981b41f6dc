//! Each role on each route. The routes come from the OpenAPI document, which is made from the same
//! table as the router.

use std::collections::BTreeMap;

use kbdb::Code;
use kbdb::access::Role;
use kbdb::operations::{Follow, LearnFiles, LearnSkill, ProposeSkills, Search, ValidateSkills};
use serde_json::json;

use super::served::{OWNER, Served};
use crate::support::{Sandbox, files_below, string};

/// Each role with the routes that it adds. A new route fails the test until it stands here.
const ROUTES: [(&str, &str); 4] = [
    (
        "reader",
        "openapi vaults.list vaults.search search rank analyze recall index uses history \
         follow.list db.status skill.route skill.list skill.survey skill.advertise skill.get \
         skill.read skill.render agent.list agent.get prompt.list prompt.render a2a.card \
         a2a.card.old a2a.call agent.skills agent.skill agent.documentation agent.file \
         agent.negotiation knowledge.index knowledge.get knowledge.file document.read \
         document.file skill.outline skill.require.enabled skill.require.offered db.refresh \
         browse document.inspect recall.preview skill.browse skill.inspect skill.sketch \
         skill.mentions",
    ),
    (
        "member",
        "learn.note learn.rows revise unlearn upload.preview learn.upload knowledge.add \
         knowledge.change knowledge.delete",
    ),
    (
        "admin",
        "skill.learn skill.delete skill.propose.deletion skill.pending skill.approve skill.reject \
         agent.learn agent.delete gc skill.propose.text skill.pending.browse",
    ),
    (
        "owner",
        "promote skill.index skill.enable skill.propose.promotion skill.approve.versions \
         skill.trust db.seed db.check db.rebuild db.compact db.embed db.migrate",
    ),
];

#[test]
fn each_route_takes_its_role_and_those_above_it_and_no_other() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let tokens =
        [served.token("reader"), served.token("member"), served.token("admin"), OWNER.into()];
    let named = ROUTES.iter().enumerate();
    let named = named.flat_map(|(rank, (_, names))| names.split(' ').map(move |it| (it, rank)));
    let mut ranks = BTreeMap::from_iter(named);
    let document = served.get(OWNER, "/api/v1/openapi.json").json();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let path = path.replace("{vault}", "default").replace(['{', '}'], "");
        for (method, operation) in methods.as_object().unwrap() {
            let name = string(&operation["operationId"]);
            let needed = ranks.remove(&*name).unwrap_or_else(|| panic!("{name} has no role here"));
            assert_eq!(operation["x-role"], ROUTES[needed].0, "{name}");
            let request = || served.request(&method.to_uppercase(), &path).json(json!({}));
            request().send().failure(401);
            request().bearer("kbdb_wrong").send().failure(401);
            for (rank, token) in tokens.iter().enumerate() {
                let answer = request().bearer(token).send();
                let (status, text) = (answer.status, answer.text());
                let fits = if rank < needed { &[403][..] } else { &[200, 400, 404, 428] };
                assert!(fits.contains(&status), "{} on {name}: {status} {text}", ROUTES[rank].0);
                assert!(!text.contains("nothing at this address"), "{name} is not routed");
            }
        }
    }
    assert_eq!(ranks, BTreeMap::new(), "these are not in the document");
}

#[test]
fn not_even_the_owners_token_can_name_a_local_path() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let paths = json!({ "paths": [sandbox.write("a.md", "Text.")] });
    for operation in ["learn.files", "follow", "skill.propose", "skill.validate", "db.export"] {
        served.run(OWNER, operation, paths.clone()).failure(404);
    }
}

#[test]
fn the_engine_refuses_what_a_role_lacks_whatever_the_front() {
    let sandbox = Sandbox::new();
    let paths = vec![sandbox.write("a.md", "Text.")];
    let check = |database: kbdb::Database| {
        let admin = database.acting_as(Role::Admin).acting_as(Role::Owner);
        let refusals = [
            admin.run(&LearnFiles { paths: paths.clone(), ..Default::default() }).err(),
            admin.run(&Follow { paths: paths.clone(), ..Default::default() }).err(),
            admin.run(&ProposeSkills { paths: paths.clone(), ..Default::default() }).err(),
            admin.run(&ValidateSkills { paths: paths.clone() }).err(),
        ];
        assert_eq!(refusals.map(|it| it.map(|error| error.code)), [Some(Code::Forbidden); 4]);
        let member = admin.acting_as(Role::Member);
        let skill = LearnSkill { name: "a".into(), body: "Go.".into(), ..Default::default() };
        assert_eq!(member.run(&skill).unwrap_err().code, Code::Forbidden);
        member.run(&Search::new("text")).unwrap();
    };
    // Through the daemon's socket, and then in this process.
    check(sandbox.database());
    sandbox.json(&["worker", "stop"]);
    check(sandbox.database());
}

#[test]
fn only_an_admin_erases_history() {
    let sandbox = Sandbox::new();
    let id = sandbox.note("Plan", "Ship it.");
    let served = Served::start(&sandbox);
    let before = files_below(&sandbox.root());
    let purge = json!({ "id": id, "purge": true });
    served.run(&served.token("member"), "unlearn", purge.clone()).failure(403);
    assert_eq!(files_below(&sandbox.root()), before);
    assert_eq!(served.run(&served.token("admin"), "unlearn", purge).json()["purged"], true);
}

#[test]
fn an_admins_skill_is_shared_but_enters_no_client_of_the_owners_unseen() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let skill = json!({ "name": "triage", "description": "Sorts bugs", "body": "Sort them." });
    served.run(&served.token("admin"), "skill.learn", skill).json();
    assert_eq!(sandbox.json(&["skill", "get", "triage"])["body"], "Sort them.");
    let waiting = served.run(OWNER, "skill.pending", json!({})).json();
    assert_eq!(waiting["unapproved"][0]["name"], "triage");
}

#[test]
fn an_admin_deletes_a_folder_skill_in_two_steps() {
    let sandbox = Sandbox::new();
    sandbox.write("tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nGo.\n");
    let kbid = sandbox.json(&["skill", "register", "tidy", "--yes"])["skills"][0]["kbid"].take();
    let served = Served::start(&sandbox);
    let admin = served.token("admin");
    served.run(&admin, "skill.delete", json!({ "kbid": kbid })).failure(409);
    let id =
        served.run(&admin, "skill.propose.deletion", json!({ "skill": kbid })).json()["id"].take();
    sandbox.json(&["skill", "get", "tidy"]);
    served.run(&admin, "skill.approve", json!({ "id": id })).json();
    sandbox.run(&["skill", "get", "tidy"]).failure("NOT_FOUND");
}
