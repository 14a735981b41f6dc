//! Makes a component of a tokeniser.

use std::cell::OnceCell;

use crate::analysis::Query;
use crate::{Synonyms, Tokeniser};

#[allow(missing_docs)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../../wit",
        world: "analyser",
        pub_export_macro: true,
        export_macro_name: "export_analyser",
    });
}

/// A setting that the host gives this component, such as `language`. Only a component can ask.
pub fn setting(name: &str) -> Option<String> {
    bindings::kbdb::engine::settings::get(name)
}

/// The state of an instance, for [`export!`](crate::export).
#[doc(hidden)]
pub struct Analyser {
    pub tokeniser: Box<dyn Tokeniser>,
    /// Most instances only index, and never need them.
    synonyms: OnceCell<Synonyms>,
}

impl Analyser {
    pub fn new(tokeniser: impl Tokeniser + 'static) -> Self {
        Self { tokeniser: Box::new(tokeniser), synonyms: OnceCell::new() }
    }

    pub fn parse(&mut self, text: &str) -> Query {
        let tokeniser = &mut *self.tokeniser;
        let read = || Synonyms::new(&setting("synonyms").unwrap_or_default(), tokeniser);
        let synonyms = self.synonyms.get_or_init(read);
        crate::parse(text, tokeniser, synonyms)
    }
}

/// Exports the `analyser` world from a `cdylib` crate. It takes an expression that makes a
/// [`Tokeniser`], which each instance evaluates once.
#[macro_export]
macro_rules! export {
    ($tokeniser:expr) => {
        // Only a component exports it, and other targets still check it.
        #[allow(dead_code)]
        const _: () = {
            use ::std::cell::RefCell;

            use $crate::analysis::{Analysed, Guest, Occurrence, Query};

            ::std::thread_local! {
                static ANALYSER: RefCell<$crate::Analyser> =
                    RefCell::new($crate::Analyser::new($tokeniser));
            }

            struct Component;

            impl Guest for Component {
                fn analyse(texts: Vec<String>) -> Analysed {
                    ANALYSER.with_borrow_mut(|it| it.tokeniser.analyse(&texts))
                }

                fn parse(text: String) -> Query {
                    ANALYSER.with_borrow_mut(|it| it.parse(&text))
                }

                fn locate(texts: Vec<String>, terms: Vec<String>) -> Vec<Vec<Occurrence>> {
                    ANALYSER.with_borrow_mut(|it| it.tokeniser.locate(&texts, &terms))
                }

                fn languages() -> Vec<String> {
                    ANALYSER.with_borrow(|it| it.tokeniser.languages())
                }

                fn stop_words() -> Vec<String> {
                    ANALYSER.with_borrow(|it| it.tokeniser.stop_words())
                }
            }

            #[cfg(target_family = "wasm")]
    $crate::bindings::export_analyser!(Component with_types_in $crate::bindings);
        };
    };
}
