//! What a release promised. These tests stay as they are: a later change may only add to them.

mod library;
mod program;
