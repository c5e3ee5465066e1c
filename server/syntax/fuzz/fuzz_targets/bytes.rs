//! Fuzzes three small readers that are private to their crates: of a file's encoding, of LSP's
//! framing, and of the command of `bisect --test`.

#![no_main]
#![allow(dead_code)]

#[path = "../../../engine/src/files/decode.rs"]
mod decode;
#[path = "../../../passlens/src/lsp/framing.rs"]
mod framing;
#[path = "../../../engine/src/investigate/test_command.rs"]
mod test_command;

/// Stands in for the engine's, which `decode` names.
#[derive(Clone, Copy, PartialEq)]
enum Language {
    Ir,
    Pipeline,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    decode::decode(bytes.to_vec(), Language::Ir);
    let (text, encoding) = decode::decode(bytes.to_vec(), Language::Pipeline);
    if matches!(
        encoding,
        decode::Encoding::Utf8 | decode::Encoding::Utf8WithBom
    ) {
        assert_eq!(encoding.encode(&text), bytes);
    }

    let mut stream = bytes;
    while framing::read(&mut stream).is_some() {}

    if let Ok(script) = test_command::with_path(&text, "/a b") {
        assert!(script.contains("'/a b'") || script.contains('$'));
    }
});
