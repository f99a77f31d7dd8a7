# shellcheck shell=bash
# MySQL, whose binlog gives the mirror's tests and demo a real log to follow.

mysql_version=9.6.0
mysql_prefix=$cache/mysql-$mysql_version
mysql_port=$((13306 + offset))

mysql_install() { from_conda "$mysql_prefix" mysql-{server,client}=$mysql_version; }

mysql_launch() {
	local server=("$mysql_prefix/bin/mysqld" --no-defaults --innodb-buffer-pool-size=256M --performance-schema=off)
	if [[ ! -d data ]]; then
		# The data folder is renamed only when it is complete, so an interrupted run leaves no half-made database.
		rm -rf new
		"${unprivileged[@]}" "${server[@]}" --initialize-insecure --datadir="$PWD/new" &>>log || fail mysql "could not create its database"
		mv new data
	fi
	detach "${server[@]}" --datadir="$PWD/data" --bind-address=127.0.0.1 --port="$mysql_port" --socket="$PWD/socket" --mysqlx=off \
		--gtid-mode=on --enforce-gtid-consistency=on --binlog-expire-logs-seconds=86400 \
		--sync-binlog=0 --innodb-flush-log-at-trx-commit=2
}

mysql_client() {
	"$mysql_prefix/bin/mysql" --no-defaults --host 127.0.0.1 --port "$mysql_port" --user root --default-character-set utf8mb4 "$@"
}

mysql_ready() { mysql_client --execute 'SELECT 1'; }
