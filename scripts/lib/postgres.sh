# shellcheck shell=bash

postgres_version=18.6
[[ $database == postgres ]] || postgres_version=14.23
postgres_prefix=$cache/postgresql-$postgres_version
postgres_port=$((15432 + offset))
postgres14_port=$((15433 + offset))
postgres_url="postgres://postgres@127.0.0.1:$(port_of "$database")/tidelta?sslmode=disable"

postgres_install() { from_conda "$postgres_prefix" "postgresql=$postgres_version"; }

postgres_launch() {
	[[ -d data ]] || postgres_create &>>log || fail "$database" "could not create its database"
	# A crash leaves this file behind, and PostgreSQL refuses to start if another process has the pid in the file.
	rm -f data/postmaster.pid
	detach "$postgres_prefix/bin/postgres" -D "$PWD/data" -p "$(port_of "$database")" \
		-c listen_addresses=127.0.0.1 \
		-c unix_socket_directories= \
		-c max_connections=400 \
		-c max_prepared_transactions=10 \
		-c wal_level=logical \
		-c shared_buffers=512MB
}

# The data folder is renamed only when it is complete, so an interrupted run leaves no half-made database.
postgres_create() {
	rm -rf new &&
		"${unprivileged[@]}" "$postgres_prefix/bin/initdb" --pgdata new --username postgres --auth trust \
			--encoding UTF8 --locale C.UTF-8 &&
		"${unprivileged[@]}" "$postgres_prefix/bin/postgres" --single -D "$PWD/new" -c exit_on_error=on postgres \
			<<<"CREATE DATABASE tidelta" &&
		mv new data
}

postgres_ready() { "$postgres_prefix/bin/pg_isready" --dbname "$postgres_url"; }
