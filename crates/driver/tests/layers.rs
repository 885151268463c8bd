//! Imports run one way: no module needs itself, by however many steps.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The source of each module of a folder, with all that lies below it.
fn modules(folder: &Path) -> BTreeMap<String, Vec<(PathBuf, String)>> {
    let mut modules = BTreeMap::<String, Vec<_>>::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let inside = entry.path().strip_prefix(folder).unwrap();
        let name = Path::new(inside.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        let source = fs::read_to_string(entry.path()).unwrap();
        modules.entry(name.to_owned()).or_default().push((inside.to_owned(), source));
    }
    modules.retain(|name, _| !["mod", "lib", "main"].contains(&name.as_str()));
    modules
}

/// The words that follow `prefix`, or stand in the braces after it.
fn names_after<'a>(source: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
    let paths = source.split(prefix).skip(1).map(move |rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap(),
        None => rest.split(is_gap).next().unwrap(),
    });
    paths.flat_map(move |path| path.split(is_gap))
}

#[test]
fn no_module_imports_itself() {
    ["src", "../read/src"]
        .into_iter()
        .for_each(|root| assert_no_cycle(Path::new(env!("CARGO_MANIFEST_DIR")).join(root)));
}

fn assert_no_cycle(root: PathBuf) {
    let folders = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.path().is_dir());
    for folder in folders.map(|entry| entry.into_path()) {
        let steps = folder.strip_prefix(&root).unwrap().iter().map(|step| format!("{}::", step.display()));
        let (from_root, modules) = (format!("crate::{}", steps.collect::<String>()), modules(&folder));
        let mut imports = BTreeMap::<&str, BTreeSet<&str>>::new();
        for (name, files) in &modules {
            for (inside, source) in files {
                let is_child = inside.iter().count() == 1 || inside == &Path::new(name).join("mod.rs");
                let lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
                let code = lines.collect::<Vec<_>>().join("\n");
                let used =
                    names_after(&code, &from_root).chain(names_after(&code, "super::").filter(|_| is_child));
                let siblings =
                    used.filter_map(|used| modules.get_key_value(used)).map(|(used, _)| used.as_str());
                imports.entry(name).or_default().extend(siblings.filter(|used| used != name));
            }
        }
        while let Some(leaf) = imports.iter().find(|(_, used)| used.is_empty()).map(|(&name, _)| name) {
            imports.remove(leaf);
            imports.values_mut().for_each(|used| used.retain(|&name| name != leaf));
        }
        assert!(imports.is_empty(), "a cycle in {}: {imports:?}", folder.display());
    }
}
