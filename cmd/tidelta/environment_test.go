package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spf13/pflag"
)

func TestAListInAFileMayHaveOneMemberALine(t *testing.T) {
	for _, list := range []string{"1,2,3", "1 , 2,\t3\n", "1\n2\n3\n", "\ufeff1\r\n2 \r\n\r\n 3", "1,\n2,\n3,\n", "\xff\xfe1\x00\n\x002\x00\n\x003\x00"} {
		path := filepath.Join(t.TempDir(), "stores")
		if err := os.WriteFile(path, []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("TIDELTA_STORES_FILE", path)
		var s settings
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		for _, section := range s.define() {
			flags.AddFlagSet(section.flags)
		}
		if err := s.load(flags); err != nil || !slices.Equal(s.documents.Stores, []int64{1, 2, 3}) {
			t.Errorf("%q gives %v, %v", list, s.documents.Stores, err)
		}
	}
}
