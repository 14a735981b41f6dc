//! kbdb's web pages and HTTP API.
