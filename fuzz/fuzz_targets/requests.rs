//! Any bytes as a request log. What stands before a NUL is its `format`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (format, log) = match bytes.iter().position(|&byte| byte == 0) {
        Some(end) => (str::from_utf8(&bytes[..end]).ok(), &bytes[end + 1..]),
        None => (None, bytes),
    };
    // The library has this entry only when `cargo fuzz` builds it.
    #[cfg(fuzzing)]
    mmuscope::read_request_log(log, format);
    #[cfg(not(fuzzing))]
    let _ = (log, format);
});
