//! kbdb's extractor of HTML.
