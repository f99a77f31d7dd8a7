# shellcheck shell=bash
# Starts and stops servers. Each has a folder, $data/NAME, with its data, "pid" and "log".

# PostgreSQL and the engines refuse to run as root.
unprivileged=()
if ((EUID == 0)); then
	unprivileged=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi

port_of() {
	local variable=${1}_port
	echo "${!variable}"
}

# kind_of NAME drops the version from a name such as postgres14. The versions share their functions.
kind_of() { echo "${1%%[0-9]*}"; }

listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# pid_of NAME fails unless the server runs. A pid file outlives a crash or a reboot and its
# number is used again, so the process must also be writing to the server's log.
pid_of() {
	local pid
	pid=$(cat "$data/$1/pid" 2>/dev/null) &&
		"${unprivileged[@]}" test "/proc/$pid/fd/1" -ef "$data/$1/log" &&
		echo "$pid"
}

# detach COMMAND... runs a server in the current folder, so that it outlives this script.
detach() {
	setsid "${unprivileged[@]}" "$@" </dev/null >&7 2>&7 7>&- 9>&- &
	echo $! >pid
	# pid_of cannot see the server until the server has dropped root's rights, so wait for that.
	while kill -0 $! 2>/dev/null && ! pid_of "${PWD##*/}" >/dev/null; do sleep 0.05; done
}

fail() {
	tail -n 20 "$data/$1/log" >&2
	die "$1 $2; the whole log is $data/$1/log"
}

launch() (
	name=$1 dir=$data/$1
	mkdir -p "$dir"
	exec 9>"$dir.lock"
	flock 9
	pid_of "$name" >/dev/null && exit
	# The server and its children inherit the locked log as their output, so after a kill the
	# lock is free only when all those processes have ended.
	exec 7>>"$dir/log"
	flock --wait 60 7 || die "processes of an earlier $name still write to $dir/log; end them and try again"
	if listening "$(port_of "$name")"; then
		die "port $(port_of "$name"), which $name needs, is taken; free it or set SERVICES_PORT_OFFSET"
	fi
	"$(kind_of "$name")_install"
	((EUID != 0)) || chown nobody: "$dir"
	for folder in "$cache" "$dir"; do
		"${unprivileged[@]}" test -x "$folder" ||
			die "the user nobody, who runs the servers, cannot reach $folder; set SERVICES_CACHE or SERVICES_DATA"
	done
	say "starting $name on 127.0.0.1:$(port_of "$name")"
	cd "$dir"
	: >log
	"$(kind_of "$name")_launch"
)

await() {
	local deadline=$((SECONDS + 240))
	while pid_of "$1" >/dev/null; do
		"$(kind_of "$1")_ready" &>/dev/null && return
		((SECONDS < deadline)) || fail "$1" "did not answer in 4 minutes"
		sleep 0.25
	done
	fail "$1" "stopped while starting"
}

start() {
	local name
	need setsid flock curl "${unprivileged[@]:0:1}"
	for name; do launch "$name"; done
	for name; do await "$name"; done
}

# stop NAME [SIGNAL]
stop() {
	local pid signal=TERM deadline=$((SECONDS + 60))
	pid=$(pid_of "$1") || return 0
	# On TERM, PostgreSQL would wait for its clients to leave.
	[[ $1 != postgres* ]] || signal=INT
	say "stopping $1"
	# Elasticsearch 8 is a child of its launcher, which cannot pass a KILL on.
	[[ ${2:-} != KILL || $1 != elasticsearch8 ]] || pid=-$pid
	kill -s "${2:-$signal}" -- "$pid"
	while pid_of "$1" >/dev/null; do
		((SECONDS < deadline)) || kill -s KILL -- "$pid" || true
		sleep 0.1
	done
	flock --wait 60 "$data/$1/log" true || die "children of $1 are still running"
	rm -f "$data/$1/pid"
}

status() {
	local pid
	if pid=$(pid_of "$1"); then
		printf '%-14s running  127.0.0.1:%s  pid %s  %s\n' "$1" "$(port_of "$1")" "$pid" "$data/$1/log"
	else
		printf '%-14s stopped\n' "$1"
	fi
}
