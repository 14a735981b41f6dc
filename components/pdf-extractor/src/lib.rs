//! kbdb's extractor of PDF.
