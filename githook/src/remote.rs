//! Telling when two remotes are the same repository.

use std::path::{Path, PathBuf};

use crate::Checkout;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remote {
    /// `host/path`, the same for every way of spelling the address, and without credentials.
    Hosted(String),
    /// The common git directory of a repository on this machine.
    Local(PathBuf),
}

/// `top` is the checkout that a relative path starts from.
pub fn identify(url: &str, top: &Path) -> Option<Remote> {
    if let Some(name) = hosted(url) {
        return Some(Remote::Hosted(name));
    }
    let path = top.join(analysis::path::native(url.strip_prefix("file://").unwrap_or(url)));
    let bare = PathBuf::from(format!("{}.git", path.display()));
    let path = crate::canonical(path).or_else(|_| crate::canonical(bare)).ok()?;
    Some(Remote::Local(Checkout::at(&path).map_or(path, |checkout| checkout.common_dir)))
}

/// Whether `url` means the same repository to everyone, unlike a shorthand such as `work:shop`.
pub fn is_full_address(url: &str) -> bool {
    hosted(url).is_some_and(|name| name.split('/').next().is_some_and(|host| host.contains('.')))
}

/// `gix::url` cannot stand in here. It finds no host behind a remote helper (`hg::https://…`), and refuses
/// addresses that git takes, such as one with a space, so those clones would lose their room's alias.
fn hosted(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?;
    // The port differs between ssh and https for one repository.
    let host =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(host, _)| host);
    let path = path.trim_matches('/');
    Some(format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::hosted;

    #[test]
    fn spellings_of_one_address_agree() {
        for url in [
            "git@Example.com:team/Shop.git",
            "https://user:secret@example.com/team/shop",
            "ssh://git@example.com:2222/team/shop.git/",
            "example.com:/team/shop",
        ] {
            assert_eq!(hosted(url).as_deref(), Some("example.com/team/shop"), "{url}");
        }
    }

    /// Rooms are found by these names, so a change to any of them would part a clone from its room.
    #[test]
    fn unusual_addresses_keep_their_names() {
        for (url, name) in [
            ("https://dev.example.com/org/My%20Shop/_git/shop", "dev.example.com/org/my%20shop/_git/shop"),
            ("ssh://git@example.com/team/My Shop.git", "example.com/team/my shop"),
            ("https://user:100%@example.com/shop", "example.com/shop"),
            ("https://bücher.example/shop", "bücher.example/shop"),
            ("hg::https://example.com/shop", "example.com/shop"),
            ("gcrypt::git@example.com:shop", "gcrypt/:git@example.com:shop"),
            ("ssh://git@[::1]:2222/~alice/shop", "[::1]/~alice/shop"),
            ("work:shop", "work/shop"),
        ] {
            assert_eq!(hosted(url).as_deref(), Some(name), "{url}");
        }
    }

    #[test]
    fn paths_are_not_hosts() {
        for url in ["/srv/shop.git", "../shop", "file:///srv/shop", "./a:b", "C:/shop"] {
            assert_eq!(hosted(url), None, "{url}");
        }
    }
}
