use crate::ingest::ReadError;
use crate::model::InvalidInput;
use crate::plot::PlotError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReportError {
    #[error(
        "cannot read the study {file}: {cause}; --study takes bundled, paper or a TOML file in \
         UTF-8"
    )]
    NoStudy { file: String, cause: std::io::Error },
    #[error("{file}:{line}: {message}")]
    Study { file: String, line: usize, message: String },
    #[error(
        "{folder} holds none of the study's captures ({expected}); point --data at the folder \
         that does"
    )]
    NoCaptures { folder: String, expected: String },
    #[error("captures '{base}' and '{new}' cannot be compared: {cause}")]
    Incomparable { base: String, new: String, cause: InvalidInput },
    #[error("{kind} '{id}' of the study: {cause}")]
    Entry { kind: &'static str, id: String, cause: InvalidInput },
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Invalid(#[from] InvalidInput),
    #[error(transparent)]
    Plot(#[from] PlotError),
    #[error(transparent)]
    Page(#[from] minijinja::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}
