#!/bin/sh
# Installs tfguard for one user, and records what it added so that --uninstall can take it out.
set -eu

# scripts/release fills this in, in the copy that it publishes.
RELEASE_URL=''

usage() {
  cat <<'END'
Usage: install.sh [OPTION...]

  --url BASE       Download this machine's archive from the release at BASE, and verify it
  --from FILE      Install this binary, or this release archive with its .sha256 beside it
  --prefix DIR     Install below DIR. Default: ~/.local
  --link           Add a `terraform` link, for scripts and Makefiles
  --alias[=SHELL]  Add `alias terraform=tfguard` for bash, zsh or fish. Default: $SHELL
  --uninstall      Remove what this script added below the prefix, and the alias

With neither --url nor --from, a release's copy of this script installs that release,
and a checkout's copy builds the checkout with cargo.
END
}

MARK='# added by the tfguard installer'
say() { printf 'install.sh: %s\n' "$1" >&2; }
die() { say "$1" && exit 1; }
quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

record() { grep -qxF "$1 $2" "$records" || printf '%s %s\n' "$1" "$2" >>"$records"; }
is_recorded() { grep -qxF "$1 $2" "$records"; }

has_program() { command -v "$1" >/dev/null; }
last_line_first() { sed '1!G;h;$!d' "$1"; }

# Notes how to put a path back, before this run changes it.
keep() {
  kept_count=$((kept_count + 1))
  if [ -f "$1" ]; then
    cp -p "$1" "$scratch/kept-$kept_count"
    printf '%s %s\n' "kept-$kept_count" "$1" >>"$scratch/changes"
  elif [ ! -e "$1" ] && [ ! -L "$1" ]; then
    printf '%s %s\n' new "$1" >>"$scratch/changes"
  fi
}

undo_changes() {
  last_line_first "$scratch/changes" | while IFS= read -r entry; do
    path=${entry#* }
    copy=$scratch/${entry%% *}
    if [ "${entry%% *}" != new ]; then
      cmp -s "$copy" "$path" || cat "$copy" >"$path"
    elif [ -d "$path" ]; then
      rmdir "$path"
    elif [ -e "$path" ] || [ -L "$path" ]; then
      rm -f "$path"
    fi
  done
}

finish() {
  status=$?
  set +e
  trap '' HUP INT TERM
  if [ "$status" != 0 ] && [ -s "$scratch/changes" ]; then
    undo_changes
    say "the install failed, and what it had changed is put back"
  fi
  rm -rf "$scratch"
  exit "$status"
}

make_folder() {
  [ ! -d "$1" ] || return 0
  make_folder "$(dirname "$1")"
  keep "$1"
  mkdir "$1"
  record folder "$1"
}

# put MODE SOURCE DESTINATION. Renamed into place, so that a tfguard that is running keeps its file.
put() {
  [ ! -d "$3" ] || die "$3 is a folder"
  make_folder "$(dirname "$3")"
  record file "$3"
  keep "$3"
  keep "$3.new"
  cp "$2" "$3.new"
  chmod "$1" "$3.new"
  mv -f "$3.new" "$3"
}

put_output() {
  destination=$1
  shift
  "$binary" "$@" >"$scratch/output"
  put 644 "$scratch/output" "$destination"
}

# unpack ARCHIVE CHECKSUM NAME
unpack() {
  if has_program sha256sum; then sum=$(sha256sum <"$1"); else sum=$(shasum -a 256 <"$1"); fi
  [ "${sum%% *}" = "$2" ] || die "$3 does not match its checksum"
  mkdir "$scratch/archive"
  tar -xzf - -C "$scratch/archive" --strip-components=1 <"$1"
  mv "$scratch/archive/tfguard" "$binary"
}

# fetch NAME. Alpine has wget and no curl.
fetch() {
  if has_program curl; then
    curl -fsSL --retry 2 --connect-timeout 30 -o "$scratch/$1" -- "$url/$1" || die "cannot download $shown_url/$1"
  elif has_program wget; then
    wget -q -O "$scratch/$1" -- "$url/$1" || die "cannot download $shown_url/$1"
  else
    die "downloading needs curl or wget"
  fi
}

download() {
  url=${url%/}
  shown_url=$(printf %s "$url" | sed 's|://[^/]*@|://|')
  machine=$(uname -m | sed 's/^arm64$/aarch64/')
  case $(uname -s) in
  Linux) target="$machine-unknown-linux-[a-z]*" ;;
  Darwin) target=$machine-apple-darwin ;;
  *) die "tfguard runs on Linux and macOS, not on $(uname -s); on Windows, use WSL" ;;
  esac
  fetch SHA256SUMS
  listed=$(grep "^[0-9a-f]\{64\}  tfguard-[0-9A-Za-z.+-]*-$target\.tar\.gz\$" "$scratch/SHA256SUMS" | head -n 1)
  [ -n "$listed" ] || die "$shown_url/SHA256SUMS lists no archive for $(uname -s) on $(uname -m)"
  name=${listed##* }
  fetch "$name"
  unpack "$scratch/$name" "${listed%% *}" "$shown_url/$name"
}

