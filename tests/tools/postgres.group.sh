# shellcheck shell=bash
# PostgreSQL's programs, from which tests start throwaway clusters, and OpenSSL for those clusters' certificates.

# shellcheck disable=SC2034 # tests/run reads it.
tests=on_postgres

prepare() {
    need_program openssl openssl
    need_program ps procps
    # Debian keeps initdb off the PATH, so one of its wrappers stands for the package.
    command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
        need_program pg_createcluster postgresql
    local program
    for program in initdb postgres; do
        link_tool "$program" "$(command -v "$program" || true)" /usr/lib/postgresql/*/bin/"$program"
    done
}
