//! Fuzzes the parser of `.mir` files.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| passlens_fuzz::mir(text));
