package main

import "runtime/debug"

// version is set with the linker's -X flag for archives and images, whose source may have no .git folder.
var version string

// buildVersion returns the linker's version, or else the tag or commit that Go stamped into the binary.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
