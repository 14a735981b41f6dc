//! A component reaches what it was granted, and nothing else.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use super::{bundled, text};
use crate::support::{Outcome, Sandbox, files_holding};

/// Answers each request on a loopback port with status 204, and counts the connections.
struct Server {
    port: u16,
    calls: Arc<AtomicU32>,
}

impl Server {
    fn start() -> Self {
        let (listener, calls) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::default());
        let server = Self { port: listener.local_addr().unwrap().port(), calls };
        let calls = server.calls.clone();
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                calls.fetch_add(1, Ordering::SeqCst);
                BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
                let _ = client.write_all(b"HTTP/1.1 204 Fine\r\n\r\n");
            }
        });
        server
    }

    fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    fn calls(&self) -> u32 {
        self.calls.load(Ordering::SeqCst)
    }
}

#[test]
fn no_file_is_reached_but_in_a_granted_folder() {
    let kb = Sandbox::with_tides();
    let (data, decoy) = (kb.outside("data"), kb.write(kb.outside("decoy.txt"), "private"));
    let words = kb.write(data.join("words.txt"), "walrus");
    symlink(&decoy, data.join("link.txt")).unwrap();
    kb.use_misbehaving(&[]).json();
    for path in [text(&words), "/data/words.txt", "/records/2/config.toml"] {
        kb.refused(&format!("read {path}"));
    }

    let grant = format!("/data={}", data.display());
    kb.use_misbehaving(&["--folder", &grant]).json();
    assert_eq!(kb.obeyed("read /data/words.txt"), ["walrus"]);
    for order in ["read /data/../decoy.txt", "read /data/link.txt", "write /data/new.txt"] {
        kb.refused(order);
    }
    assert!(!data.join("new.txt").exists());

    kb.use_misbehaving(&["--writable-folder", &grant]).json();
    kb.obeyed("write /data/new.txt");
    assert_eq!(fs::read_to_string(data.join("new.txt")).unwrap(), "written");
}

#[test]
fn kbdbs_own_folders_cannot_be_granted() {
    let kb = Sandbox::with_tides();
    for folder in ["home", "home/personal", "cache", ""] {
        let grant = format!("/data={}", kb.outside(folder).display());
        let message = kb.use_misbehaving(&["--folder", &grant]).failure("INVALID_PARAMS");
        assert!(message.contains("overlaps kbdb's own folder"), "{message}");
    }
}

#[test]
fn a_granted_folder_that_becomes_a_link_is_not_followed() {
    let kb = Sandbox::with_tides();
    let data = kb.outside("data");
    kb.write(kb.outside("other/words.txt"), "private");
    fs::create_dir(&data).unwrap();
    kb.use_misbehaving(&["--folder", &format!("/data={}", data.display())]).json();
    kb.json(&["worker", "stop"]);
    fs::remove_dir(&data).unwrap();
    symlink(kb.outside("other"), &data).unwrap();
    assert!(kb.order("read /data/words.txt").failure("INVALID_PARAMS").contains("real path"));
    kb.json(&["component", "reset", "query-parser"]);
    kb.assert_whole();
}

#[test]
fn only_a_granted_variable_is_seen() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&[]).json();
    kb.refused("variable KBDB_HOME");

    let mut grant = kb.command(&["component", "set", "query-parser", "--variable", "TOKEN"]);
    Outcome::of(grant.env("TOKEN", "walrus"), b"").json();
    kb.json(&["worker", "stop"]);
    assert_eq!(kb.obeyed("variable TOKEN"), ["walrus"]);
    kb.refused("variable KBDB_HOME");
}

#[test]
fn a_socket_reaches_only_its_granted_port() {
    let (kb, granted, other) = (Sandbox::with_tides(), Server::start(), Server::start());
    let by_name = format!("localhost:{}", granted.port);
    kb.use_misbehaving(&[]).json();
    kb.refused(&format!("connect {}", granted.address()));
    assert_eq!(granted.calls(), 0);

    kb.use_misbehaving(&["--socket", &granted.address()]).json();
    assert!(kb.obeyed(&format!("connect {}", granted.address())).contains(&"204".into()));
    kb.refused(&format!("connect {by_name}"));
    kb.refused(&format!("connect {}", other.address()));
    kb.refused(&format!("get {}", granted.address()));
    kb.refused("listen 127.0.0.1:0");

    kb.use_misbehaving(&["--socket", &by_name]).json();
    assert!(kb.obeyed(&format!("connect {by_name}")).contains(&"204".into()));
    kb.refused(&format!("connect localhost:{}", other.port));
    assert_eq!(other.calls(), 0);
}

