//! The cryptography that clients of S3 and of pprof use.

/// Call it before making a client. A program that embeds this one may have chosen already.
pub fn install() {
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange, as the manual says")]
    rustls::crypto::ring::default_provider().install_default().ok();
}
