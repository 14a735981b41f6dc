//! Finds the folders of Markdown to measure on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::contenders::new_folder;
use crate::process;

pub struct Corpus {
    pub name: String,
    pub folder: PathBuf,
}

impl Corpus {
    /// The name of a copy's folder.
    pub const COPY: &str = "corpus";

    /// A new folder with some of the files, which are given relative to the corpus.
    pub fn copy(&self, files: &[&Path], scratch: &Path) -> Result<PathBuf> {
        let copy = new_folder(scratch)?.join(Self::COPY);
        for file in files {
            let to = copy.join(file);
            fs::create_dir_all(to.parent().expect("it is below the copy"))?;
            fs::write(to, fs::read(self.folder.join(file))?)?;
        }
        Ok(copy)
    }

    /// Unpacks the named archives of `data` into `scratch`. Without archives, `data` is the corpus.
    pub fn all(data: &Path, names: &[String], scratch: &Path) -> Result<Vec<Self>> {
        let data =
            data.canonicalize().with_context(|| format!("cannot open {}", data.display()))?;
        ensure!(data.is_dir(), "{} is not a folder", data.display());
        let archives = data.join("markdown");
        let mut entries = archives.read_dir().into_iter().flatten().flatten();
        if !entries.any(|entry| entry.file_name().to_string_lossy().ends_with(".tar.gz")) {
            let name = data.file_name().unwrap_or_default().to_string_lossy().into_owned();
            return Ok(vec![Self { name, folder: data }]);
        }
        let unpack = |name: &String| {
            let archive = archives.join(format!("{name}.tar.gz"));
            process::output(Command::new("tar").arg("-xzf").arg(archive).current_dir(scratch))?;
            Ok(Self { name: name.clone(), folder: scratch.join(name) })
        };
        names.iter().map(unpack).collect()
    }
}