copy_or_unpack() {
  case $from in
  *.tar.gz | *.tgz)
    [ -f "$from.sha256" ] || die "$from.sha256 is missing, so the archive cannot be verified"
    unpack "$from" "$(head -c 64 "$from.sha256")" "$from"
    ;;
  *)
    cp -- "$from" "$binary"
    chmod +x "$binary"
    ;;
  esac
}

build() {
  has_program cargo || die "building needs cargo; install Rust, or name a release with --url"
  PATH=$scratch/bin:$PATH cargo install --locked --path "$here" --root "$scratch"
  mv "$scratch/bin/tfguard" "$binary"
}

obtain_binary() {
  binary=$scratch/tfguard
  if [ -n "$from" ]; then
    copy_or_unpack
  elif [ -n "$url" ]; then
    download
  elif [ -n "$here" ] && [ -f "$here/tfguard" ] && [ -f "$here/LICENSE" ]; then
    # This script lies in an unpacked archive.
    from=$here/tfguard
    copy_or_unpack
  elif [ -n "$RELEASE_URL" ]; then
    url=$RELEASE_URL
    download
  elif [ -n "$here" ] && [ -f "$here/Cargo.toml" ]; then
    build
  else
    die "this copy knows no release; name one with --url, or a binary or an archive with --from"
  fi
  "$binary" about 2>/dev/null | grep -q '^tfguard ' || die "${from:-this build} is not a tfguard that runs on this machine"
}

# A bash login shell reads the first of these that exists, and not .bashrc.
bash_login_file() {
  for file in .bash_profile .bash_login; do
    if [ -e "$HOME/$file" ]; then
      printf '%s\n' "$HOME/$file"
      return
    fi
  done
  printf '%s\n' "$HOME/.profile"
}

# Sets `startup` and `line`. An alias hides Terraform's completions, so the line restores them.
# zsh completes what an alias stands for, so a function gives the program's path a plain name.
word_alias() {
  program=$(quote "$prefix/bin/tfguard")
  line="alias terraform=tfguard; tfguard() { $program \"\$@\"; }"
  case $1 in
  bash)
    startup=$HOME/.bashrc
    # Other shells read .profile too.
    line="$line; [ -z \"\${BASH_VERSION-}\" ] || complete -C tfguard terraform"
    ;;
  zsh)
    startup=${ZDOTDIR:-$HOME}/.zshrc
    line="$line; autoload -Uz compinit bashcompinit; (( \$+functions[compdef] )) || compinit -i"
    line="$line; bashcompinit; complete -C tfguard tfguard"
    ;;
  fish)
    startup=${XDG_CONFIG_HOME:-$HOME/.config}/fish/config.fish
    line="alias terraform=tfguard; function tfguard; $program \$argv; end"
    line="$line; complete -c terraform -a '(COMP_LINE=(commandline -cp) tfguard)'"
    ;;
  *) die "--alias knows bash, zsh and fish, not '$1'; name one, as in --alias=bash" ;;
  esac
}

# Writes through the file's name, as it may be a link into a repository of dotfiles.
remove_alias() {
  [ -f "$1" ] && grep -q "$MARK\$" "$1" || return 0
  grep -av "$MARK\$" "$1" >"$scratch/startup" || [ $? = 1 ]
  if is_recorded newline "$1" && tail -n 1 "$1" | grep -q "$MARK\$"; then
    printf %s "$(cat "$scratch/startup")" >"$1"
  else
    cat "$scratch/startup" >"$1"
  fi
}

add_alias_to() {
  if [ -f "$1" ] && grep -qxF "$line $MARK" "$1"; then return; fi
  make_folder "$(dirname "$1")"
  keep "$1"
  if [ ! -e "$1" ]; then
    record empty "$1"
    touch "$1"
  fi
  remove_alias "$1"
  if [ -n "$(tail -c 1 "$1")" ]; then
    record newline "$1"
    echo >>"$1"
  fi
  record alias "$1"
  printf '%s %s\n' "$line" "$MARK" >>"$1"
  say "added the alias to $1; it holds in new shells"
}

