//! The flags that set tables and figures for a paper.

use crate::render::{Print, width_pt};

#[derive(Clone, clap::Args)]
pub(super) struct PrintArgs {
    /// The width of figures and LaTeX tables in print, such as 85mm, 3.3in or 345pt
    #[arg(long, value_name = "LENGTH", value_parser = width_pt)]
    width: Option<f64>,
    /// Leave out titles and notes; LaTeX is then the tabular alone
    #[arg(long)]
    bare: bool,
}

impl PrintArgs {
    pub fn print(&self) -> Print {
        Print { width_pt: self.width, bare: self.bare, ..Print::default() }
    }
}
