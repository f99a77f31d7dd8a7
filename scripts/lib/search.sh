# shellcheck shell=bash
# Installs and starts OpenSearch, and has the functions that all the engines share.

search_version=3.5.0
search_prefix=$cache/opensearch-$search_version
search_home=$search_prefix/libexec/opensearch
search_port=$((19200 + offset))
# Elasticsearch 7 and OpenSearch 2 need the security manager, which newer Javas have dropped.
older_java_package=openjdk=21.0.10
engine_heap=${SERVICES_ENGINE_HEAP:-3g}
engine_java_options="-Xms$engine_heap -Xmx$engine_heap ${SERVICES_JAVA_OPTIONS:-}"

search_install() {
	install_java
	from_conda "$search_prefix" "opensearch=$search_version" "$java_package"
	# The package drops this empty folder, and the server will not start without it.
	mkdir -p "$search_home/plugins"
}

search_launch() {
	engine_configure opensearch.yml </dev/null
	opensearch_detach "$search_home" "$java_home"
}

# opensearch_detach HOME JAVA_HOME
opensearch_detach() {
	# The stock options write a GC log and heap dumps into the installation.
	grep -Ev '^-Xm[sx]|logs/|HeapDump' "$1/config/jvm.options" >config/jvm.options
	OPENSEARCH_JAVA_HOME=$2 OPENSEARCH_PATH_CONF=$PWD/config OPENSEARCH_TMPDIR=$PWD/tmp \
		OPENSEARCH_JAVA_OPTS=$engine_java_options detach "$1/bin/opensearch"
}

# engine_configure FILE writes the settings on standard input, and those common to all engines, to config/FILE.
engine_configure() {
	local port
	port=$(port_of "$engine")
	"${unprivileged[@]}" mkdir -p config logs snapshots tmp
	: >"config/$1"
	[[ -z ${SERVICES_ENGINE_CONFIG:-} ]] || install -m 644 "$SERVICES_ENGINE_CONFIG"/* config
	cat - >>"config/$1"
	cat >>"config/$1" <<-END
		cluster.name: tidelta
		discovery.type: single-node
		network.host: 127.0.0.1
		http.port: $port
		transport.port: $((port - 1000))
		path.data: $PWD/data
		path.logs: $PWD/logs
		path.repo: $PWD/snapshots
		cluster.routing.allocation.disk.threshold_enabled: false
		# Tests create hundreds of indexes.
		cluster.max_shards_per_node: 20000
	END
	cat >config/log4j2.properties <<-END
		appender.out.type=Console
		appender.out.name=out
		appender.out.layout.type=PatternLayout
		appender.out.layout.pattern=%d %p %c{1} %m%n
		rootLogger.level=info
		rootLogger.appenderRef.out.ref=out
	END
}

# An engine that has users answers 401 when it is ready.
search_ready() {
	local status
	status=$(curl --noproxy '*' --silent --output /dev/null --write-out '%{http_code}' --max-time 5 \
		"$search_url/_cluster/health?wait_for_status=yellow&timeout=1s")
	[[ $status == 200 || $status == 401 ]]
}
