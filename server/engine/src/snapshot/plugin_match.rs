//! Matches the libraries that a RUN line names to the user's plugins, by their file names.
//!
//! A test names a library in some build folder. Only the user's own path is ever put in its place.

use std::path::{Path, PathBuf};

use passlens_syntax::lit::UNKNOWN;
use passlens_syntax::{Invocation, InvocationKind, PluginArgument, Unsupported};
use passlens_worker::FileStamp;

use crate::settings::Settings;

/// Marks the invocation as unsupported if a path with an unknown substitution matches no plugin.
pub(crate) fn match_plugins(invocation: &mut Invocation, settings: &Settings) {
    if invocation.kind != InvocationKind::RunLine {
        return;
    }
    for plugin in &mut invocation.plugins {
        if let (Err(why), None) = (match_plugin(plugin, settings), &invocation.unsupported) {
            (invocation.unsupported, invocation.needs_setting) = (Some(why), true);
        }
    }
    for plugin in invocation
        .upstream
        .iter_mut()
        .flat_map(|it| &mut it.plugins)
    {
        if match_plugin(plugin, settings).is_err() {
            invocation.unsupported.get_or_insert_with(|| Unsupported {
                span: invocation.anchor,
                reason: "its input comes from a command whose plugin is not found".to_owned(),
            });
        }
    }
}

fn match_plugin(plugin: &mut PluginArgument, settings: &Settings) -> Result<(), Unsupported> {
    let candidates = candidates(plugin, settings);
    match candidates[..] {
        [only] => plugin.path = only.clone(),
        _ if is_partly_known(&plugin.path) => return Err(unmatched(plugin, &candidates)),
        _ => {}
    }
    Ok(())
}

fn candidates<'a>(plugin: &PluginArgument, settings: &'a Settings) -> Vec<&'a PathBuf> {
    let path = &plugin.path;
    let mut allowed = settings.plugins.iter().chain(&settings.allowed_plugins);
    // A line that spells out the path of a file means that file.
    if path.exists()
        && (!plugin.is_from_suite || allowed.any(|it| FileStamp::of(it) == FileStamp::of(path)))
    {
        return Vec::new();
    }
    let mut found: Vec<&PathBuf> = Vec::new();
    for candidate in &settings.plugins {
        let is_new = found
            .iter()
            .all(|it| FileStamp::of(it) != FileStamp::of(candidate));
        if is_new && fits(&file_name(path), &file_name(candidate)) {
            found.push(candidate);
        }
    }
    let shared_folders = |other: &Path| {
        let pairs = path.iter().rev().zip(other.iter().rev()).skip(1);
        pairs.take_while(|(one, other)| one == other).count()
    };
    let most = found.iter().map(|it| shared_folders(it)).max();
    found.retain(|it| Some(shared_folders(it)) == most);
    found
}

fn unmatched(plugin: &PluginArgument, candidates: &[&PathBuf]) -> Unsupported {
    let name = file_name(&plugin.path);
    // What is unknown at the end of a library's name is its extension.
    let name = match name.strip_suffix(UNKNOWN) {
        Some(stem) => format!("{stem}{}", std::env::consts::DLL_SUFFIX),
        None => name,
    };
    let reason = match candidates {
        [one, other, ..] => format!(
            "its plugin {name} could be {} or {}\nName only one of them with `--plugin` or in the \
             `plugins` setting.",
            one.display(),
            other.display()
        ),
        _ => format!(
            "passlens does not know where the plugin {name} is\nBuild it, and name it with \
             `--plugin PATH/{name}` or in the `plugins` setting."
        ),
    };
    let span = plugin.span;
    Unsupported { span, reason }
}

/// Whether a file name fits one with unknown parts. An unknown end can only be an extension, so
/// that `libMBA%ext` is not `libMBAAdd.so`.
fn fits(pattern: &str, name: &str) -> bool {
    let (pattern, name) = match pattern.strip_suffix(UNKNOWN) {
        Some(stem) => (stem, name.rsplit_once('.').map_or(name, |it| it.0)),
        None => (pattern, name),
    };
    let Some((first, others)) = pattern.split_once(UNKNOWN) else {
        return pattern == name;
    };
    let (middle, last) = others.rsplit_once(UNKNOWN).unwrap_or(("", others));
    let between = name
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let mut parts = middle.split(UNKNOWN);
    let rest =
        between.and_then(|it| parts.try_fold(it, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some()
}

fn is_partly_known(path: &Path) -> bool {
    path.to_string_lossy().contains(UNKNOWN) && !path.exists()
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_fits_only_where_its_known_parts_do() {
        for (pattern, name, expected) in [
            ("libA.so", "libA.so", true),
            ("libA.so", "libAB.so", false),
            ("libA…", "libA.so", true),
            ("libA…", "libAB.so", false),
            ("…A-….so", "libA-22.so", true),
            ("…A-….so", "libB-22.so", false),
            ("libA-……", "libA-22.so", true),
        ] {
            assert_eq!(super::fits(pattern, name), expected, "{pattern} {name}");
        }
    }
}
