# shellcheck shell=bash
# Bash completion for lull and lull-audit. It reads their --help, so it knows what they know.
# In zsh, source it after `autoload -U bashcompinit && bashcompinit`.

_lull_subcommands() {
    [[ ${1##*/} == lull && (-z ${2-} || ${*:2} == bench) ]] || return 0
    "$@" --help 2>/dev/null | sed -nE '/^Options:/q; s/^  ([a-z]+)  +[a-zA-Z].*/\1/p'
}

_lull_options() {
    "$@" --help 2>/dev/null | sed -nE 's/^  (--[a-z][-a-z0-9]*).*/\1/p'
}

_lull() {
    local command=("${COMP_WORDS[0]}") word=${COMP_WORDS[COMP_CWORD]} at choices
    COMPREPLY=()
    # Only words that the help lists are run: the rest of the line may be the user's own command.
    for ((at = 1; ; at++)); do
        choices=$(_lull_subcommands "${command[@]}")
        if ((at == COMP_CWORD)) || ! grep -qxF -- "${COMP_WORDS[at]}" <<<"$choices"; then
            break
        fi
        command+=("${COMP_WORDS[at]}")
    done
    ((at == COMP_CWORD)) || choices=
    for (( ; at < COMP_CWORD; at++)); do
        [[ ${COMP_WORDS[at]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((at + 1))
        fi
        return
    done
    [[ $word == -* ]] && choices=$(_lull_options "${command[@]}")
    # shellcheck disable=SC2207 # zsh has no mapfile, and the words have no blanks.
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _lull lull lull-audit
