# shellcheck shell=bash
# cgbench lists the words that may follow, from the tables that it parses with.
_cgbench() {
    local known
    known=$("${COMP_WORDS[0]}" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$known" -- "${COMP_WORDS[COMP_CWORD]}")
    # Where a file may stand, offer options only after a dash.
    if [[ ${COMP_WORDS[COMP_CWORD]} != -* && $known == -* && $COMP_CWORD -gt 1 ]]; then
        COMPREPLY=()
    fi
}
complete -o default -F _cgbench cgbench
