//! A PostgreSQL URL, and the TLS that it asks for.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::team::tls;

#[derive(Clone)]
pub struct Target {
    pub config: Config,
    pub tls: MakeRustlsConnect,
}

/// The driver's settings, and the file of `sslrootcert`, which the driver does not know.
///
/// TLS always verifies the certificate and the host name, so libpq's stricter modes are all `require`.
/// Unless the URL says otherwise it is required for any host but this one.
fn parse(url: &str) -> Result<(Config, Option<String>)> {
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let (mut mode, mut roots, mut kept) = (None, None, Vec::new());
    for pair in query.split('&') {
        match form_urlencoded::parse(pair.as_bytes()).next() {
            Some((name, value)) if name == "sslmode" => mode = Some(value),
            Some((name, value)) if name == "sslrootcert" => roots = Some(value.into_owned()),
            Some(_) => kept.push(pair),
            None => {}
        }
    }
    let mut config: Config = format!("{base}?{}", kept.join("&")).parse()?;
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    let local =
        config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(|ip| ip.is_loopback());
    config.ssl_mode(match mode.as_deref() {
        None if local && roots.is_none() => SslMode::Disable,
        Some("disable") => SslMode::Disable,
        Some("prefer") => SslMode::Prefer,
        None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
        Some(_) => bail!("sslmode must be disable, prefer, require, verify-ca or verify-full"),
    });
    config.application_name("agentmash").keepalives_idle(Duration::from_secs(30));
    Ok((config, roots.filter(|roots| roots != "system")))
}

impl Target {
    pub fn new(url: &str) -> Result<Self> {
        let (config, file) = parse(url)?;
        let mut roots = rustls::RootCertStore::empty();
        if let Some(file) = file {
            let certificates =
                CertificateDer::pem_file_iter(&file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            roots.add_parsable_certificates(certificates.with_context(|| format!("cannot read {file}"))?);
        } else if config.get_ssl_mode() != SslMode::Disable {
            roots.add_parsable_certificates(tls::authorities());
        }
        let tls = rustls::ClientConfig::builder_with_provider(tls::provider())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }
}

/// Adds the way out to a refused certificate, which `psql` may well accept from the same URL.
pub fn explained(error: tokio_postgres::Error) -> anyhow::Error {
    let error = anyhow::Error::from(error);
    let refusal = |cause: &(dyn std::error::Error + 'static)| {
        let inner = cause.downcast_ref::<std::io::Error>().and_then(|error| error.get_ref()?.downcast_ref());
        matches!(inner, Some(rustls::Error::InvalidCertificate(_)))
    };
    if !error.chain().any(refusal) {
        return error;
    }
    error.context(
        "unlike psql, agentmash checks the certificate and the host name in every sslmode: name the certificate's \
         authority with sslrootcert=FILE in the URL, and use a host name that the certificate has",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_required_away_from_this_machine() {
        let mode = |url| parse(url).unwrap().0.get_ssl_mode();
        assert_eq!(mode("postgres://u@db.example.com/d"), SslMode::Require);
        assert_eq!(mode("postgres://u@db.example.com/d?sslmode=disable"), SslMode::Disable);
        assert_eq!(mode("postgres://u@127.0.0.1/d"), SslMode::Disable);
        assert_eq!(mode("postgres://u@localhost/d?sslmode=verify-full&connect_timeout=3"), SslMode::Require);
        assert_eq!(mode("postgres://u@localhost/d?sslrootcert=ca.pem"), SslMode::Require);
        assert!(parse("postgres://u@localhost/d?sslmode=maybe").is_err());
    }
}
