# shellcheck shell=bash
# OpenSearch 2 with its security plugin, which is off unless the config folder has users.

opensearch2_port=$((19203 + offset))

# The registries have no server and plugin of one patch release, so the plugin is told to accept this server.
opensearch2_version=2.19.1 opensearch2_security=2.19.3.0
opensearch2_prefix=$cache/opensearch-$opensearch2_version
opensearch2_home=$opensearch2_prefix/libexec/opensearch
opensearch2_plugin=$opensearch2_home/plugins/opensearch-security
opensearch2_java=$opensearch2_prefix/lib/jvm
opensearch2_keys=$opensearch2_prefix/security-plugin

opensearch_install() {
	from_conda "$opensearch2_prefix" "opensearch=$opensearch2_version" "$older_java_package"
	local zip=$cache/opensearch-security-$opensearch2_security-zip
	from_maven "$zip" "org.opensearch.plugin:opensearch-security:$opensearch2_security:zip"
	install_once "$opensearch2_keys" opensearch_unpack "$zip"/lib/opensearch-security-*.zip
}

opensearch_unpack() {
	mkdir -p "$opensearch2_keys" "$opensearch2_plugin" && cd "$opensearch2_plugin" &&
		"$opensearch2_java/bin/jar" --extract --file "$1" &&
		sed -i "s/^opensearch.version=.*/opensearch.version=$opensearch2_version/" plugin-descriptor.properties &&
		# The plugin insists on TLS between nodes, even when there is one.
		"$opensearch2_java/bin/keytool" -genkeypair -keyalg RSA -dname CN=node -validity 3650 \
			-keystore "$opensearch2_keys/node.p12" -storepass testing &&
		"$opensearch2_java/bin/keytool" -exportcert -keystore "$opensearch2_keys/node.p12" -storepass testing |
		"$opensearch2_java/bin/keytool" -importcert -noprompt -keystore "$opensearch2_keys/trusted.p12" -storepass testing
}

opensearch_launch() {
	if [[ ! -e ${SERVICES_ENGINE_CONFIG:-/nonexistent}/internal_users.yml ]]; then
		engine_configure opensearch.yml <<<"plugins.security.disabled: true"
	else
		engine_configure opensearch.yml <<-END
			plugins.security.allow_default_init_securityindex: true
			plugins.security.nodes_dn: [CN=node]
			plugins.security.ssl.transport.keystore_filepath: node.p12
			plugins.security.ssl.transport.keystore_password: testing
			plugins.security.ssl.transport.truststore_filepath: trusted.p12
			plugins.security.ssl.transport.truststore_password: testing
		END
		install -m 644 "$opensearch2_keys"/*.p12 config
		install -m 644 -D -t config/opensearch-security "$opensearch2_plugin"/config/*.yml
		install -m 644 "$SERVICES_ENGINE_CONFIG"/* config/opensearch-security
	fi
	opensearch_detach "$opensearch2_home" "$opensearch2_java"
}

opensearch_ready() { search_ready; }
