use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::{FILES, Prefixes, Result};

/// A hash of all that decides a model's vectors. It names them in caches, and shows damage.
pub fn fingerprint(folder: &Path, prefixes: &Prefixes) -> Result<String> {
    let mut hash = Xxh3::new();
    hash.update(format!("{}\0{}\0", prefixes.query, prefixes.passage).as_bytes());
    for name in FILES {
        let mut file = match File::open(folder.join(name)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
            file => BufReader::with_capacity(1 << 16, file?),
        };
        while let bytes @ [_, ..] = file.fill_buf()? {
            let read = bytes.len();
            hash.update(bytes);
            file.consume(read);
        }
    }
    Ok(format!("{:016x}", hash.digest()))
}
