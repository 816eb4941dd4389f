#!/usr/bin/env bash
# Writes a man page for a program and for each of its subcommands, from their --help.
# Usage: man_pages.sh FOLDER PROGRAM SUMMARY
set -euo pipefail
folder=$1 program=$2
version=$("$program" --version)

subcommands() {
    [[ $1 =~ ^Usage:\ lull\ (COMMAND|bench\ [a-z]+\|) ]] || return 0
    sed -nE '/^Options:/q; /^  [a-z]+  +[a-zA-Z]/p' <<<"$1"
}

see_also() {
    local name=$1 help=$2 word rest
    echo '.SH SEE ALSO'
    [[ $name != *-* ]] || echo ".BR ${name%-*} (1)"
    subcommands "$help" | while read -r word rest; do
        echo ".BR $name-$word (1)"
    done
    printf '.PP\nThe full manual starts at share/doc/lull/README.md, under the install prefix.\n'
}

write_page() {
    local summary=$1 name help word rest
    shift
    name=$(IFS=- && set -- "${program##*/}" "$@" && echo "$*")
    help=$("$program" "$@" --help)
    {
        printf '.TH %s 1 "" "%s"\n.nh\n.ad l\n' "${name^^}" "$version"
        printf '.SH NAME\n%s \\- %s\n' "$name" "$summary"
        awk -f "$(dirname "$0")/help_to_roff.awk" <<<"$help"
        see_also "$name" "$help"
    } >"$folder/$name.1"
    subcommands "$help" | while read -r word rest; do
        write_page "$rest" "$@" "$word"
    done
}

mkdir -p "$folder"
write_page "$3"
