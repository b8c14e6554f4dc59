#!/bin/sh
# Installs tfguard for one user, and records what it added so that --uninstall can take it out.
set -eu

usage() {
  cat <<'END'
Usage: install.sh [OPTION...]

  --from FILE      Install this binary, or this release archive with its .sha256 beside it.
                   Default: build the checkout with cargo
  --prefix DIR     Install below DIR. Default: ~/.local
  --link           Add a `terraform` link, for scripts and Makefiles
  --alias[=SHELL]  Add `alias terraform=tfguard` for bash, zsh or fish. Default: $SHELL
  --uninstall      Remove what this script added below the prefix, and the alias
END
}

MARK='# added by the tfguard installer'
say() { printf 'install.sh: %s\n' "$1" >&2; }
die() { say "$1" && exit 1; }
quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

record() { grep -qxF "$1 $2" "$records" || printf '%s %s\n' "$1" "$2" >>"$records"; }
is_recorded() { grep -qxF "$1 $2" "$records"; }

make_folder() {
  [ ! -d "$1" ] || return 0
  make_folder "$(dirname "$1")"
  mkdir "$1"
  record folder "$1"
}

# Renamed into place, so that a tfguard that is running keeps its file.
put() {
  make_folder "$(dirname "$3")"
  record file "$3"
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

unpack() {
  [ -f "$from.sha256" ] || die "$from.sha256 is missing, so the archive cannot be verified"
  if command -v sha256sum >/dev/null; then sum=$(sha256sum <"$from"); else sum=$(shasum -a 256 <"$from"); fi
  [ "${sum%% *}" = "$(head -c 64 "$from.sha256")" ] || die "$from does not match its checksum"
  tar -xzf - -C "$scratch" --strip-components=1 <"$from"
}

obtain_binary() {
  binary=$scratch/tfguard
  # An unpacked release archive has the binary beside this script.
  if [ -z "$from" ] && [ -f "$here/tfguard" ]; then from=$here/tfguard; fi
  case $from in
  '')
    [ -f "$here/Cargo.toml" ] || die "this is no checkout of tfguard; name a binary or an archive with --from"
    command -v cargo >/dev/null || die "building needs cargo; install Rust, or use --from"
    PATH=$scratch/bin:$PATH cargo install --locked --path "$here" --root "$scratch"
    binary=$scratch/bin/tfguard
    ;;
  *.tar.gz | *.tgz) unpack ;;
  *) cp -- "$from" "$binary" && chmod +x "$binary" ;;
  esac
  "$binary" about 2>/dev/null | grep -q '^tfguard ' || die "$from is not a tfguard that runs on this machine"
}

# Sets `startup` and `line`. An alias hides Terraform's completions, so the line restores them.
# zsh completes what an alias stands for, so a function gives the program's path a plain name.
word_alias() {
  program=$(quote "$prefix/bin/tfguard")
  line="alias terraform=tfguard; tfguard() { $program \"\$@\"; }"
  case $1 in
  bash)
    startup=$HOME/.bashrc
    line="$line; complete -C tfguard terraform"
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

add_alias() {
  if [ -f "$startup" ] && grep -qxF "$line $MARK" "$startup"; then return; fi
  make_folder "$(dirname "$startup")"
  [ -e "$startup" ] || { record empty "$startup" && : >"$startup"; }
  remove_alias "$startup"
  [ -z "$(tail -c 1 "$startup")" ] || { record newline "$startup" && echo >>"$startup"; }
  record alias "$startup"
  printf '%s %s\n' "$line" "$MARK" >>"$startup"
  say "added the alias to $startup; it holds in new shells"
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
  trap 'cp "$records" "$manifest"; rm -rf "$scratch"' EXIT
  put 755 "$binary" "$prefix/bin/tfguard"
  put_output "$prefix/share/man/man1/tfguard.1" about --man
  put_output "$prefix/share/bash-completion/completions/tfguard" completions bash
  put_output "$prefix/share/zsh/site-functions/_tfguard" completions zsh
  put_output "$prefix/share/fish/vendor_completions.d/tfguard.fish" completions fish
  say "installed $prefix/bin/tfguard"
  if $wants_link; then record link "$link" && ln -sf tfguard "$link"; fi
  [ -z "$alias_shell" ] || add_alias
  case :$PATH: in
  *:"$prefix/bin":* | *:"$prefix/bin/":*)
    found=$(command -v terraform || true)
    if $wants_link && ! is_our_link "$found"; then
      say "$found comes before $prefix/bin on PATH, so scripts still get it; move $prefix/bin to the front"
    fi
    ;;
  *) say "$prefix/bin is not on PATH; add it at the front" ;;
  esac
}

uninstall_all() {
  [ -f "$manifest" ] || die "this script has installed nothing below $prefix"
  rm "$manifest"
  # The newest record first, so that a folder is empty by its turn.
  sed '1!G;h;$!d' "$records" | while IFS= read -r entry; do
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

from='' prefix='' alias_shell='' wants_link=false action=install_all
while [ $# -gt 0 ]; do
  case $1 in
  --from | --prefix)
    [ -n "${2:-}" ] || die "$1 needs a value"
    if [ "$1" = --from ]; then from=$2; else prefix=$2; fi
    shift
    ;;
  --from=?*) from=${1#*=} ;;
  --prefix=?*) prefix=${1#*=} ;;
  --link) wants_link=true ;;
  --alias) alias_shell=$(basename "${SHELL:-unknown}") ;;
  --alias=?*) alias_shell=${1#*=} ;;
  --uninstall) action=uninstall_all ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && die "unknown option $1" ;;
  esac
  shift
done
[ -z "$from" ] || [ -f "$from" ] || die "$from is not a file"
case ${prefix:=$HOME/.local} in
*'
'*) die "the prefix cannot hold a line break" ;;
/*) ;;
*) prefix=$PWD/${prefix#./} ;;
esac
prefix=${prefix%/}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
manifest=$prefix/share/tfguard/installed records=$scratch/records
if [ -f "$manifest" ]; then cp "$manifest" "$records"; else : >"$records"; fi
$action
