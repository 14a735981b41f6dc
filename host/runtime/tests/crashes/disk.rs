//! What a power loss could leave of a real folder.
//!
//! Each file and each name keeps its versions since it was last synced, and a crash may leave any of
//! them, each regardless of the others.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;

/// Files with their bytes, and folders without.
pub type Image = BTreeMap<PathBuf, Option<Vec<u8>>>;

type Inode = u64;

pub struct Disk {
    top: PathBuf,
    nodes: BTreeMap<Inode, Node>,
}

/// The first of each list of versions is durable.
struct Node {
    path: PathBuf,
    /// Keeps its number from being used again.
    _open: File,
    is_folder: bool,
    contents: Vec<Vec<u8>>,
    names: BTreeMap<PathBuf, Vec<Option<Inode>>>,
}

/// What becomes of the changes that were not synced.
#[derive(Clone, Copy)]
pub enum Loss {
    /// Only the process died.
    Nothing,
    Everything,
    Some,
}

impl Disk {
    /// What the folder holds now is durable.
    pub fn new(top: &Path) -> Self {
        let mut disk = Self { top: top.into(), nodes: BTreeMap::new() };
        disk.sync_below("");
        disk
    }

    /// Takes note of what has changed.
    pub fn observe(&mut self) {
        self.observe_path("".into());
    }

    fn observe_path(&mut self, path: PathBuf) -> Inode {
        let real = self.top.join(&path);
        let metadata = real.metadata().unwrap();
        let names = fs::read_dir(&real).into_iter().flatten().map(|it| it.unwrap().file_name());
        let entries = names.map(|name| (PathBuf::from(&name), self.observe_path(path.join(name))));
        let entries = BTreeMap::from_iter(entries);
        let node = self.nodes.entry(metadata.ino()).or_insert_with(|| Node {
            path: PathBuf::new(),
            _open: File::open(&real).unwrap(),
            is_folder: metadata.is_dir(),
            contents: vec![Vec::new()],
            names: BTreeMap::new(),
        });
        node.path = path;
        if !node.is_folder {
            note(&mut node.contents, fs::read(&real).unwrap());
        }
        entries.keys().for_each(|name| _ = node.names.entry(name.clone()).or_insert(vec![None]));
        node.names.iter_mut().for_each(|(name, was)| note(was, entries.get(name).copied()));
        metadata.ino()
    }

    /// Where a file was last seen, from the top.
    pub fn path_of(&self, file: &File) -> &Path {
        &self.nodes[&file.metadata().unwrap().ino()].path
    }

    /// A file's sync covers its bytes, and a folder's the names in it.
    pub fn sync(&mut self, file: &File) {
        self.nodes.get_mut(&file.metadata().unwrap().ino()).unwrap().settle();
    }

    pub fn sync_below(&mut self, folder: &str) {
        self.observe();
        self.nodes.values_mut().filter(|it| it.path.starts_with(folder)).for_each(Node::settle);
    }

    pub fn crash(&self, loss: Loss, rng: &mut Rng) -> Image {
        let mut pick = |versions: usize| match loss {
            Loss::Nothing => versions - 1,
            Loss::Everything => 0,
            Loss::Some => rng.usize(..versions),
        };
        let mut image = Image::new();
        let mut waiting = vec![(PathBuf::new(), self.top.metadata().unwrap().ino())];
        while let Some((path, inode)) = waiting.pop() {
            let Node { is_folder, contents, names, .. } = &self.nodes[&inode];
            for (name, versions) in names {
                waiting.extend(versions[pick(versions.len())].map(|it| (path.join(name), it)));
            }
            let version = pick(contents.len());
            let mut bytes = contents[version].clone();
            if matches!(loss, Loss::Some) && version > 0 {
                let torn = pick(bytes.len() + 1);
                match pick(4) {
                    0 => bytes.truncate(torn),
                    1 => bytes[torn..].fill(0),
                    _ => {}
                }
            }
            image.insert(path, (!is_folder).then_some(bytes));
        }
        image
    }
}

impl Node {
    fn settle(&mut self) {
        self.contents.drain(..self.contents.len() - 1);
        self.names.values_mut().for_each(|versions| _ = versions.drain(..versions.len() - 1));
    }
}

fn note<T: PartialEq>(versions: &mut Vec<T>, now: T) {
    if versions.last() != Some(&now) {
        versions.push(now);
    }
}

pub fn restore(image: &Image, top: &Path) {
    for (path, bytes) in image {
        match bytes {
            Some(bytes) => fs::write(top.join(path), bytes).unwrap(),
            None => fs::create_dir_all(top.join(path)).unwrap(),
        }
    }
}

pub fn image_of(top: &Path) -> Image {
    let (mut image, mut waiting) = (Image::new(), vec![top.to_owned()]);
    while let Some(path) = waiting.pop() {
        waiting.extend(fs::read_dir(&path).into_iter().flatten().map(|it| it.unwrap().path()));
        image.insert(path.strip_prefix(top).unwrap().into(), fs::read(&path).ok());
    }
    image
}
