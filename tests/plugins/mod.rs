//! Swapping components, their sandbox, and plugins. `components/misbehaving` plays the stranger.

mod extractors;
mod grants;
mod installing;
mod limits;
mod skills;
mod swapping;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

const FAILED: &str = "COMPONENT_FAILED";

fn bundled(name: &str) -> String {
    format!("{}/../../components/bundle/{name}.wasm", env!("CARGO_MANIFEST_DIR"))
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

impl Sandbox {
    /// With one note.
    fn with_tides() -> Self {
        let kb = Self::new();
        kb.note("Tides", "two moons rising");
        kb
    }

    fn use_misbehaving(&self, terms: &[&str]) -> Outcome {
        let file = bundled("misbehaving");
        self.run(&[&["component", "use", "query-parser", &file], terms].concat())
    }

    /// Has the analyser carry out an order, and answers with the words that it gave.
    fn order(&self, order: &str) -> Outcome {
        self.run(&["analyze", &format!("!{order}")])
    }

    #[track_caller]
    fn obeyed(&self, order: &str) -> Vec<String> {
        serde_json::from_value(self.order(order).json()["terms"].take()).unwrap()
    }

    /// The order fails with the component's name, and the same daemon goes on with its data whole.
    #[track_caller]
    fn refused(&self, order: &str) -> String {
        let pid = self.daemon_pid();
        let message = self.order(order).failure(FAILED);
        assert!(message.contains("the misbehaving component"), "{message}");
        self.assert_whole();
        assert_eq!(self.daemon_pid(), pid);
        message
    }

    #[track_caller]
    fn assert_whole(&self) {
        assert_eq!(self.found("title", "moons"), ["Tides"]);
        self.json(&["db", "check"]);
    }

    fn daemon_pid(&self) -> u64 {
        self.json(&["worker", "status"])["pid"].as_u64().unwrap()
    }

    /// The entry of `component list` for a role.
    fn playing(&self, role: &str) -> Value {
        let all = self.json(&["component", "list"]);
        all.as_array().unwrap().iter().find(|it| it["role"] == role).unwrap().clone()
    }

    /// A plugin's folder beside the project, with `more` at the end of its manifest.
    fn plugin(&self, name: &str, more: &str) -> PathBuf {
        let folder = self.outside(name);
        self.write(
            folder.join("plugin.toml"),
            format!("name = {name:?}\nversion = \"1.0.0\"\n{more}"),
        );
        folder
    }

    /// One with the misbehaving component in a role, which asks for `terms`.
    fn plugin_with(&self, name: &str, role: &str, terms: &str) -> PathBuf {
        let folder = self.plugin(
            name,
            &format!("[[component]]\nfile = \"{name}.wasm\"\nrole = {role:?}\n{terms}"),
        );
        std::fs::copy(bundled("misbehaving"), folder.join(name).with_extension("wasm")).unwrap();
        folder
    }

    fn install(&self, plugin: &Path) -> Outcome {
        self.run(&["plugin", "install", text(plugin), "--yes"])
    }
}
