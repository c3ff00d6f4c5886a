//! A throwaway PostgreSQL cluster on loopback. The store's unit tests include this file too.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use super::tools::tool;

/// PostgreSQL refuses to run as root, so root runs it as `nobody`.
const NOBODY: u32 = 65534;

pub struct Postgres {
    dir: TempDir,
    port: u16,
    tls: bool,
    child: Option<Child>,
}

impl Postgres {
    pub fn start() -> Self {
        Self::new(false)
    }

    /// It takes no connection without TLS, and has a certificate for `localhost` from an authority of its own.
    pub fn with_tls() -> Self {
        Self::new(true)
    }

    fn new(tls: bool) -> Self {
        let dir = tempfile::Builder::new().prefix("agentmash-postgres-").tempdir().unwrap();
        if geteuid().is_root() {
            chown(dir.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut cluster = Self { dir, port, tls, child: None };
        cluster.run(
            tool("initdb").canonicalize().unwrap(),
            "-D data -U mash -A trust -E UTF8 --no-locale --no-sync",
        );
        if tls {
            let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
            cluster.run("openssl", &format!("{request} -subj /CN=authority -keyout ca.key -out ca.pem"));
            let leaf = "-subj /CN=localhost -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost \
                        -addext basicConstraints=CA:FALSE -keyout data/server.key -out data/server.crt";
            cluster.run("openssl", &format!("{request} {leaf}"));
            let data = cluster.dir.path().join("data");
            fs::set_permissions(data.join("server.key"), fs::Permissions::from_mode(0o600)).unwrap();
            fs::write(data.join("pg_hba.conf"), "hostssl all all 127.0.0.1/32 trust\n").unwrap();
        }
        cluster.resume();
        cluster
    }

    pub fn url(&self) -> String {
        match self.tls {
            false => format!("postgres://mash@127.0.0.1:{}/postgres", self.port),
            true => format!(
                "postgres://mash@localhost:{}/postgres?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={}",
                self.port,
                self.dir.path().join("ca.pem").display()
            ),
        }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &str) -> Command {
        let mut command = Command::new(program);
        command.args(args.split_whitespace()).env_clear().env("PATH", "/usr/bin:/bin");
        command.current_dir(self.dir.path()).stdin(Stdio::null());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn run(&self, program: impl AsRef<std::ffi::OsStr>, args: &str) {
        let output = self.command(program, args).output().unwrap();
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Starts it on the same port and data, and waits for it. After a crash that can take several tries.
    pub fn resume(&mut self) {
        let (log, began) = (self.dir.path().join("log"), Instant::now());
        let settings = format!(
            "-D data -p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c dynamic_shared_memory_type=mmap -c ssl={}",
            self.port, self.tls
        );
        loop {
            if self.child.as_mut().is_none_or(|child| child.try_wait().unwrap().is_some()) {
                let mut command = self.command(tool("postgres").canonicalize().unwrap(), &settings);
                self.child =
                    Some(command.stdout(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap());
            }
            std::thread::sleep(Duration::from_millis(100));
            let said = fs::read_to_string(&log).unwrap();
            if said.contains("ready to accept connections") {
                return;
            }
            assert!(began.elapsed() < Duration::from_secs(120), "PostgreSQL did not start: {said}");
        }
    }

    /// `kill -9` of the postmaster and of every process that it has started.
    pub fn kill(&mut self) {
        let mut child = self.child.take().unwrap();
        // Once it is stopped it can neither start a process nor reap one, so the ids below stay its children's.
        kill_process(Pid::from_child(&child), Signal::STOP).unwrap();
        let listed =
            Command::new("ps").args(["-o", "pid=", "--ppid", &child.id().to_string()]).output().unwrap();
        for id in String::from_utf8_lossy(&listed.stdout).split_whitespace() {
            let _ = kill_process(Pid::from_raw(id.parse().unwrap()).unwrap(), Signal::KILL);
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child
            && matches!(child.try_wait(), Ok(None))
        {
            let _ = kill_process(Pid::from_child(child), Signal::QUIT);
            let _ = child.wait();
        }
    }
}
