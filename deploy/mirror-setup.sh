#!/usr/bin/env bash
# Makes the sample's PostgreSQL the source of the mirror in docker-compose.yml. Running the script twice is safe.
# It takes the TIDELTA_ settings of that mirror, psql's PG variables for the source, and CONNECT_URL.
set -euo pipefail

source_flags=(--source postgres --source-database "$PGDATABASE")
# This password is public, like the sample's other passwords.
password=debezium

tidelta mirror sql "${source_flags[@]}" | psql --no-psqlrc --quiet --set ON_ERROR_STOP=1
psql --no-psqlrc --quiet --command "ALTER ROLE debezium PASSWORD '$password'"

connector=$(tidelta mirror config "${source_flags[@]}")
jq --arg password "$password" '.config + {
	"database.hostname": env.PGHOST, "database.port": env.PGPORT, "database.user": "debezium", "database.password": $password
}' <<<"$connector" |
	curl --fail-with-body --silent --show-error --retry 10 --request PUT --header 'Content-Type: application/json' --data @- \
		"$CONNECT_URL/connectors/$(jq --raw-output .name <<<"$connector")/config" | jq --raw-output '.message // "The connector is set."'

# The connector waits for the topics, which `tidelta run` makes.
tidelta wait --timeout 10m
echo "The mirror's indexes are up to date."
