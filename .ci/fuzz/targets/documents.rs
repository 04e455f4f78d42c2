#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pite_assets::fuzzing::fuzz_documents(bytes));
