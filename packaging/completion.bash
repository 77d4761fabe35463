# shellcheck shell=bash
# Bash completion for edgepipe. The options come from the command's own help.
_edgepipe() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --device) choices="auto gpu opencl cpu" ;;
    --edges) choices="l1 l2 x y none" ;;
    --border) choices="reflect101 replicate" ;;
    --window) choices="auto" ;;
    --format) choices="png jpeg pgm ppm" ;;
    --pixel-format)
        choices="gray nv12 nv21 nv16 nv24 yuv420p yuyv uyvy rgb24 bgr24 rgba bgra gray16le p010 nv15"
        ;;
    help) choices="run stream bench precompile tune doctor" ;;
    esac
    if ((COMP_CWORD == 1)); then
        choices="run stream bench precompile tune doctor help --help --version"
    elif [[ $word == --* ]]; then
        choices=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^ \{2\}.\{4\}\(--[a-z-]*\).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _edgepipe edgepipe