#[test]
fn http_reaches_only_its_granted_host() {
    let (kb, granted, other) = (Sandbox::with_tides(), Server::start(), Server::start());
    kb.use_misbehaving(&[]).json();
    assert!(kb.refused(&format!("get {}", granted.address())).contains("HttpRequestDenied"));

    kb.use_misbehaving(&["--http", &format!("http://{}", granted.address())]).json();
    assert_eq!(kb.obeyed(&format!("get {}", granted.address())), ["204"]);
    kb.refused(&format!("get {}", other.address()));
    kb.refused(&format!("connect {}", granted.address()));
    assert_eq!(other.calls(), 0);
}

#[test]
fn a_wait_for_a_silent_server_ends_at_the_time_limit() {
    let (kb, silent) = (Sandbox::with_tides(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = silent.local_addr().unwrap().to_string();
    kb.use_misbehaving(&["--socket", &address, "--http", &address, "--seconds", "3"]).json();
    for verb in ["connect", "get"] {
        assert!(kb.refused(&format!("{verb} {address}")).contains("time limit"));
    }
}

#[test]
fn a_grant_that_names_no_single_host_is_refused() {
    let kb = Sandbox::with_tides();
    let sockets = ["localhost", "*:80", "localhost:99999", "me@localhost:80", "tcp://localhost:80"];
    let hosts = ["*", "https://localhost/path", "ftp://localhost", "https://me@localhost", ""];
    let all = sockets.map(|it| ["--socket", it]).into_iter().chain(hosts.map(|it| ["--http", it]));
    for grant in all {
        let message = kb.use_misbehaving(&grant).failure("INVALID_PARAMS");
        assert!(message.contains(&format!("{:?} is not", grant[1])), "{message}");
    }
}

#[test]
fn what_a_manifest_asks_for_needs_consent() {
    let (kb, server) = (Sandbox::with_tides(), Server::start());
    let terms = "sockets = [\"127.0.0.1:{port}\"]\nsettings.port.required = true";
    let file = kb.plugin_with("caller", "query-parser", terms).join("caller.wasm");
    let (swap, port) =
        (["component", "use", "query-parser", text(&file)], format!("port={}", server.port));
    assert!(kb.run(&swap).failure("INVALID_PARAMS").contains("port needs a value"));
    let with = |more: &[&str]| kb.run(&[&swap, more].concat());
    assert!(with(&["--set", "prot=1"]).failure("INVALID_PARAMS").contains("no setting \"prot\""));
    let asked = with(&["--set", &port]).failure("APPROVAL_REQUIRED");
    assert!(asked.contains(&format!("may connect to {}", server.address())), "{asked}");
    assert_eq!(kb.playing("query-parser")["builtIn"], true);

    assert_eq!(with(&["--set", &port, "--yes"]).json()["sockets"][0], server.address());
    kb.obeyed(&format!("connect {}", server.address()));
    assert_ne!(server.calls(), 0);
}

#[test]
fn a_secret_comes_from_a_pipe_and_stays_in_one_private_file() {
    let (kb, file) = (Sandbox::with_tides(), bundled("misbehaving"));
    let swap = ["component", "use", "query-parser", &file, "--set-from", "password=-"];
    let shown = kb.pipe("hunter2\r\n", &swap).text() + &kb.run(&["component", "list"]).text();
    assert!(shown.contains("password") && !shown.contains("hunter2"), "{shown}");
    assert_eq!(kb.obeyed("setting password"), ["hunter2"]);

    assert!(files_holding(&kb.root(), "hunter2").is_empty());
    let [kept] = &files_holding(&kb.outside("home"), "hunter2")[..] else { panic!("not one file") };
    let mode = fs::metadata(kept).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    kb.json(&["component", "set", "query-parser", "--unset", "password"]);
    kb.refused("setting password");
    assert!(files_holding(&kb.outside("home"), "hunter2").is_empty());
}
