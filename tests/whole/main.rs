//! Tests of the whole program, in one binary because linking is slow.

mod bundled;
mod capture;
mod check;
mod compare;
mod exits;
mod exits_study;
mod export;
mod gate;
mod inputs;
mod labels;
mod lattice;
mod layers;
mod library;
mod misread;
mod output;
mod released;
mod report;
mod schemes;
mod signing_comparisons;
mod summary;
mod support;
mod usage;
mod verdict_study;
