//! Checks that the source imports as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module, by its names from the root of its crate.
type Module = Vec<String>;

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The code of each file under a folder, without comments.
fn read_modules(folder: &Path, parent: &Module, modules: &mut BTreeMap<Module, String>) {
    for path in entries(folder) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.clone();
        if !["mod", "lib", "main"].contains(&name) {
            module.push(name.into());
        }
        if path.is_dir() {
            read_modules(&path, &module, modules);
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            modules.entry(module).or_default().extend(code.flat_map(|line| [line, "\n"]));
        }
    }
}

/// Each path that `text` starts with, after `prefix`. A list in braces gives one for each of its items.
fn paths(prefix: Module, text: &str) -> Vec<Module> {
    if let Some(list) = text.strip_prefix('{') {
        let items = list.split('}').next().unwrap().split(',');
        return items.flat_map(|item| paths(prefix.clone(), item.trim_start())).collect();
    }
    let length = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
    let path = [prefix, vec![text[..length].into()]].concat();
    match text[length..].strip_prefix("::") {
        Some(rest) => paths(path, rest),
        None => vec![path],
    }
}

/// For each module of a crate, those that it names by `crate::` or `super::`. A name that the root re-exports counts for
/// the module that it comes from.
fn imports(source: &Path) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut modules = BTreeMap::new();
    read_modules(source, &Vec::new(), &mut modules);
    let exports: Vec<_> = modules[&Vec::new()].split("use ").skip(1).flat_map(|text| paths(Vec::new(), text)).collect();
    let module_of = |mut path: Module| {
        if !modules.contains_key(&path[..1]) {
            path = exports.iter().find(|export| export.last() == path.first()).unwrap_or(&path).clone();
        }
        while !modules.contains_key(&path) {
            path.pop();
        }
        path
    };
    let imports_of = |(module, code): (&Module, &String)| {
        let parent = module[..module.len().saturating_sub(1)].to_vec();
        let from_root = code.split("crate::").skip(1).flat_map(|text| paths(Vec::new(), text));
        let from_parent = code.split("super::").skip(1).flat_map(|text| paths(parent.clone(), text));
        (module.clone(), from_root.chain(from_parent).map(module_of).collect())
    };
    modules.iter().map(imports_of).collect()
}

/// The modules that are in a circle of siblings, or import one that is. What a child imports counts for its parents.
fn in_cycles(imports: &BTreeMap<Module, BTreeSet<Module>>) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for (from, targets) in imports {
        for to in targets {
            if let Some(fork) = from.iter().zip(to).position(|(a, b)| a != b) {
                edges.insert((from[..=fork].join("::"), to[..=fork].join("::")));
            }
        }
    }
    loop {
        let importers: BTreeSet<_> = edges.iter().map(|(from, _)| from.clone()).collect();
        let before = edges.len();
        edges.retain(|(_, to)| importers.contains(to));
        if edges.len() == before {
            return importers.into_iter().collect();
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    for folder in ["crates", "games", "tools"] {
        for package in entries(&workspace().join(folder)) {
            assert_eq!(in_cycles(&imports(&package.join("src"))), [""; 0], "in {}", package.display());
        }
    }
}

#[test]
fn a_cycle_is_found_through_a_child() {
    let module = |path: &str| path.split("::").map(String::from).collect::<Module>();
    let graph = |edges: &[(&str, &str)]| edges.iter().map(|&(from, to)| (module(from), [module(to)].into())).collect();
    assert_eq!(in_cycles(&graph(&[("a::inner", "b"), ("b", "a"), ("c", "d")])), ["a", "b"]);
    assert_eq!(in_cycles(&graph(&[("a::inner", "b"), ("b", "c"), ("a", "a::inner")])), [""; 0]);
}

#[test]
fn each_module_of_the_engine_imports_only_from_those_before_it_on_the_architecture_page() {
    let page = fs::read_to_string(workspace().join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| row |")).skip(2);
    let mut order = Vec::new();
    for line in table.take_while(|line| line.starts_with('|')) {
        let mut names = line.split('`').skip(1).step_by(2);
        let row = names.next().unwrap().trim_end_matches('/');
        order.push(row.to_string());
        order.extend(names.map(|name| format!("{row}::{name}")));
    }
    // The facade's files are one module.
    let place = |module: &Module| {
        let name = module[..module.len().min(if module[0] == "terrain" { 1 } else { 2 })].join("::");
        order.iter().position(|listed| *listed == name).unwrap_or_else(|| panic!("the page lacks `{name}`"))
    };

    let imports = imports(&workspace().join("crates/landslip/src"));
    for name in &order {
        assert!(imports.keys().any(|module| module.join("::") == *name), "there is no module `{name}`");
    }
    for (from, targets) in imports.iter().filter(|(module, _)| !module.is_empty()) {
        for to in targets.iter().filter(|module| !module.is_empty()) {
            assert!(place(to) <= place(from), "{} imports {}", from.join("::"), to.join("::"));
        }
    }
}
