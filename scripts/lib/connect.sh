# shellcheck shell=bash
# Kafka Connect with Debezium's connectors for MySQL, PostgreSQL and Db2, and the H2 server that stands in for Db2.

debezium_version=3.7.1.Final
debezium_prefix=$cache/debezium-$debezium_version
connect_port=$((18083 + offset))
connect_url=http://127.0.0.1:$connect_port

h2_version=2.5.252
h2_prefix=$cache/h2-$h2_version
standin_port=$((19123 + offset))

standin_install() {
	install_java
	from_maven "$h2_prefix" com.h2database:h2:$h2_version
}

standin_launch() {
	detach "$java_home/bin/java" -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dh2.bindAddress=127.0.0.1 \
		-cp "$h2_prefix/lib/*" org.h2.tools.Server -tcp -tcpPort "$standin_port" -ifNotExists -baseDir "$PWD"
}

standin_ready() { listening "$standin_port"; }

# standin_client DATABASE runs the SQL on standard input.
standin_client() {
	"$java_home/bin/java" -XX:TieredStopAtLevel=1 -cp "$h2_prefix/lib/*" org.h2.tools.RunScript -user sa -password sa \
		-url "jdbc:h2:tcp://127.0.0.1:$standin_port/mem:$1;MODE=DB2;DB_CLOSE_DELAY=-1" -script /dev/stdin
}

connect_install() {
	kafka_install
	standin_install
	from_maven "$debezium_prefix" io.debezium:debezium-connector-{mysql,postgres,db2}:$debezium_version
}

# connect_plugin gathers the connectors' jars in the plugin folder, leaving out the libraries that Kafka already has.
connect_plugin() {
	local jar name
	rm -rf plugins && mkdir -p plugins/debezium
	for jar in "$debezium_prefix"/lib/*.jar "$h2_prefix"/lib/*.jar; do
		name=${jar##*/}
		compgen -G "$kafka_prefix/lib/${name%%-[0-9]*}-[0-9]*" >/dev/null || ln -s "$jar" plugins/debezium/
	done
	if [[ ! db2-driver.jar -nt $lib/DB2Driver.java ]]; then
		"$java_home/bin/javac" -cp "$h2_prefix/lib/*" -d classes "$lib/DB2Driver.java"
		"$java_home/bin/jar" --create --file db2-driver.jar -C classes .
	fi
	cp db2-driver.jar plugins/debezium/
}

# A standalone worker keeps its connectors' offsets over a restart, but forgets the connectors, so a test must post them again.
connect_launch() {
	connect_plugin
	cat >connect.properties <<-END
		bootstrap.servers=127.0.0.1:$kafka_port
		listeners=$connect_url
		key.converter=org.apache.kafka.connect.json.JsonConverter
		value.converter=org.apache.kafka.connect.json.JsonConverter
		offset.storage.file.filename=$PWD/offsets
		plugin.path=$PWD/plugins
		plugin.discovery=service_load
		# Offsets are flushed this often so that a short test's kill falls between two flushes.
		offset.flush.interval.ms=10000
	END
	# The test of docker-compose.yml sets SERVICES_CONNECT_PROPERTIES, to run that file's distributed worker.
	local worker=ConnectStandalone
	if [[ -v SERVICES_CONNECT_PROPERTIES ]]; then
		worker=ConnectDistributed
		cat "$SERVICES_CONNECT_PROPERTIES" - >connect.properties <<-END
			bootstrap.servers=127.0.0.1:$kafka_port
			listeners=$connect_url
			plugin.path=$PWD/plugins
		END
	fi
	cat >log4j2.properties <<-END
		appender.out.type=Console
		appender.out.name=out
		appender.out.layout.type=PatternLayout
		appender.out.layout.pattern=%d %p %c{1} %m%n
		rootLogger=WARN, out
	END
	# shellcheck disable=SC2086 # a list of flags
	detach "$java_home/bin/java" -Xmx768m -XX:+UseSerialGC ${SERVICES_CONNECT_JAVA--XX:TieredStopAtLevel=1} \
		-Dlog4j2.configurationFile=log4j2.properties -cp "$kafka_prefix/lib/*" \
		"org.apache.kafka.connect.cli.$worker" connect.properties
}

connect_ready() { curl --noproxy '*' --fail --max-time 5 "$connect_url/health"; }
