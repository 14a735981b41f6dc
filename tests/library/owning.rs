//! Who owns a database while an application has it open.

use std::{fs, process, thread};

use kbdb::components::{Limits, Part, Role};
use kbdb::operations::{Rebuild, Search};
use kbdb::{Code, Database, Project};

use super::{note, through_daemon, total};
use crate::daemon::{assert_whole, kill, owner, socket, stop};
use crate::support::{KBDB, Outcome, Sandbox};

fn me() -> Option<u64> {
    Some(process::id().into())
}

#[test]
fn an_application_serves_the_cli_until_it_drops_the_database() {
    let kb = Sandbox::empty();
    let database = kb.database();
    database.run(&note("the new moon")).unwrap();
    kb.note("Phases", "a full moon");
    assert_eq!((kb.found("title", "moon").len(), total(&database, "moon")), (2, 2));
    assert_eq!(kb.json(&["worker", "status"])["embedded"], true);
    assert!(kb.run(&["worker", "stop"]).failure("CONFLICT").contains("an application"));
    let mut stranger = kb.command(&["search", "moon"]);
    Outcome::of(stranger.env("KBDB_HOME", "../elsewhere"), b"").failure("CONFLICT");
    assert_eq!(owner(&kb), me());

    drop(database);
    assert_eq!(owner(&kb), None);
    assert_eq!(kb.found("title", "moon").len(), 2);
}

#[test]
fn an_application_uses_a_daemon_and_takes_over_when_that_goes() {
    for end in [stop, |kb: &Sandbox| kill(owner(kb).unwrap())] {
        let kb = Sandbox::new();
        let (daemon, database) = (owner(&kb), kb.database());
        database.run(&note("the new moon")).unwrap();
        assert_eq!(owner(&kb), daemon);
        end(&kb);
        database.run(&note("a full moon")).unwrap();
        assert_eq!((owner(&kb), total(&database, "moon")), (me(), 2));
    }
}

#[test]
fn a_second_handle_takes_over_from_the_first() {
    let kb = Sandbox::empty();
    let (first, second) = (kb.database(), kb.database());
    first.run(&note("the new moon")).unwrap();
    assert_eq!(total(&second, "moon"), 1);
    drop(first);
    assert_eq!((total(&second, "moon"), owner(&kb)), (1, me()));
}

#[test]
fn an_application_whose_socket_was_swept_away_does_not_lock_the_cli_out() {
    let kb = Sandbox::empty();
    let database = kb.database();
    database.run(&note("the new moon")).unwrap();
    fs::remove_file(socket(&kb)).unwrap();
    kb.note("Phases", "a full moon");
    assert_eq!(total(&database, "moon"), 2);
}

#[test]
fn a_handle_outlives_the_replacement_of_its_database() {
    for open in [Sandbox::database, through_daemon] {
        let kb = Sandbox::empty();
        let database = open(&kb);
        let remove = || fs::remove_dir_all(kb.root().join(".kbdb")).unwrap();
        database.run(&note("the new moon")).unwrap();
        remove();
        Project::create(&kb.root(), &kb.environment()).unwrap();
        assert_eq!(total(&database, "moon"), 0);
        remove();
        assert_eq!(database.run(&Search::new("moon")).unwrap_err().code, Code::NotFound);
    }
}

#[test]
fn a_quiet_handle_notices_that_a_folder_above_its_database_was_swapped() {
    for open in [Sandbox::database, through_daemon] {
        let kb = Sandbox::empty();
        let database = open(&kb);
        database.run(&note("the new moon")).unwrap();
        assert_eq!([total(&database, "moon"), total(&database, "moon")], [1, 1]);
        fs::rename(kb.root(), kb.outside("moved")).unwrap();
        Project::create(&kb.root(), &kb.environment()).unwrap();
        assert_eq!(total(&database, "moon"), 0);
    }
}

#[test]
fn each_thread_finds_its_own_write_while_others_write_and_rebuild() {
    for open in [Sandbox::database, through_daemon] {
        let kb = Sandbox::empty();
        let database = &open(&kb);
        thread::scope(|scope| {
            scope.spawn(|| (0..5).for_each(|_| drop(database.run(&Rebuild {}).unwrap())));
            for animal in ["walrus", "seal", "otter", "whale"] {
                scope.spawn(move || {
                    for count in 1..=8 {
                        database.run(&note(&format!("{animal} {count}"))).unwrap();
                        assert_eq!(total(database, animal), count);
                    }
                });
            }
        });
        assert_whole(&kb);
    }
}

#[test]
fn components_that_were_chosen_in_code_serve_everybody_or_are_refused() {
    let kb = Sandbox::new();
    kb.note("Netz", "die Verbindungen");
    let (project, mut environment) = (Project::at(&kb.root()).unwrap(), kb.environment());
    let mut german = Part::built_in(Role::Analyser, Limits::default());
    german.settings.insert("language".into(), "german".into());
    environment.components.analyser = Some(german);
    let open = || Database::in_process(project.clone(), environment.clone());
    let failure = |it: Database| it.run(&Search::new("x")).unwrap_err().code;

    let database = open();
    assert_eq!((total(&database, "verbinden"), owner(&kb)), (1, me()));
    assert_eq!(kb.found("title", "verbinden"), ["Netz"]);
    assert_eq!(failure(open()), Code::Conflict);
    let remote = Database::through_daemon(project.clone(), environment.clone(), KBDB.into());
    assert_eq!(failure(remote), Code::InvalidParams);
    drop(database);
    assert!(kb.found("title", "verbinden").is_empty());
}
