# shellcheck shell=bash
# Installs pinned programs into the cache folder, once.

# Root runs the servers as "nobody", who cannot read root's home.
if ((EUID == 0)); then
	cache=/var/cache/tidelta
else
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/tidelta
fi
cache=$(realpath -m "${SERVICES_CACHE:-$cache}")
umask 022

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@"; exit 1; }

need() {
	local program
	for program; do
		command -v "$program" >/dev/null || die "$program is missing; install it and try again"
	done
}

# install_once DIR COMMAND... runs COMMAND unless an earlier run has completed the installation in DIR.
install_once() (
	dir=$1
	shift
	[[ -e $dir/.installed ]] && exit
	need flock
	mkdir -p "$cache" || die "cannot write to $cache; set SERVICES_CACHE to another folder"
	exec 8>"$dir.lock"
	flock 8
	[[ -e $dir/.installed ]] && exit
	say "installing ${dir##*/} in $cache"
	rm -rf "$dir"
	if ! "$@" >"$dir.log" 2>&1; then
		tail -n 15 "$dir.log" >&2
		die "could not install ${dir##*/}; the whole log is $dir.log"
	fi
	touch "$dir/.installed"
)

# from_conda DIR PACKAGE=VERSION...
from_conda() { install_once "$1" conda_create "$@"; }

conda_create() {
	local dir=$1 conda
	shift
	if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
		echo "micromamba, mamba or conda is needed. Install one and put it on PATH:"
		echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
		return 1
	fi
	"$conda" create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$@"
}

# The servers share one pinned Java, since the machine's own Java is often too old for OpenSearch.
java_package=openjdk=25.0.2
java_prefix=$cache/${java_package/=/-}
java_home=$java_prefix/lib/jvm

install_java() { from_conda "$java_prefix" "$java_package"; }

# from_maven DIR GROUP:ARTIFACT:VERSION[:TYPE]... puts those jars and all they need in DIR/lib.
from_maven() {
	[[ -e $1/.installed ]] && return
	local mvn=(mvn) maven=$cache/maven-3.9.16
	if ! mvn --version &>/dev/null; then
		from_conda "$maven" maven=3.9.16 "$java_package"
		mvn=("$maven/bin/mvn")
		# Prefer the machine's own Java, which trusts the machine's certificates.
		java -version &>/dev/null || mvn=(env JAVA_HOME="$maven/lib/jvm" "${mvn[@]}")
	fi
	install_once "$1" maven_copy "$@"
}

maven_copy() {
	local dir=$1 coordinates group artifact version type
	shift
	mkdir -p "$dir"
	{
		echo "<project><modelVersion>4.0.0</modelVersion>"
		echo "<groupId>tidelta</groupId><artifactId>server</artifactId><version>0</version><dependencies>"
		for coordinates; do
			IFS=: read -r group artifact version type <<<"$coordinates"
			echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version>"
			echo "<type>${type:-jar}</type></dependency>"
		done
		echo "</dependencies></project>"
	} >"$dir/pom.xml"
	"${mvn[@]}" --batch-mode --quiet --file "$dir/pom.xml" -DincludeScope=runtime -DoutputDirectory=lib \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
}
