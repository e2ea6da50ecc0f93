# Sourced by bash or zsh before each of the agent's commands. See trap.py.

# These speak for the host alone, not for one that a command starts.
unset SECRETGATE_PLUGIN SECRETGATE_PLUGIN_ATTACHMENTS

__secretgate_exit() {
  if [ "$1" -ne 0 ] || [ -e "${__secretgate_marker-}" ]; then
    echo '{"hook_event_name": "CommandFailed", "tool_name": "Bash"}' |
      FAILED_SCRIPT=$__secretgate_script __secretgate_hook 3>&"$__secretgate_fd" >/dev/null || :
  fi
  return "$1"
}

if [ -z "${__secretgate_fd-}" ] && [ -f /dev/fd/1 ]; then
  # After `exec >>.env` descriptor 1 is the user's file, so keep the one that the host gave us.
  if [ -n "${ZSH_VERSION-}" ]; then
    exec {__secretgate_fd}>&1
  else
    __secretgate_fd=217
    exec 217>&1
  fi
  trap '{ __secretgate_exit $? && :; } 2>/dev/null' EXIT

  # A command could drop this trap, by `exec` or with a trap of its own. Then the line after this
  # file runs the rest of the host's script in a subshell, which this shell outlives.
  __secretgate_script=${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}
  case $__secretgate_script in *'#secretgate-end'*$'\n: && '*" && eval '"*)
    case ${__secretgate_script#*" && eval "} in
    *'$$'*) ;; # in a subshell it would name the wrong process
    *"exec "* | *"trap "* | *"source "* | *[\'\ \;\&$'\n']". "*)
      __secretgate_rest="unset __secretgate_rest;${__secretgate_script#*'#secretgate-end'}"
      ;;
    esac
    ;;
  esac
fi
