//! JavaScript and TypeScript specifiers, resolved as the compiler does.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use analysis::path::below;
use encoding_rs::UTF_8;
use oxc_resolver::{
    FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};
use serde::de::IgnoredAny;

use super::packages::{Members, Packages};
use super::{Files, Kind, Module, built, folders, join, packages, read_small};

pub struct Modules {
    tree: Installed,
    resolver: ResolverGeneric<Installed>,
}

impl Modules {
    pub fn new(files: &Arc<Files>, packages: &Packages) -> Self {
        let tree = Installed(Arc::new((files.clone(), packages.clone())));
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: ["import", "require", "node"].map(String::from).into(),
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        Self { resolver: ResolverGeneric::new_with_file_system(tree.clone(), options), tree }
    }

    /// Drops what it has learned of which files there are.
    pub fn forget(&self) {
        self.resolver.clear_cache();
    }

    pub fn find(&self, files: &Files, from: &str, specifier: &str) -> Module {
        let Ok(found) = self.resolver.resolve_dts(files.top.join(from), specifier) else {
            let is_member =
                || self.tree.workspace().iter().any(|(name, _)| name == packages::split(specifier).0);
            let is_outside = is_external(files, from, specifier) && !is_member();
            return if is_outside { Module::External } else { Module::Unknown };
        };
        let real = githook::resolve_links(&self.tree.real(found.path()));
        let Some(path) = below(&files.top, &real) else {
            return Module::External;
        };
        if path.split('/').any(|part| part == "node_modules") {
            return Module::External;
        }
        // The compiler stops at a declaration file, but what runs is the script beside it.
        let script = [(".d.ts", ".js"), (".d.mts", ".mjs"), (".d.cts", ".cjs")]
            .into_iter()
            .find_map(|(types, script)| Some(format!("{}{script}", path.strip_suffix(types)?)));
        match script.filter(|script| files.has(script)) {
            Some(script) => Module::Twins(path, script),
            None => Module::Files(vec![path]),
        }
    }
}

/// Whether a specifier that leads to no file is one of Node's, or a dependency that is not installed.
fn is_external(files: &Files, from: &str, specifier: &str) -> bool {
    let (name, _) = packages::split(specifier);
    let manifests = folders(from).filter_map(|folder| packages::manifest(files, folder));
    let is_published = |range: &str| !range.starts_with("workspace:") && packages::linked(range).is_none();
    let is_dependency = |manifest: serde_json::Value| {
        packages::DEPENDENCIES.iter().filter_map(|list| manifest[list][name].as_str()).any(is_published)
    };
    specifier.contains(':')
        || nodejs_built_in_modules::is_nodejs_builtin_module(specifier)
        || manifests.into_iter().any(is_dependency)
}

/// The working tree as it would be with its workspace packages installed, and built by copying their source.
#[derive(Clone)]
struct Installed(Arc<(Arc<Files>, Packages)>);

impl Installed {
    fn workspace(&self) -> Members {
        self.0.1.of(&self.0.0)
    }

    /// The file that stands in for `path`.
    fn real(&self, path: &Path) -> PathBuf {
        let files = &self.0.0;
        let compiled = || built::compiled_from(files, &below(&files.top, path)?);
        self.in_workspace(path).or_else(compiled).map_or_else(|| path.to_owned(), |path| files.top.join(path))
    }

    fn in_workspace(&self, path: &Path) -> Option<String> {
        let files = &self.0.0;
        let inside = below(&files.top, path)?;
        let (above, specifier) = inside.rsplit_once("node_modules/")?;
        let (name, inner) = packages::split(specifier);
        let members = self.workspace();
        let (_, folder) = members.iter().find(|(known, _)| known == name)?;
        // A copy from a registry is another package of the same name.
        let is_linked = match files.top.join(above).join("node_modules").join(name).symlink_metadata() {
            Ok(entry) => entry.is_symlink(),
            Err(_) => above.is_empty(),
        };
        is_linked.then(|| built::source_of(files, folder, inner).unwrap_or_else(|| join(folder, inner)))
    }
}

impl FileSystem for Installed {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = read_small(&self.real(path))?;
        // A half-typed manifest would make every specifier below it fail.
        let is_json = || serde_json::from_str::<IgnoredAny>(&UTF_8.decode_with_bom_removal(&bytes).0).is_ok();
        Ok(if path.ends_with("package.json") && !is_json() { b"{}".to_vec() } else { bytes })
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let (files, real) = (&self.0.0, self.real(path));
        let Some(name) = below(&files.top, &real) else {
            return real.metadata().map(|found| FileMetadata::new(found.is_file(), found.is_dir(), false));
        };
        if let Some(kind) = files.kind(&name) {
            return Ok(FileMetadata::new(kind == Kind::File, kind == Kind::Folder, false));
        }
        let inner = Path::new(&name);
        let holds_packages = inner
            .strip_prefix("node_modules")
            .is_ok_and(|scope| self.workspace().iter().any(|(name, _)| Path::new(&name).starts_with(scope)));
        let is_unbuilt = real != path
            && real.extension().is_none()
            && inner.iter().any(|part| built::FOLDERS.iter().any(|built| part == *built));
        let is_folder = holds_packages
            || is_unbuilt
            || files.assumed.iter().any(|assumed| Path::new(assumed).starts_with(inner));
        is_folder.then(|| FileMetadata::new(false, true, false)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(path.read_link()?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        githook::canonical(self.real(path))
    }
}
