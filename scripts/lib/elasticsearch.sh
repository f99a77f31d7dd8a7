# shellcheck shell=bash
# Installs Elastic's test distribution from Maven, with our plugin in place of the modules that the distribution lacks.

elasticsearch8_port=$((19201 + offset))
elasticsearch7_port=$((19202 + offset))

if [[ $engine == elasticsearch7 ]]; then
	elasticsearch_version=7.17.28 elasticsearch_java=$older_java_package
	elasticsearch_plugin=(AnalysisStandIn)
else
	elasticsearch_version=8.19.6 elasticsearch_java=$java_package
	elasticsearch_plugin=(RootStandIn AnalysisStandIn)
fi
elasticsearch_java_prefix=$cache/${elasticsearch_java/=/-}

elasticsearch_install() {
	from_conda "$elasticsearch_java_prefix" "$elasticsearch_java"
	local zip=$cache/elasticsearch-$elasticsearch_version-zip
	from_maven "$zip" "org.elasticsearch.distribution.integ-test-zip:elasticsearch:$elasticsearch_version:zip"
	# The folder's name has a checksum of the plugin's source, so editing the plugin causes a new installation.
	elasticsearch_prefix=$cache/elasticsearch-$elasticsearch_version-$(cat "$lib"/*StandIn.java | cksum | cut -d' ' -f1)
	elasticsearch_home=$elasticsearch_prefix/elasticsearch-$elasticsearch_version
	install_once "$elasticsearch_prefix" elasticsearch_unpack "$zip"/lib/*.zip
}

elasticsearch_unpack() {
	local jdk=$elasticsearch_java_prefix/lib/jvm/bin plugin=$elasticsearch_home/plugins/stand-in
	local sources=("${elasticsearch_plugin[@]/#/$lib/}")
	mkdir -p "$plugin" && cd "$elasticsearch_prefix" && "$jdk/jar" --extract --file "$1" &&
		chmod -R a+rX . && chmod a+x "$elasticsearch_home"/bin/* &&
		"$jdk/javac" -proc:none --release 17 -cp "$elasticsearch_home/lib/*" -d classes "${sources[@]/%/.java}" &&
		"$jdk/jar" --create --file "$plugin/stand-in.jar" -C classes . &&
		cat >"$plugin/plugin-descriptor.properties" <<-END
			name=stand-in
			description=What tidelta's tests need of the modules that this distribution lacks
			version=1
			classname=tidelta.${elasticsearch_plugin[0]}
			java.version=17
			elasticsearch.version=$elasticsearch_version
		END
}

elasticsearch_launch() {
	local secured=false
	[[ ! -e ${SERVICES_ENGINE_CONFIG:-/nonexistent}/users ]] || secured=true
	engine_configure elasticsearch.yml <<-END
		xpack.security.enabled: $secured
		# Tests delete their indexes by a pattern.
		action.destructive_requires_name: false
	END
	grep -Ev 'gc\.log|HeapDump|ErrorFile' "$elasticsearch_home/config/jvm.options" >config/jvm.options
	# The launcher starts the server in this folder, whatever path.logs says.
	((EUID != 0)) || chown nobody: "$elasticsearch_home/logs"
	ES_JAVA_HOME=$elasticsearch_java_prefix/lib/jvm ES_PATH_CONF=$PWD/config ES_TMPDIR=$PWD/tmp \
		ES_JAVA_OPTS=$engine_java_options detach "$elasticsearch_home/bin/elasticsearch"
}

elasticsearch_ready() { search_ready; }