is_our_link() { [ "$(readlink "$1")" = tfguard ]; }

install_all() {
  link=$prefix/bin/terraform
  if $wants_link && { [ -e "$link" ] || [ -L "$link" ]; } && ! is_our_link "$link"; then
    die "$link is not tfguard's, so it stays; use another --prefix that comes before it on PATH, or --alias"
  fi
  [ -z "$alias_shell" ] || word_alias "$alias_shell"
  obtain_binary
  make_folder "$(dirname "$manifest")"
  put 755 "$binary" "$prefix/bin/tfguard"
  put_output "$prefix/share/man/man1/tfguard.1" about --man
  put_output "$prefix/share/bash-completion/completions/tfguard" completions bash
  put_output "$prefix/share/zsh/site-functions/_tfguard" completions zsh
  put_output "$prefix/share/fish/vendor_completions.d/tfguard.fish" completions fish
  if $wants_link && ! is_our_link "$link"; then
    keep "$link"
    ln -s tfguard "$link"
  fi
  if $wants_link; then record link "$link"; fi
  if [ -n "$alias_shell" ]; then add_alias_to "$startup"; fi
  if [ "$alias_shell" = bash ]; then add_alias_to "$(bash_login_file)"; fi
  keep "$manifest"
  cp "$records" "$manifest"
  say "installed $prefix/bin/tfguard"
  case :$PATH: in
  *:"$prefix/bin":* | *:"$prefix/bin/":*)
    found=$(command -v terraform || true)
    if $wants_link && ! is_our_link "$found"; then
      say "$found comes before $prefix/bin on PATH, so scripts still get it; move $prefix/bin to the front"
    fi
    ;;
  *) say "$prefix/bin is not on PATH; add it with: export PATH=$(quote "$prefix/bin"):\"\$PATH\"" ;;
  esac
}

uninstall_all() {
  [ -f "$manifest" ] || die "this script has installed nothing below $prefix"
  rm "$manifest"
  # The newest record first, so that a folder is empty by its turn.
  last_line_first "$records" | while IFS= read -r entry; do
    path=${entry#* }
    case ${entry%% *} in
    file) rm -f "$path" ;;
    link) if is_our_link "$path"; then rm "$path"; fi ;;
    alias) remove_alias "$path" ;;
    empty) [ -s "$path" ] || rm -f "$path" ;;
    folder) rmdir "$path" 2>/dev/null || true ;;
    esac
  done
  say "removed tfguard from $prefix"
}

read_options() {
  from='' url='' prefix='' alias_shell='' wants_link=false action=install_all
  while [ $# -gt 0 ]; do
    case $1 in
    --from | --prefix | --url)
      [ -n "${2:-}" ] || die "$1 needs a value"
      option="$1=$2"
      shift
      ;;
    *) option=$1 ;;
    esac
    shift
    case $option in
    --from=?*) from=${option#*=} ;;
    --prefix=?*) prefix=${option#*=} ;;
    --url=?*) url=${option#*=} ;;
    --link) wants_link=true ;;
    --alias) alias_shell=$(basename "${SHELL:-unknown}") ;;
    --alias=?*) alias_shell=${option#*=} ;;
    --uninstall) action=uninstall_all ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && die "unknown option $option" ;;
    esac
  done
  [ -z "$from" ] || [ -z "$url" ] || die "give --from or --url, not both"
  [ -z "$from" ] || [ -f "$from" ] || die "$from is not a file"
  case ${prefix:=$HOME/.local} in
  *'
'*) die "the prefix cannot hold a line break" ;;
  /*) ;;
  *) prefix=$PWD/${prefix#./} ;;
  esac
  prefix=${prefix%/}
}

main() {
  read_options "$@"
  # Piped to a shell, the script has no folder, and what lies in the working one is not ours.
  here=''
  if [ -f "$0" ] && grep -qF "$MARK" "$0"; then here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd); fi
  scratch=$(mktemp -d)
  kept_count=0
  trap finish EXIT
  trap 'exit 1' HUP INT TERM
  manifest=$prefix/share/tfguard/installed
  records=$scratch/records
  if [ -f "$manifest" ]; then cp "$manifest" "$records"; else : >"$records"; fi
  $action
}

# The braces make a download that was cut short do nothing.
{ main "$@"; }
