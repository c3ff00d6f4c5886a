//! The system's list of mounted file systems.

use std::path::Path;

const NETWORK: &str =
    "nfs nfs4 cifs smb3 smbfs afpfs webdav afs ceph lustre gpfs beegfs 9p glusterfs sshfs ceph-fuse";

/// The kind of the innermost mount that holds `path`, if that is a network's. The list is Linux's or macOS's.
pub fn network_kind<'a>(list: &'a str, path: &Path) -> Option<&'a str> {
    let mount = |line: &'a str| match line.split_once(" on /").and_then(|(_, rest)| rest.rsplit_once(" (")) {
        Some((folder, options)) => Some((format!("/{folder}"), options.split([',', ')']).next()?)),
        None => {
            let mut fields = line.split(' ').skip(1);
            Some((fields.next()?.replace(r"\040", " "), fields.next()?.trim_start_matches("fuse.")))
        }
    };
    // Of two at one folder, the later hides the earlier.
    let around = list.lines().filter_map(mount).filter(|(folder, _)| path.starts_with(folder));
    let (_, kind) = around.max_by_key(|(folder, _)| folder.len())?;
    NETWORK.split(' ').any(|known| known == kind).then_some(kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_and_latest_mount_decides() {
        let linux = "/dev/vda / ext4 rw 0 0\nauto /home autofs rw 0 0\nnas:/ /home nfs4 rw 0 0\n\
                     tmpfs /home/a/fast tmpfs rw 0 0\na@b: /mnt/my\\040box fuse.sshfs rw 0 0\n";
        let macos = "/dev/disk3s1 on / (apfs, local)\n//a@nas/a on /Volumes/My Home (smbfs, nodev)\n";
        for (list, path, expected) in [
            (linux, "/home/a/.agentmash", Some("nfs4")),
            (linux, "/home/a/fast/.agentmash", None),
            (linux, "/homes/a", None),
            (linux, "/mnt/my box/a", Some("sshfs")),
            (macos, "/Volumes/My Home/.agentmash", Some("smbfs")),
            (macos, "/Users/a", None),
        ] {
            assert_eq!(network_kind(list, path.as_ref()), expected, "{path}");
        }
    }
}
