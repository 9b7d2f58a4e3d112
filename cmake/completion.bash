# Bash completion for breakeven. It asks the program, so it holds no list of its own.
# shellcheck shell=bash

# The words that may follow, one a line. With none, bash offers file names.
_breakeven_words() {
    local program=${1/#\~\//$HOME/} current=$2 flag=$3 help about
    if ((COMP_CWORD == 1)); then
        printf '%s\n' --help --version
        "$program" --help | sed -nE '/^  breakeven /d; s/^  ([a-z][a-z-]*).*/\1/p'
        return
    fi
    help=$("$program" "${COMP_WORDS[1]}" --help)
    if [[ $flag == --* && $help =~ $'\n  '"$flag "[A-Z][^\ ]*\ +([^$'\n(']*) ]]; then
        about=${BASH_REMATCH[1]}
        if [[ $about =~ ^([a-z0-9-]+,\ )*[a-z0-9-]+\ or\ [a-z0-9-]+\ ?$ ]]; then
            echo "${about/ or /,}" | tr -s ', ' '\n'
        fi
    elif [[ $current == -* ]]; then
        sed -nE 's/^  (--[a-z0-9-]+).*/\1/p' <<<"$help"
    elif [[ ${help%%$'\n'*} == *WORKLOAD* ]]; then
        "$program" list --cpu-only --blas none --format csv | sed '1d; s/,.*//' | sort -u
    elif ((COMP_CWORD == 2)); then
        sed -nE '1s/.* ([a-z]+(\|[a-z]+)+).*/\1/p' <<<"$help" | tr '|' '\n'
    fi
}

_breakeven() {
    local current=$2 flag=$3 word
    # Bash breaks --flag=value into three words.
    if [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD - 2]}; fi
    COMPREPLY=()
    while read -r word; do
        if [[ $word == "$current"* ]]; then COMPREPLY+=("$word"); fi
    done < <(_breakeven_words "$1" "$current" "$flag" 2>/dev/null)
}

complete -o default -F _breakeven breakeven
