//! A project with a home, a cache and a daemon of its own.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use kbdb::{Database, Environment, Project};
use serde_json::Value;
use tempfile::TempDir;

mod contents;

pub use contents::{assert_holds, files_below, files_holding, id_of};

pub const KBDB: &str = env!("CARGO_BIN_EXE_kbdb");

/// Long enough for a loaded machine. A test that passes never waits for it.
const PATIENCE: Duration = Duration::from_secs(60);
const REMOVALS: u32 = 10;

pub struct Sandbox {
    /// Canonical.
    top: PathBuf,
    /// A daemon exits by itself once this is deleted.
    _scratch: TempDir,
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// With a database.
    pub fn new() -> Self {
        let sandbox = Self::empty();
        sandbox.json(&["db", "init"]);
        sandbox
    }

    /// Without one.
    pub fn empty() -> Self {
        let scratch = tempfile::Builder::new().prefix("kbdb-test").tempdir().unwrap();
        let sandbox = Self { top: scratch.path().canonicalize().unwrap(), _scratch: scratch };
        // All tests share the compiled components, which take seconds to make.
        let compiled = Path::new(env!("CARGO_TARGET_TMPDIR")).join("components");
        for folder in [&compiled, &sandbox.root(), &sandbox.outside("cache")] {
            fs::create_dir_all(folder).unwrap();
        }
        symlink(compiled, sandbox.outside("cache/components")).unwrap();
        sandbox
    }

    /// The project's folder, where commands run.
    pub fn root(&self) -> PathBuf {
        self.top.join("project")
    }

    /// A path beside the project.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.top.join(path)
    }

    /// Writes a file, and makes its folder. A relative path is in the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Any program, with this sandbox's folder and environment and no other.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.root()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.outside("user")).env("KBDB_HOME", self.outside("home"));
        command.env("KBDB_CACHE", self.outside("cache")).env("KBDB_SOCKETS", self.outside("run"));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(KBDB);
        command.args(arguments);
        command
    }

    /// A command that the modes of files bind, even if root runs the tests.
    pub fn command_without_privilege(&self, arguments: &[&str]) -> Command {
        if !rustix::process::geteuid().is_root() {
            return self.command(arguments);
        }
        let mut command = self.program("setpriv");
        command.args(["--bounding-set=-dac_override", "--inh-caps=-all", KBDB]).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments), input.as_ref())
    }

    /// The answer of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(arguments).json()
    }

    /// Learns a note, and answers with its docid.
    #[track_caller]
    pub fn note(&self, title: &str, text: &str) -> String {
        string(&self.pipe(text, &["learn", "-", "--title", title]).json()["docid"])
    }

    /// One field of each result of a search, best first.
    #[track_caller]
    pub fn found(&self, field: &str, query: &str) -> Vec<String> {
        column(&self.json(&["search", "--", query])["results"], field)
    }

    /// Runs git in the project, and answers with what it printed.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.program("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        git.args(["-c", "init.defaultBranch=main"]).args(arguments);
        Outcome::of(&mut git, b"").text()
    }

    /// Commits all that changed in the project, even if that is nothing.
    #[track_caller]
    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", "Change"]);
    }

    pub fn environment(&self) -> Environment {
        let mut environment = Environment::new(self.outside("home"), self.outside("cache"));
        environment.sockets = self.outside("run");
        environment
    }

    /// The database as a library, which is made if need be.
    pub fn database(&self) -> Database {
        let project = Project::create(&self.root(), &self.environment()).unwrap();
        Database::in_process(project, self.environment())
    }
}

impl Drop for Sandbox {
    /// A daemon's chores may add a file while its folders are being removed.
    fn drop(&mut self) {
        for _ in 0..REMOVALS {
            if fs::remove_dir_all(&self.top).is_ok() {
                return;
            }
        }
    }
}

impl Outcome {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // A command that refuses its arguments reads nothing.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The output of a success.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The message of a failure, which must have this code.
    #[track_caller]
    pub fn failure(self, code: &str) -> String {
        assert_eq!(self.code, Some(1), "{self:#?}");
        let report: Value = serde_json::from_str(self.stderr.lines().last().unwrap()).unwrap();
        assert_eq!(report["error"]["code"], code, "{self:#?}");
        string(&report["error"]["message"])
    }
}

#[track_caller]
pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

/// One field of each object in an array.
#[track_caller]
pub fn column(array: &Value, field: &str) -> Vec<String> {
    array.as_array().unwrap().iter().map(|item| string(&item[field])).collect()
}

/// Waits for something that happens in the background.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
