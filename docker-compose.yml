# Runs tidelta on the sample catalog, for trying it out. The passwords are well known,
# so every port is published on loopback only.
name: tidelta

services:
  postgres:
    image: postgres:18.6
    # Debezium needs this for the profile "mirror".
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_DB: tidelta
      POSTGRES_PASSWORD: tidelta
    volumes:
      - ./testdata/schema.sql:/docker-entrypoint-initdb.d/1-schema.sql:ro
      - ./testdata/schema-more.sql:/docker-entrypoint-initdb.d/2-schema-more.sql:ro
      - ./testdata/sample.sql:/docker-entrypoint-initdb.d/3-sample.sql:ro
    ports:
      - 127.0.0.1:5432:5432
    healthcheck: &postgres-is-ready
      # The check uses TCP, because the port opens only once the catalog is loaded.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 60

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:29092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:29092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports:
      - 127.0.0.1:9092:9092
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:29092", --list]
      interval: 10s
      retries: 12

  elasticsearch:
    image: elasticsearch:8.19.4
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      cluster.routing.allocation.disk.threshold_enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=1s"]
      interval: 5s
      retries: 36

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    ports:
      - 127.0.0.1:16686:16686

  tidelta:
    build: .
    command: [run]
    environment:
      TIDELTA_DATABASE_URL: postgres://postgres:tidelta@postgres:5432/tidelta?sslmode=disable
      TIDELTA_KAFKA_BROKERS: kafka:29092
      TIDELTA_SEARCH_URL: http://elasticsearch:9200
      TIDELTA_DELTAS: own
      # Listening beyond the container's own loopback needs a token.
      TIDELTA_LISTEN: 0.0.0.0:30800
      TIDELTA_API_TOKEN: ${TIDELTA_API_TOKEN:-tidelta-sample-token}
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
    ports:
      - 127.0.0.1:30800:30800
    # tidelta needs time to finish its work after SIGTERM.
    stop_grace_period: 1m
    depends_on:
      postgres: { condition: service_healthy }
      kafka: { condition: service_healthy }
      elasticsearch: { condition: service_healthy }
      jaeger: { condition: service_started }

  # curl 'http://127.0.0.1:30900/search/resources/api/v2/products?storeId=1&searchTerm=jackets'
  query:
    build: .
    command: [query]
    environment:
      TIDELTA_SEARCH_URL: http://elasticsearch:9200
      TIDELTA_QUERY_LISTEN: 0.0.0.0:30900
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
    ports:
      - 127.0.0.1:30900:30900
    depends_on:
      elasticsearch: { condition: service_healthy }
      jaeger: { condition: service_started }

  # docker compose --profile mirror up
  # The services below index the same catalog again, as the env "mirror". They follow the database through
  # Debezium, as tidelta does for a shop on Db2 or Oracle: see docs/start/mirror.md.
  mirror-database:
    profiles: [mirror]
    image: postgres:18.6
    environment:
      POSTGRES_DB: mirror
      POSTGRES_PASSWORD: tidelta
    healthcheck: *postgres-is-ready

  connect:
    profiles: [mirror]
    build: { context: ., target: connect }
    volumes:
      # For your own Db2 or Oracle, mount a folder with its unpacked connector and JDBC driver. The default is an empty volume.
      - ${CONNECT_PLUGINS:-connect-plugins}:/plugins:ro
    ports:
      - 127.0.0.1:8083:8083
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8083/health"]
      interval: 5s
      retries: 36
    depends_on:
      kafka: { condition: service_healthy }

  mirror:
    profiles: [mirror]
    build: .
    command: [run]
    environment:
      <<: &mirror-settings
        TIDELTA_ENV: mirror
        TIDELTA_DELTAS: mirror
        TIDELTA_DATABASE_URL: postgres://postgres:tidelta@mirror-database:5432/mirror?sslmode=disable
        TIDELTA_KAFKA_BROKERS: kafka:29092
        TIDELTA_SEARCH_URL: http://elasticsearch:9200
      TIDELTA_LISTEN: 0.0.0.0:30801
      TIDELTA_API_TOKEN: ${TIDELTA_API_TOKEN:-tidelta-sample-token}
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
    ports:
      - 127.0.0.1:30801:30801
    stop_grace_period: 1m
    depends_on:
      mirror-database: { condition: service_healthy }
      kafka: { condition: service_healthy }
      elasticsearch: { condition: service_healthy }
      jaeger: { condition: service_started }

  # This service prepares the source, starts its connector, and exits once the mirror's indexes serve.
  mirror-setup:
    profiles: [mirror]
    build: { context: ., target: mirror-setup }
    environment:
      <<: *mirror-settings
      PGHOST: postgres
      PGPORT: 5432
      PGDATABASE: tidelta
      PGUSER: postgres
      PGPASSWORD: tidelta
      CONNECT_URL: http://connect:8083
    depends_on:
      postgres: { condition: service_healthy }
      connect: { condition: service_healthy }
      mirror: { condition: service_started }

  mirror-query:
    profiles: [mirror]
    build: .
    command: [query]
    environment:
      TIDELTA_ENV: mirror
      TIDELTA_SEARCH_URL: http://elasticsearch:9200
      TIDELTA_QUERY_LISTEN: 0.0.0.0:30901
    ports:
      - 127.0.0.1:30901:30901
    depends_on:
      elasticsearch: { condition: service_healthy }

volumes:
  connect-plugins:
