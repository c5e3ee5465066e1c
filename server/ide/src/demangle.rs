//! Turns the mangled names of C++ and Rust into those of the source.

use cpp_demangle::DemangleOptions;

/// Returns the source's name for a global, such as `@_Z3dotPfi`, if that is mangled. A C++
/// function comes with its parameters.
pub fn signature(global: &str) -> Option<String> {
    demangle(global, &DemangleOptions::new())
}

/// Returns the source's name for a function without its parameters, or else `global` itself.
pub fn short(global: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    demangle(global, &options).unwrap_or_else(|| global.to_owned())
}

/// Whether the user means this global by `typed`, which may be its name with or without the `@`,
/// or its name in the source with or without parameters and leading namespaces.
pub fn is_named(global: &str, typed: &str) -> bool {
    let is_last_part = |name: String| {
        let start = name.strip_suffix(typed);
        start.is_some_and(|it| it.is_empty() || it.ends_with("::"))
    };
    global == typed
        || bare(global) == typed
        || signature(global).is_some_and(|it| is_last_part(it) || is_last_part(short(global)))
}

fn bare(global: &str) -> &str {
    global.trim_start_matches('@').trim_matches('"')
}

fn demangle(global: &str, options: &DemangleOptions) -> Option<String> {
    let name = Some(bare(global)).filter(|it| it.starts_with("_Z") || it.starts_with("_R"))?;
    // Rust's older scheme is also valid C++, but has escapes and ends in a hash.
    if let Ok(path) = rustc_demangle::try_demangle(name) {
        return Some(format!("{path:#}"));
    }
    cpp_demangle::Symbol::new(name).ok()?.demangle(options).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_both_languages_are_demangled_and_found() {
        let cpp = "@_ZN4math3dotEPKfi";
        assert_eq!(signature(cpp).unwrap(), "math::dot(float const*, int)");
        assert_eq!(short(cpp), "math::dot");
        let rust = r#"@"_ZN1d3dot28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE""#;
        assert_eq!(short(rust), "d::dot::{{closure}}");
        assert_eq!(short("@_Zebra"), "@_Zebra");
        for typed in [cpp, &cpp[1..], "math::dot", "dot", "dot(float const*, int)"] {
            assert!(is_named(cpp, typed), "{typed}");
        }
        assert!(!is_named(cpp, "ot") && !is_named("@redot", "dot"));
    }
}
