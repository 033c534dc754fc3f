//! The shape of the source, as docs/architecture.md gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

const LAYERS: [(&str, &[&str]); 18] = [
    ("parallel", &[]),
    ("cortex", &[]),
    ("schemes", &[]),
    ("model", &[]),
    ("stats", &["statrs"]),
    ("recovery", &[]),
    ("signing", &[]),
    ("contrast", &[]),
    ("ingest", &["polars"]),
    ("serial", &["serialport"]),
    ("bench", &["anyhow"]),
    ("analysis", &[]),
    ("launch", &["nix", "shlex"]),
    ("render", &[]),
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
            let foreign = others
                .clone()
                .find(|name| Regex::new(&format!(r"\b{name}::")).unwrap().is_match(&text));
            assert_eq!(foreign, None, "{}", file.display());
        }
    }
}

/// Each module's path from the root, and its code without comments or tests.
type Modules = BTreeMap<Vec<String>, String>;

fn modules() -> Modules {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let no_code =
        Regex::new(r"//.*|pub\(in [^)]*\)|(?s:#\[(test\]|cfg\(test\)\]\nmod \w+ \{).*)").unwrap();
    let module = |file: PathBuf| {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let parts = path.iter().map(|part| part.to_str().unwrap().to_owned());
        let parts = Vec::from_iter(parts.filter(|part| part != "mod" && part != "lib"));
        (parts, no_code.replace_all(&fs::read_to_string(&file).unwrap(), "").into_owned())
    };
    let mut modules: Modules = files(&root).into_iter().map(module).collect();
    modules.retain(|path, _| !path.iter().any(|part| part.ends_with("tests")));
    modules
}

/// The paths in `code`, with each group of a `use` written out.
fn paths(code: &str) -> Vec<Vec<String>> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [r"(?m)^\s*(?:pub\S* )?use ([^;]+);", r"([\w:]*)\{([^{}]*)\}", r"\w+(?:::\w+)+"]
            .map(|pattern| Regex::new(pattern).unwrap())
    });
    let [uses, group, path] = &*PATTERNS;
    let mut text = code.to_owned();
    for found in uses.captures_iter(code) {
        let mut tree = found[1].to_owned();
        while let Some(inner) = group.captures(&tree) {
            let items = inner[2].split(',').map(str::trim).filter(|item| !item.is_empty());
            let items = Vec::from_iter(items.map(|item| format!("{}{item}", &inner[1])));
            tree = tree.replace(&inner[0], &items.join(","));
        }
        text = text.replace(&found[0], &format!("\n{tree}\n"));
    }
    path.find_iter(&text)
        .map(|path| path.as_str().split("::").map(String::from).collect())
        .collect()
}

/// The module that defines what `path` names in the module `from`, through any re-exports.
fn definer(modules: &Modules, from: &[String], path: &[String]) -> Vec<String> {
    let mut at = from.to_vec();
    for (depth, name) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ if depth == 0 => break,
            _ => {
                let imports =
                    modules[&at].split_inclusive(';').filter(|item| item.contains("use "));
                let mut imported = paths(&String::from_iter(imports)).into_iter();
                let source = imported.find(|import| import.last() == Some(name));
                return source.map_or(at.clone(), |source| definer(modules, &at, &source));
            }
        }
    }
    at
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let (modules, re_export) = (modules(), Regex::new(r"pub\S* use [^;]+;").unwrap());
    let imports = |(module, code): (&Vec<String>, &String)| {
        // Whoever imports a prelude is taken to use all that is in it.
        let is_prelude = module.last().is_some_and(|name| name == "prelude");
        let code = if is_prelude { code.into() } else { re_export.replace_all(code, "") };
        let used = BTreeSet::from_iter(paths(&code));
        let inside = used.iter().filter(|path| path[0] != "crate" || path.get(1) == module.first());
        let mut used = BTreeSet::from_iter(inside.map(|path| definer(&modules, module, path)));
        used.remove(module);
        (module.clone(), used)
    };
    let mut graph: BTreeMap<_, _> = modules.iter().map(imports).collect();
    assert!(graph.values().map(BTreeSet::len).sum::<usize>() > 300);
    // What imports nothing that is left lies on no circle.
    while let Some(leaf) =
        graph.keys().find(|at| graph[*at].iter().all(|to| !graph.contains_key(to)))
    {
        graph.remove(&leaf.clone());
    }
    assert!(graph.is_empty(), "a circle lies among {:?}", graph.keys());
}

#[test]
fn a_name_is_given_to_one_type() {
    let declaration = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|type|trait) (\w+)").unwrap();
    let mut seen = BTreeMap::new();
    for (module, code) in modules() {
        for name in declaration.captures_iter(&code).map(|found| found[1].to_owned()) {
            assert_eq!(seen.insert(name.clone(), module.clone()), None, "{name} in {module:?}");
        }
    }
    assert!(seen.contains_key("Series"));
}

#[test]
fn presentation_computes_no_statistic() {
    let shows = [
        "Interval",
        "Verdict",
        "Basis",
        "GeometricFit",
        "DEFAULT_SEED",
        "quantile",
        "sorted",
        "label",
    ];
    for (module, code) in modules() {
        if module.first().is_some_and(|layer| ["render", "plot", "report"].contains(&&**layer)) {
            let of_stats = |path: &Vec<String>| path[0] == "quantile" || path[1] == "stats";
            for path in paths(&code).into_iter().filter(of_stats) {
                assert!(shows.contains(&&*path[path.len() - 1]), "{module:?} uses {path:?}");
            }
        }
    }
}
