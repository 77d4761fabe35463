# shellcheck shell=bash
# Bash completion for edgepipe. The options and their words come from the command's own help.
_edgepipe() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s || return
    local commands="run score stream bench precompile tune doctor" choices='' values='' help
    if ((cword == 1)); then
        choices="$commands help --help --version"
    elif [[ ${words[1]} == help ]]; then
        ((cword > 2)) || choices=$commands
    else
        local program=${words[0]/#\~\//$HOME/}
        help=$(ARGP_HELP_FMT=rmargin=999 "$program" "${words[1]}" --help 2>/dev/null)
        [[ $prev =~ ^--[a-z-]+$ ]] &&
            values=$(sed -n "s/^ \{2\}.\{4\}$prev=\([^ ]*\).*/\1/p" <<<"$help")
        case $values in
        DIR) _filedir -d ;;
        FILE | LIST | OUTPUT | PATH) _filedir ;;
        FORMAT) choices=$(sed -n "s/.*$prev=FORMAT *\(.*\), or .*/\1/p" <<<"$help" | tr -d ,) ;;
        ?*) choices=$(tr '|' '\n' <<<"$values" | grep -v '[[:upper:]]') ;; # no placeholders
        *)
            if [[ $cur == -* ]]; then
                choices=$(sed -n 's/^ \{2\}.\{4\}\(--[a-z-]*\).*/\1/p' <<<"$help")
            elif [[ $split != true && ${words[1]} != @(tune|doctor) ]]; then
                _filedir
            fi
            ;;
        esac
    fi
    [[ -z $choices ]] || mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}
complete -F _edgepipe edgepipe
