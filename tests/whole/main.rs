//! Tests of the whole program, in one binary because linking is slow.

mod bundled;
mod capture;
mod check;
mod compare;
mod exits;
mod exits_study;
mod inputs;
mod lattice;
mod layers;
mod output;
mod released;
mod report;
mod summary;
mod support;
mod usage;
