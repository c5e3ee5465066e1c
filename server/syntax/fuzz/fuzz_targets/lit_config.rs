//! Fuzzes the reader of lit's configuration.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| passlens_fuzz::lit_config(text));
