//! End-to-end tests of the real binary and the real components. They are one program, so that it is
//! linked once.

mod support;

mod daemon;
mod documents;
mod extraction;
mod files;
mod following;
mod format;
mod fuzz;
mod hybrid;
mod library;
mod limits;
mod manual;
mod mcp;
mod model;
mod plugins;
mod repository;
mod routing;
mod search;
mod setup;
mod sharing;
mod skills;
mod storage;
mod templates;
mod terminal;
mod web;
