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

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = decode::decode(bytes, true);
    if let Ok((text, encoding)) = decode::decode(bytes, false) {
        assert_eq!(encoding.encode(&text), bytes);
    }
    let text = String::from_utf8_lossy(bytes);

    let mut stream = bytes;
    while framing::read(&mut stream).is_some() {}

    if let Ok(script) = test_command::with_path(&text, "/a b") {
        assert!(script.contains("'/a b'") || script.contains('$'));
    }
});
