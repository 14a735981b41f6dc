//! kbdb's extractor of DOCX.
