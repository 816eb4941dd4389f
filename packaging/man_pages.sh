#!/usr/bin/env bash
# Writes a man page for a program and for each of its subcommands, from their --help.
# Usage: man_pages.sh FOLDER PROGRAM SUMMARY
set -euo pipefail
folder=$1 program=$2
version=$("$program" --version)

# The help is laid out already, so its lines are kept.
as_roff() {
    sed -E -e 's/\\/\\e/g; s/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./' \
        -e 's/^Usage: /.SH SYNOPSIS\n/' -e 's/^([A-Z][a-z ]+):$/.SH \U\1/' \
        -e 's/^  (\\-\\-[-a-z\\]+)/  \\fB\1\\fR/' -e '0,/^$/s/^$/.SH DESCRIPTION/'
}

write_page() {
    local summary=$1 name help word rest
    shift
    name=$(IFS=- && set -- "${program##*/}" "$@" && echo "$*")
    help=$("$program" "$@" --help)
    {
        printf '.TH %s 1 "" "%s"\n.SH NAME\n%s \\- %s\n.nf\n' "${name^^}" "$version" "$name" "$summary"
        as_roff <<<"$help" | sed '/^\.SH/a .nf'
        printf '.SH SEE ALSO\nThe manual in share/doc/lull, beside this page.\n'
    } >"$folder/$name.1"
    [[ $help =~ ^Usage:\ lull\ (COMMAND|bench\ [a-z]+\|) ]] || return 0
    sed -nE '/^Options:/q; /^  [a-z]+  +[a-zA-Z]/p' <<<"$help" | while read -r word rest; do
        write_page "$rest" "$@" "$word"
    done
}

mkdir -p "$folder"
write_page "$3"
