#!/bin/sh
# Stands in for the agent CLI that it is named after. Start N leaves its arguments, environment
# and input in $OUT/N.args, .env and .in, and runs the next line of $OUT/turns.
name=${0##*/}
n=$(($(cat "$OUT/count" 2>/dev/null || echo 0) + 1))
echo $n >"$OUT/count"
echo "$name $*" >"$OUT/$n.args"
env >"$OUT/$n.env"
cat >"$OUT/$n.in"
turn=$(head -n 1 "$OUT/turns")
tail -n +2 "$OUT/turns" >"$OUT/rest" && mv "$OUT/rest" "$OUT/turns"

session=$(echo "$*" | grep -o 'session-[0-9]*' || echo "session-$n")
emit() { printf '%s\n' "$1"; }

begin() {
	case $name in
	claude) emit '{"type":"system","subtype":"init","session_id":"'$session'"}' ;;
	codex) emit '{"type":"thread.started","thread_id":"'$session'"}' ;;
	esac
}

# call COMMAND [INPUT_TOKENS]
call() {
	begin
	case $name in
	claude) emit '{"type":"assistant","message":{"id":"call'$((calls += 1))'","usage":{"input_tokens":'${2:-0}'},"content":[{"type":"tool_use","name":"Bash","input":{"command":"'"$1"'"}}]}}' ;;
	codex) emit '{"type":"item.started","item":{"id":"call'$((calls += 1))'","type":"command_execution","command":"/bin/sh -lc '"'$1'"'"}}' ;;
	opencode)
		emit '{"type":"tool_use","sessionID":"'$session'","part":{"tool":"bash","state":{"input":{"command":"'"$1"'"}}}}'
		emit '{"type":"step_finish","part":{"reason":"tool-calls","tokens":{"input":'${2:-0}'}}}'
		;;
	esac
}

# say TEXT [INPUT_TOKENS [COST]] gives the figures as the real program would mean them.
say() {
	begin
	case $name in
	claude)
		emit '{"type":"assistant","message":{"id":"say","content":[{"type":"text","text":"'"$1"'"}]}}'
		emit '{"type":"result","subtype":"success","is_error":false,"result":"'"$1"'","usage":{"input_tokens":'${2:-0}'},"total_cost_usd":'${3:-0}'}'
		;;
	codex)
		emit '{"type":"item.completed","item":{"id":"say","type":"agent_message","text":"'"$1"'"}}'
		emit '{"type":"turn.completed","usage":{"input_tokens":'${2:-0}'}}'
		;;
	opencode)
		emit '{"type":"text","sessionID":"'$session'","part":{"text":"'"$1"'"}}'
		emit '{"type":"step_finish","part":{"reason":"stop","tokens":{"input":'${2:-0}'},"cost":'${3:-0}'}}'
		;;
	*) printf '%b\n' "$1" ;;
	esac
}

finish() { say "Did it.\\n<promise>done</promise>" "$@"; }
pass() { say "Good.\\n<promise-check>true</promise-check>" "$@"; }
fail() { say "$1\\n<promise-check>false</promise-check>"; }

# refuse STATUS MESSAGE
refuse() {
	begin
	case $name in
	claude) emit '{"type":"result","subtype":"success","is_error":true,"api_error_status":'$1',"result":"'"$2"'"}' ;;
	codex) emit '{"type":"turn.failed","error":{"message":"unexpected status '"$1: $2"'"}}' ;;
	opencode) emit '{"type":"error","sessionID":"'$session'","error":{"name":"APIError","data":{"statusCode":'$1',"message":"'"$2"'"}}}' ;;
	esac
	exit 1
}

hang() { echo $$ >"$OUT/hung" && exec sleep 600; }

eval "${turn:-echo no turn is left >&2; exit 9}"
