# shellcheck shell=bash
# Bash completion for edgepipe. The options and their words come from the command's own help.
_edgepipe() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices='' help
    local commands="run score stream bench precompile tune doctor"
    if ((COMP_CWORD == 1)); then
        choices="$commands help --help --version"
    elif [[ $before == help ]]; then
        choices=$commands
    elif [[ $word == --* || $before =~ ^--[a-z-]+$ ]]; then
        help=$(ARGP_HELP_FMT=rmargin=999 "${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == --* ]]; then
            choices=$(sed -n 's/^ \{2\}.\{4\}\(--[a-z-]*\).*/\1/p' <<<"$help")
        else
            # A placeholder has capitals, and a word has none.
            choices=$(sed -n "s/^ *$before=\([^ ]*\).*/\1/p" <<<"$help" | tr '|' '\n' |
                grep -v '[[:upper:]]')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _edgepipe edgepipe
