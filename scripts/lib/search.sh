# shellcheck shell=bash

search_version=3.5.0
search_prefix=$cache/opensearch-$search_version
search_home=$search_prefix/libexec/opensearch
search_port=$((19200 + offset))
search_url=http://127.0.0.1:$search_port

search_install() {
	install_java
	from_conda "$search_prefix" "opensearch=$search_version" "$java_package"
	# The package drops this empty folder, and the server will not start without it.
	mkdir -p "$search_home/plugins"
}

search_launch() {
	"${unprivileged[@]}" mkdir -p config logs snapshots tmp
	cat >config/opensearch.yml <<-END
		cluster.name: tidelta
		discovery.type: single-node
		network.host: 127.0.0.1
		http.port: $search_port
		transport.port: $((18200 + offset))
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
	# The stock options write a GC log and heap dumps into the installation.
	grep -Ev '^-Xm[sx]|logs/|HeapDump' "$search_home/config/jvm.options" >config/jvm.options
	OPENSEARCH_JAVA_HOME=$java_home OPENSEARCH_PATH_CONF=$PWD/config OPENSEARCH_TMPDIR=$PWD/tmp \
		OPENSEARCH_JAVA_OPTS="-Xms3g -Xmx3g" detach "$search_home/bin/opensearch"
}

search_ready() {
	curl --noproxy '*' --fail --max-time 5 "$search_url/_cluster/health?wait_for_status=yellow&timeout=1s"
}
