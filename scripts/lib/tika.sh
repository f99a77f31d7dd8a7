# shellcheck shell=bash

tika_version=3.3.3
tika_prefix=$cache/tika-$tika_version
tika_port=$((19998 + offset))

tika_install() {
	install_java
	from_maven "$tika_prefix" org.apache.tika:tika-server-standard:$tika_version
}

tika_launch() {
	# A forked worker would survive a kill of its parent.
	detach "$java_home/bin/java" -Xmx512m -cp "$tika_prefix/lib/*" org.apache.tika.server.core.TikaServerCli \
		--host 127.0.0.1 --port "$tika_port" --noFork
}

tika_ready() { curl --noproxy '*' --fail --max-time 5 "http://127.0.0.1:$tika_port/version"; }
