# shellcheck shell=bash
# Git LFS, which wants the post-commit file to itself.

# shellcheck disable=SC2034 # tests/run reads it.
tests=real_lfs

prepare() {
    need_conda_package git-lfs 3.7.1
}
