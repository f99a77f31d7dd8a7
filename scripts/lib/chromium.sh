# shellcheck shell=bash
# Finds a Chromium for the console's tests, or installs the distribution's: conda-forge has none.

chromium_prefix=$cache/chromium
chromium_packages=(--yes --no-install-recommends chromium fonts-liberation)

chromium_on_path() { command -v chromium || command -v chromium-browser || command -v google-chrome; }

# chromium_path prints the program to run.
chromium_path() {
	chromium_on_path && return
	command -v apt-get >/dev/null || die "the console's tests need Chromium; install it and put it on PATH"
	if ((EUID == 0)); then
		say "installing Chromium with apt-get"
		{ apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq install "${chromium_packages[@]}"; } >&2 &&
			chromium_on_path || die "could not install Chromium; install it and put it on PATH"
	else
		install_once "$chromium_prefix" unpack_chromium || die "or else install Chromium and put it on PATH"
		echo "$chromium_prefix/chromium"
	fi
}

# unpack_chromium puts the package, and the libraries that this machine lacks, in the cache folder.
unpack_chromium() {
	local dir=$chromium_prefix package
	local apt=(apt-get -o "Dir::State::lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt" -o Debug::NoLocking=true)
	mkdir -p "$dir"/apt/{lists,archives}/partial &&
		"${apt[@]}" update &&
		"${apt[@]}" install --download-only "${chromium_packages[@]}" || return
	for package in "$dir"/apt/archives/*.deb; do
		dpkg-deb --extract "$package" "$dir" || return
	done
	rm -r "$dir/apt"
	echo "<fontconfig><dir>$dir/usr/share/fonts</dir><dir>/usr/share/fonts</dir><cachedir>$dir/font-cache</cachedir></fontconfig>" >"$dir/fonts.conf"
	cat >"$dir/chromium" <<-'SCRIPT'
		#!/bin/sh
		here=$(dirname "$0") libraries=$(uname -m)-linux-gnu
		export FONTCONFIG_FILE="$here/fonts.conf"
		export LD_LIBRARY_PATH="$here/lib/$libraries:$here/usr/lib/$libraries:$here/usr/lib/$libraries/pulseaudio"
		exec "$here/usr/lib/chromium/chromium" "$@"
	SCRIPT
	chmod +x "$dir/chromium" && "$dir/chromium" --version
}
