# shellcheck shell=bash

kafka_version=4.4.0
kafka_prefix=$cache/kafka-$kafka_version
kafka_port=$((19092 + offset))
kafka_controller_port=$((18092 + offset))

kafka_install() {
	install_java
	# Kafka leaves the choice of a logger to whoever packages it.
	from_maven "$kafka_prefix" org.apache.kafka:{kafka_2.13,kafka-tools}:$kafka_version \
		org.apache.logging.log4j:log4j-slf4j-impl:2.25.5
}

kafka_launch() {
	cat >server.properties <<-END
		process.roles=broker,controller
		node.id=1
		listeners=PLAINTEXT://127.0.0.1:$kafka_port,CONTROLLER://127.0.0.1:$kafka_controller_port
		advertised.listeners=PLAINTEXT://127.0.0.1:$kafka_port
		controller.listener.names=CONTROLLER
		controller.quorum.voters=1@127.0.0.1:$kafka_controller_port
		log.dirs=$PWD/data
		auto.create.topics.enable=false
		offsets.topic.replication.factor=1
		transaction.state.log.replication.factor=1
		transaction.state.log.min.isr=1

		# Tests create and delete hundreds of topics and groups.
		group.initial.rebalance.delay.ms=0
		group.min.session.timeout.ms=1000
		offsets.topic.num.partitions=2
		transaction.state.log.num.partitions=2
		log.index.size.max.bytes=262144
		log.segment.delete.delay.ms=1000
	END
	cat "${SERVICES_KAFKA_PROPERTIES:-/dev/null}" >>server.properties
	cat >log4j2.properties <<-END
		appender.out.type=Console
		appender.out.name=out
		appender.out.layout.type=PatternLayout
		appender.out.layout.pattern=%d %p %c{1} %m%n
		rootLogger=WARN, out
		logger.started.name=kafka.server.KafkaRaftServer
		logger.started.level=INFO
	END
	local java options
	read -ra options <<<"${SERVICES_JAVA_OPTIONS:-}"
	java=("$java_home/bin/java" -Xmx1g "${options[@]}" -Dlog4j2.configurationFile=log4j2.properties -cp "$kafka_prefix/lib/*")
	if [[ ! -e data/meta.properties ]]; then
		"${unprivileged[@]}" "${java[@]}" kafka.tools.StorageTool format --config server.properties \
			--cluster-id "${SERVICES_KAFKA_CLUSTER:-dGlkZWx0YS1zZXJ2aWNlcw}" &>>log || fail kafka "could not format its storage"
	fi
	detach "${java[@]}" kafka.Kafka server.properties
}

# kafka_ready reads the log, because the port opens before the broker is ready, and Kafka's own clients take seconds to start.
kafka_ready() { grep -q "Kafka Server started" "$data/kafka/log"; }
