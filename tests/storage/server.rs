//! A PostgreSQL server of the test's own, on loopback. It takes only TLS, and logins by SCRAM.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{plugin, teammate};
use crate::support::{Outcome, Sandbox};

const PASSWORD: &str = "pass wörd";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Server {
    folder: TempDir,
    pub port: u16,
}

impl Server {
    pub fn start() -> Self {
        let folder = tempfile::Builder::new().prefix("kbdb-postgres").tempdir().unwrap();
        if rustix::process::geteuid().is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { folder, port };
        server.certificate("ca", "");
        server.certificate("stranger", "");
        let for_localhost =
            "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
        server.certificate("server", &format!("-CA ca.pem -CAkey ca.key {for_localhost}"));
        fs::write(server.path("password"), PASSWORD).unwrap();
        let initdb = "--no-sync --encoding UTF8 --locale C --username kbdb --pwfile password";
        server.run(program("initdb"), &format!("{initdb} --auth scram-sha-256 data"));
        fs::write(server.path("data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n")
            .unwrap();
        let settings = format!(
            "listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = ''\n\
             ssl = on\nssl_cert_file = '../server.pem'\nssl_key_file = '../server.key'\n\
             # The storage must not rely on either.\n\
             synchronous_commit = off\nwal_writer_delay = 10s\n\
             default_transaction_isolation = 'repeatable read'\n"
        );
        fs::write(server.path("data/postgresql.conf"), settings).unwrap();
        server.control("start");
        server
    }

    /// Runs `pg_ctl`. `stop --mode immediate` is a crash.
    pub fn control(&self, action: &str) {
        self.run(program("pg_ctl"), &format!("--pgdata data --log log --wait {action}"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a `component` command with this server's settings, and then these.
    pub fn with_settings(&self, kb: &Sandbox, command: &[&str], changed: &[&str]) -> Outcome {
        let ca = fs::read_to_string(self.path("ca.pem")).unwrap();
        let own =
            [format!("port={}", self.port), format!("password={PASSWORD}"), format!("ca={ca}")];
        let fixed = ["host=localhost", "database=postgres", "user=kbdb", "schema=team"];
        let settings =
            fixed.into_iter().chain(own.iter().map(String::as_str)).chain(changed.iter().copied());
        let options = Vec::from_iter(settings.flat_map(|setting| ["--set", setting]));
        kb.run(&[&["component"], command, &["--yes"], &options].concat())
    }

    pub fn join(&self, kb: &Sandbox, changed: &[&str]) -> Outcome {
        self.with_settings(kb, &["use", "fs-database", &plugin("postgres")], changed)
    }

    /// Two machines, each with its own home, index and daemon.
    pub fn team(&self) -> [Sandbox; 2] {
        let first = Sandbox::bare();
        self.join(&first, &[]).json();
        let second = teammate(&first);
        self.join(&second, &[]).json();
        [first, second]
    }

    /// A client that reads statements from its standard input.
    pub fn psql(&self) -> Command {
        let mut psql = Command::new(program("psql"));
        psql.env_clear().env("PGPASSWORD", PASSWORD).env("PGOPTIONS", "-c search_path=team");
        psql.args([
            "--no-psqlrc",
            "--quiet",
            "--tuples-only",
            "--no-align",
            "--set=ON_ERROR_STOP=1",
        ]);
        psql.arg(format!("host=127.0.0.1 port={} user=kbdb dbname=postgres", self.port));
        psql
    }

    #[track_caller]
    pub fn sql(&self, statements: &str) -> String {
        Outcome::of(&mut self.psql(), statements.as_bytes()).text().trim_end().to_owned()
    }

    fn certificate(&self, name: &str, signing: &str) {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc";
        let files = format!("-subj /CN={name} -keyout {name}.key -out {name}.pem");
        self.run("openssl", &format!("req -x509 -days 2 {key} {files} {signing}"));
    }

    #[track_caller]
    fn run(&self, program: impl AsRef<Path>, arguments: &str) {
        Outcome::of(&mut self.command(program, arguments), b"").text();
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.env_clear().env("PATH", "/usr/bin:/bin");
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A test may have stopped it already.
        self.command(program("pg_ctl"), "--pgdata data --mode immediate stop").output().ok();
    }
}

/// Debian keeps the server's programs off the path.
fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").expect("install Debian's postgresql");
    let folders = versions.map(|version| version.unwrap().path().join("bin"));
    folders
        .filter(|it| it.join("initdb").exists())
        .max()
        .expect("install Debian's postgresql")
        .join(name)
}
