//! The commands and options that `--help` lists.

use std::collections::BTreeMap;

use crate::support::Sandbox;

pub struct Help {
    kb: Sandbox,
    /// By command. Nothing for one that does not exist.
    texts: BTreeMap<Vec<String>, Option<String>>,
}

impl Help {
    pub fn new() -> Self {
        Self { kb: Sandbox::empty(), texts: BTreeMap::new() }
    }

    /// Fails with the first word that kbdb does not know. Tables leave out the word `kbdb`, so code
    /// that starts with a command and has an option counts too, unless it fits one of `skill`.
    pub fn check(&mut self, code: &str) -> Result<(), String> {
        let words = Vec::from_iter(code.split_whitespace());
        let start = match words.iter().position(|&word| word == "kbdb") {
            Some(at) if at == 0 || ["|", "&&"].contains(&words[at - 1]) => at + 1,
            _ if code.contains("--") && is_name(words[0]) && self.text(&words[..1]).is_some() => {
                if self.check(&format!("kbdb skill {code}")).is_ok() {
                    return Ok(());
                }
                0
            }
            _ => return Ok(()),
        };
        let ends = |word: &&&str| ["|", "&&", "#", "--"].contains(word);
        let words = Vec::from_iter(words[start..].iter().take_while(|it| !ends(it)).copied());
        let (mut depth, mut text) = (0, self.text(&[]).unwrap());
        while text.contains("\nCommands:") && words.get(depth).is_some_and(|it| is_name(it)) {
            depth += 1;
            text = self.text(&words[..depth]).ok_or(words[depth - 1])?;
        }
        let names_several = text.contains("\nCommands:") && depth > 0;
        let listed = options(&text);
        match options(&words.join(" ")).into_iter().find(|it| !listed.contains(it)) {
            Some(unknown) if !names_several => Err(unknown.to_owned()),
            _ => Ok(()),
        }
    }

    fn text(&mut self, command: &[&str]) -> Option<String> {
        let ask = || {
            let outcome = self.kb.run(&[command, &["--help"]].concat());
            (outcome.code == Some(0)).then_some(outcome.stdout)
        };
        self.texts.entry(command.iter().map(|&it| it.into()).collect()).or_insert_with(ask).clone()
    }
}

fn is_name(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|it| it.is_ascii_lowercase() || it == '-')
}

fn options(text: &str) -> Vec<&str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    words.filter(|word| word.starts_with("--") && word.len() > 2).collect()
}
