# Runs one of Codex's commands with its output going through output_filter.py.
#
# This shell stays the command's parent for two reasons. Codex's sandbox kills every process once
# the first has ended, so something must wait for the filter. And the filter is a Python process,
# which an agent may well kill together with its dev server.
#
# All is passed in variables, so that `pkill -f` and `pgrep -f` see only the command itself.
shell=$SECRETGATE_SHELL script=$SECRETGATE_SCRIPT terminal=${SECRETGATE_TERMINAL-}
eval "filter=($SECRETGATE_FILTER)"
if [[ -t 1 && -z $terminal ]] && "${filter[@]}" can-open-terminal 2>/dev/null; then
  exec "${filter[@]}" open-terminal "$BASH" --norc -c 'eval "$SECRETGATE_SUPERVISOR"'
fi
unset SECRETGATE_{SHELL,SCRIPT,TERMINAL,FILTER,SUPERVISOR}
export -n shell script terminal

# A signal to the process group is for the command: its last words must still get out.
trap : HUP INT QUIT TERM
exec 7<&0 2>/dev/null
{
  trap : HUP INT QUIT TERM
  if [[ $terminal ]]; then # 8 and 9 are the two ends of the command's own terminal
    "${filter[@]}" on-terminal "$shell" -c "$script" <&9 >&9 2>&9 7<&- 8<&- 9<&-
  else
    "$shell" -c "$script" 2>&1 7<&-
  fi
  status=$?
  trap '' PIPE
  printf '\0secretgate:end\0' # after `server &` the pipe stays open
  exit $status
} | {
  trap '' HUP INT QUIT TERM
  for _ in {1..100}; do
    SECRETGATE_SCRIPT=$script "${filter[@]}" mask $$ $PPID $terminal 9<&- && exit
    (($? > 128)) || break
  done
  # What comes last is shown to the hook, which masks it.
  echo "[secretgate cannot mask this command as it runs, so its output is held until it ends.]"
  held=
  while IFS= read -r -d '' piece && [[ $piece != secretgate:end ]]; do held+=$piece; done
  printf %s "$held${piece#secretgate:end}"
}
exit "${PIPESTATUS[0]}"
