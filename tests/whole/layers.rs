//! The one-way flow of docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [(&str, &[&str]); 12] = [
    ("schemes", &[]),
    ("model", &[]),
    ("stats", &["statrs"]),
    ("recovery", &[]),
    ("ingest", &["polars"]),
    ("serial", &["serialport"]),
    ("analysis", &[]),
    ("table", &[]),
    ("export", &["polars"]),
    ("plot", &["plotters"]),
    ("report", &[]),
    ("cli", &["clap", "anyhow"]),
];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn a_module_uses_only_those_above_it_and_only_its_own_crates() {
    for (index, (layer, own)) in LAYERS.iter().enumerate() {
        let allowed: Vec<&str> =
            LAYERS[..=index].iter().map(|(name, _)| *name).chain(["testing"]).collect();
        let others =
            LAYERS.iter().flat_map(|(_, crates)| *crates).filter(|name| !own.contains(name));
        for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            // Every path from the root must name its module, so no group or re-export can hide one.
            for path in text.split("crate::").skip(1) {
                let module = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(allowed.contains(&module), "{} uses crate::{module}", file.display());
            }
            let foreign = others.clone().find(|name| text.contains(&format!("{name}::")));
            assert_eq!(foreign, None, "{}", file.display());
        }
    }
}
