//! `component check` passes the components that keep their contract, and names what others break.

use std::fs;

use kbdb::components::Role;
use serde_json::Value;

use super::server::Server;
use super::{patched, places_of, plugin, save};
use crate::support::{Outcome, Sandbox, files_below, string};

/// The rules that a component broke, each with what it did.
#[track_caller]
fn broken(outcome: Outcome) -> Vec<String> {
    let report: Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:#?}"));
    let rules = report["rules"].as_array().unwrap();
    let failed = rules.iter().filter(|it| !it["failure"].is_null());
    let failed =
        Vec::from_iter(failed.map(|it| format!("{}: {}", string(&it["rule"]), it["failure"])));
    assert!(rules.len() >= 3 && report["ok"] == failed.is_empty(), "{report}");
    assert_eq!(outcome.code, Some(i32::from(!failed.is_empty())), "{outcome:#?}");
    failed
}

#[track_caller]
fn assert_breaks(outcome: Outcome, rule: &str) {
    let broken = broken(outcome);
    assert!(broken.iter().any(|it| it.starts_with(rule)), "not {rule}, but {broken:#?}");
}

fn bundled(name: &str) -> String {
    format!("{}/../../components/bundle/{name}.wasm", env!("CARGO_MANIFEST_DIR"))
}

fn check(kb: &Sandbox, file: &str) -> Outcome {
    kb.run(&["component", "check", file])
}

/// A built-in component in which two functions of the same signature have changed places.
fn crossed(kb: &Sandbox, role: Role, functions: [&str; 2]) -> String {
    let mut wasm = role.built_in().to_vec();
    // An export of the core module is the length of its name, the name, 0, and the function's index.
    let [one, other] = functions.map(|function| {
        let name = format!("kbdb:engine/{function}");
        let export = format!("{}{name}\0", char::from(name.len() as u8));
        let start = places_of(&wasm, &export)[0] + export.len();
        start..=start + wasm[start..].iter().position(|byte| *byte < 0x80).unwrap()
    });
    assert_eq!(one.clone().count(), other.clone().count());
    one.zip(other).for_each(|(a, b)| wasm.swap(a, b));
    save(kb, &wasm)
}

#[test]
fn the_built_in_components_pass_without_a_database() {
    let kb = Sandbox::empty();
    for (role, world) in Role::ALL.into_iter().zip(["storage", "analyser", "worker"]) {
        let outcome = check(&kb, &save(&kb, role.built_in()));
        assert!(outcome.stdout.contains(&format!("\"world\":\"{world}\"")), "{outcome:#?}");
        assert_eq!(broken(outcome), [""; 0]);
    }
    assert_eq!(fs::read_dir(kb.root()).unwrap().count(), 0);
    assert!(!kb.outside("home").exists() || files_below(&kb.outside("home")).is_empty());
}

#[test]
fn the_built_in_extractors_pass() {
    let kb = Sandbox::empty();
    kb.write("page.html", "<h1>Tides</h1><p>The moon");
    for (name, samples) in [("html", &["--sample", "page.html"][..]), ("docx", &[]), ("pdf", &[])] {
        let file = bundled(&format!("{name}-extractor"));
        let outcome = kb.run(&[&["component", "check", &file], samples].concat());
        assert_eq!(broken(outcome), [""; 0], "{name}");
    }
}

#[test]
fn an_extractor_fails_on_a_sample_that_it_cannot_read() {
    let kb = Sandbox::empty();
    kb.write("letter.docx", "no archive");
    let outcome =
        kb.run(&["component", "check", &bundled("docx-extractor"), "--sample", "letter.docx"]);
    assert_breaks(outcome, "`extract` reads each sample");
}

#[test]
fn a_storage_that_breaks_one_rule_fails_that_one() {
    let kb = Sandbox::empty();
    let broken = broken(check(&kb, &patched(&kb, Role::Storage, "fs-database", "FS_DATABASE")));
    assert_eq!(broken, ["`format` gives a valid name: \"it gives \\\"FS_DATABASE\\\"\""]);
}

#[test]
fn an_analyser_fails_each_rule_that_it_breaks() {
    let broken = broken(check(&Sandbox::empty(), &bundled("misbehaving")));
    for rule in ["`analyse`", "`parse`", "`locate`"] {
        assert!(broken.iter().any(|it| it.starts_with(rule)), "{broken:#?}");
    }
    assert!(!broken.iter().any(|it| it.starts_with("a query for a text")), "{broken:#?}");
}

#[test]
fn what_is_no_component_is_refused() {
    let kb = Sandbox::empty();
    assert!(
        check(&kb, &save(&kb, b"text")).failure("INVALID_PARAMS").contains("not a WebAssembly")
    );
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_worker_that_deletes_the_wrong_kind_fails() {
    let kb = Sandbox::empty();
    let file = crossed(&kb, Role::Worker, ["skills@0.1.0#delete", "agents@0.1.0#delete"]);
    let broken = broken(check(&kb, &file));
    assert!(broken[0].starts_with("`skills`") && broken[1].starts_with("`agents`"), "{broken:#?}");
    assert_eq!(broken.len(), 2);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn the_one_file_storage_passes() {
    let file = format!("{}/one-file.wasm", plugin("one-file"));
    assert_eq!(broken(check(&Sandbox::empty(), &file)), [""; 0]);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn postgres_passes_and_fails_with_each_fault_in_its_schema() {
    let (server, kb) = (Server::start(), Sandbox::bare());
    let file = format!("{}/postgres.wasm", plugin("postgres"));
    let check =
        |schema: &str| server.with_settings(&kb, &["check", &file], &[&format!("schema={schema}")]);
    kb.note("Tides", "the moon");
    server.join(&kb, &[]).json();
    let records = || server.sql("SELECT * FROM kbdb_records ORDER BY layer, name");
    let before = records();
    assert_eq!(broken(check("team")), [""; 0]);
    assert_eq!(records(), before);

    let schema = fs::read_to_string(format!("{}/src/schema.sql", plugin("postgres"))).unwrap();
    let lock = "LOCK TABLE kbdb_commits IN SHARE ROW EXCLUSIVE MODE;";
    let late_lock = schema.replace(lock, "").replacen(
        "WITH changed",
        &format!("PERFORM pg_sleep(0.02); {lock} WITH changed"),
        1,
    );
    let faults = [
        (schema.replace("ORDER BY name", "ORDER BY name DESC"), "`scan`"),
        (schema.replace("RETURN false", "NULL"), "`commit` stores nothing unless"),
        (schema.replace("present.bytes <> excluded.bytes", "false"), "`commit` replaces"),
        (schema.replace("written || removed", "written"), "`changes-since`"),
        (late_lock, "of commits that expect the same listing"),
    ];
    for (number, (faulty, rule)) in faults.into_iter().enumerate() {
        server.sql(&format!("CREATE SCHEMA s{number}; SET search_path = s{number}; {faulty}"));
        assert_breaks(check(&format!("s{number}")), rule);
    }
}
