//! Stems and stop words.
//!
//! Accents must not matter, and a stemmer needs them to know its endings. So a word is folded first,
//! and then gets back the accents that its ending is known to have.

mod table;

use frostem::Stemmer;

use crate::fold::fold;
use crate::letters::is_letter;
use table::{ENGLISH, LANGUAGES, Rules};

/// A shorter word is its own stem.
const LEAST_LETTERS: usize = 3;

#[derive(Clone)]
pub struct Language {
    rules: &'static Rules,
    /// Each as it is folded and as it is spelt, the longest first.
    endings: Vec<(String, &'static str)>,
    /// Takes the Latin words among those of another alphabet.
    latin: Option<Box<Language>>,
}

impl Language {
    pub fn english() -> Self {
        Self::new(&ENGLISH)
    }

    pub fn named(name: &str) -> Option<Self> {
        LANGUAGES.iter().find(|rules| rules.name == name).map(Self::new)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        LANGUAGES.iter().map(|rules| rules.name)
    }

    fn new(rules: &'static Rules) -> Self {
        let mut endings = Vec::from_iter(rules.endings.split(' ').map(|it| (fold(it), it)));
        endings.sort_by_key(|(folded, _)| std::cmp::Reverse(folded.len()));
        let is_latin = endings.iter().any(|(folded, _)| folded.is_ascii());
        Self { rules, endings, latin: (!is_latin).then(|| Box::new(Self::english())) }
    }

    /// Folded.
    pub fn stem(&self, word: &str) -> String {
        let folded = fold(word);
        if folded.chars().count() < LEAST_LETTERS || !folded.chars().all(is_letter) {
            return folded;
        }
        let Self { rules, endings, .. } = self.of_word(&folded);
        let stemmer = Stemmer::new(rules.algorithm);
        let respelt = |(ending, spelt): &(String, &str)| {
            Some(format!("{}{spelt}", folded.strip_suffix(ending)?))
        };
        let has_accents = !rules.endings.is_ascii();
        let word = has_accents.then(|| endings.iter().find_map(respelt)).flatten();
        let stem = stemmer.stem(word.as_deref().unwrap_or(&folded));
        let changed = (stem != folded).then(|| fold(&stem));
        changed.filter(|stem| !stem.is_empty()).unwrap_or(folded)
    }

    /// The folded endings that a word which starts so may have.
    pub fn endings(&self, start: &str) -> impl Iterator<Item = &str> {
        self.of_word(start).endings.iter().map(|(folded, _)| folded.as_str())
    }

    /// Each with its accents and without them.
    pub fn stop_words(&self) -> Vec<String> {
        let Rules { stop_list, stop_words, .. } = self.rules;
        let listed = stop_list.iter().flat_map(stop_words::get).map(|word| word.trim());
        let spelt = listed.chain(stop_words.split(' ')).filter(|word| !word.is_empty());
        let own = spelt.flat_map(|word| [word.to_owned(), fold(word)]);
        own.chain(self.latin.iter().flat_map(|latin| latin.stop_words())).collect()
    }

    fn of_word(&self, folded: &str) -> &Self {
        self.latin.as_deref().filter(|_| folded.is_ascii()).unwrap_or(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_of_a_word_meet_with_their_accents_and_without() {
        for (name, forms) in [
            ("czech", "soubor souborů souborům"),
            ("danish", "mappe mapperne"),
            ("dutch", "bestand bestanden"),
            ("english", "add added adding"),
            ("finnish", "tiedosto tiedostossa"),
            ("french", "supprimer supprimées supprimé"),
            ("german", "Verzeichnis Verzeichnisse"),
            ("italian", "installare installazione installato"),
            ("norwegian", "mappe mappene"),
            ("polish", "plik plików plikami"),
            ("portuguese", "configuração configurações configurar"),
            ("romanian", "fișier fișierele"),
            ("russian", "файл файлы файлов"),
            ("spanish", "configuración configuraciones configurándolo"),
            ("swedish", "fil filerna"),
            ("ukrainian", "новий нового новій"),
        ] {
            let language = Language::named(name).unwrap();
            let mut stems = forms.split(' ').flat_map(|it| [it.into(), fold(it)]);
            let first = language.stem(&stems.next().unwrap());
            stems.for_each(|form| assert_eq!(language.stem(&form), first, "{name} {form}"));
            assert!(language.stop_words().len() > 50, "{name}");
        }
    }

    #[test]
    fn latin_words_in_another_alphabet_count_as_english() {
        let russian = Language::named("russian").unwrap();
        assert_eq!(russian.stem("Connections"), "connect");
        assert!(russian.stop_words().contains(&"the".to_owned()));
    }
}
