# shellcheck shell=bash
# Tika's own parsers behind TikaFront.java, which serves the one endpoint that tidelta calls.

tika_version=3.3.3
tika_prefix=$cache/tika-$tika_version
tika_port=$((19998 + offset))
tika_url=http://127.0.0.1:$tika_port

tika_install() {
	install_java
	from_maven "$tika_prefix" org.apache.tika:{tika-core,tika-parsers-standard-package}:$tika_version
}

tika_launch() {
	# The user who runs the servers may not be able to read the checkout.
	cp "$lib/TikaFront.java" .
	detach "$java_home/bin/java" -Xmx384m -cp "$tika_prefix/lib/*" TikaFront.java "$tika_port"
}

tika_ready() { curl --noproxy '*' --fail --max-time 5 "$tika_url/version"; }
