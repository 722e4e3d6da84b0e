//! Which proxy the environment asks for. One that cannot be used is an error, never a direct connection.

use super::Address;
use anyhow::{Context, Result};
use std::ffi::OsString;
use ureq::{Proxy, ProxyProtocol};

/// The proxy for an address, where `variable` reads the environment.
pub fn for_address(address: &Address, variable: impl Fn(&str) -> Option<OsString>) -> Result<Option<Proxy>> {
    let setting = |name: &'static str| {
        let value = [name.to_lowercase(), name.to_owned()].into_iter().filter_map(|name| variable(&name));
        value.map(|value| value.to_string_lossy().trim().to_owned()).find(|value| !value.is_empty())
    };
    if address.is_loopback() || is_exempt(address, &setting("NO_PROXY").unwrap_or_default())? {
        return Ok(None);
    }
    // Someone who has named a proxy for only the other scheme still does not want a direct connection.
    let names = match address.is_https() {
        true => ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"],
        false => ["HTTP_PROXY", "ALL_PROXY", "HTTPS_PROXY"],
    };
    let Some((name, value)) = names.into_iter().find_map(|name| Some((name, setting(name)?))) else { return Ok(None) };
    // With socks5h the proxy looks the name up, so that the local resolver learns nothing either.
    let value = match value.split_once("://") {
        Some(("socks" | "socks5", rest)) => format!("socks5h://{rest}"),
        _ => value,
    };
    let unusable = || format!("{name} is not the address of an HTTP or SOCKS proxy, so nothing is sent");
    Proxy::new(&value).ok().with_context(unusable).map(Some)
}

/// ureq matches `NO_PROXY` only as part of a proxy, so one is built that is never connected to.
fn is_exempt(address: &Address, hosts: &str) -> Result<bool> {
    let matcher = hosts.split(',').fold(Proxy::builder(ProxyProtocol::Http), |proxy, host| proxy.no_proxy(host.trim()));
    Ok(matcher.build()?.is_no_proxy(&address.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(address: &str, environment: &[(&str, &str)]) -> Result<Option<String>> {
        let variable = |name: &str| environment.iter().find(|set| set.0 == name).map(|set| set.1.into());
        let proxy = for_address(&address.parse()?, variable)?;
        Ok(proxy.map(|proxy| format!("{} {}", proxy.protocol(), proxy.host())))
    }

    #[test]
    fn the_scheme_s_own_variable_comes_first_and_any_is_better_than_none() -> Result<()> {
        let both = [("ALL_PROXY", "socks5://all:1"), ("https_proxy", "http://secure:1")];
        assert_eq!(chosen("https://example.org", &both)?.as_deref(), Some("HTTP secure"));
        assert_eq!(chosen("http://example.org", &both)?.as_deref(), Some("SOCKS5h all"));
        assert_eq!(chosen("http://example.org", &both[1..])?.as_deref(), Some("HTTP secure"));
        assert_eq!(chosen("https://example.org", &[("HTTPS_PROXY", "")])?, None);
        Ok(())
    }

    #[test]
    fn only_loopback_and_exempt_hosts_go_direct() -> Result<()> {
        let environment = [("ALL_PROXY", "gopher://old:1"), ("no_proxy", "nas, .home.example")];
        for direct in ["http://localhost:1", "http://[::1]/", "http://nas/x", "https://a.home.example"] {
            assert_eq!(chosen(direct, &environment)?, None, "{direct}");
        }
        assert!(chosen("https://example.org", &environment).unwrap_err().to_string().contains("ALL_PROXY"));
        Ok(())
    }
}
