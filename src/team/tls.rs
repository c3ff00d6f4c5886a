//! The TLS of every connection that the binary opens: to a server, a webhook or PostgreSQL.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds wherever a C compiler does")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The system's authorities, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`. Reading them takes milliseconds.
pub fn authorities() -> Vec<CertificateDer<'static>> {
    rustls_native_certs::load_native_certs().certs
}
