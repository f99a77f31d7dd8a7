// Package conventions checks the rules of this repository that no linter covers. Its tests need no server.
package conventions

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/markdown"
	"tidelta/internal/testing/testbed"
)

var repository = os.DirFS(testbed.Path())

func filesEndingIn(t *testing.T, suffix string) (files []string) {
	t.Helper()
	testbed.Must(t, fs.WalkDir(repository, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, file) {
			return fs.SkipDir
		}
		if strings.HasSuffix(file, suffix) {
			files = append(files, file)
		}
		return err
	}))
	if len(files) == 0 {
		t.Fatalf("no file ends in %s", suffix)
	}
	return files
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, file)
	testbed.Must(t, err)
	return string(text)
}

// hiddenStatements returns the line numbers of the if, switch and for headers that contain a statement other than a declaration.
func hiddenStatements(t *testing.T, source string) (lines []int) {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	testbed.Must(t, err)
	for node := range ast.Preorder(file) {
		var init ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			init = node.Init
		case *ast.SwitchStmt:
			init = node.Init
		case *ast.TypeSwitchStmt:
			init = node.Init
		case *ast.ForStmt:
			init = node.Init
		case *ast.RangeStmt:
			if node.Tok == token.ASSIGN {
				init = node
			}
		}
		if assignment, ok := init.(*ast.AssignStmt); init != nil && (!ok || assignment.Tok != token.DEFINE) {
			lines = append(lines, positions.Position(init.Pos()).Line)
		}
	}
	return lines
}

func TestNoAssignmentHidesInAHeader(t *testing.T) {
	for _, file := range filesEndingIn(t, ".go") {
		for _, line := range hiddenStatements(t, read(t, file)) {
			t.Errorf("%s:%d: a header may only declare with :=, so give this statement a line of its own", file, line)
		}
	}
}

func TestHiddenStatementsAreToldFromDeclarations(t *testing.T) {
	for statement, hidden := range map[string]bool{
		"if x = f(); x {}":               true,
		"if n++; n > 3 {}":               true,
		"if f(); x {}":                   true,
		"if x {} else if n += 2; x {}":   true,
		"switch x = f(); x {}":           true,
		"switch x = f(); x.(type) {}":    true,
		"for i = 0; i < 3; i++ {}":       true,
		"for _, x = range xs {}":         true,
		"if x := f(); x { x = false }":   false,
		"switch y := x.(type) {}":        false,
		"for i := 0; i < 3; i += 2 {}":   false,
		"for _, x := range xs { f(x) } ": false,
	} {
		if lines := hiddenStatements(t, "package p; func _() {"+statement+"}"); (len(lines) > 0) != hidden {
			t.Errorf("%s: want hidden to be %t", statement, hidden)
		}
	}
}

// Tests must get a server's address from testbed.Setting. It skips the test under `make test-unit`, where no server runs.
func TestTestsFindServersOnlyThroughTheTestbed(t *testing.T) {
	// The pattern matches a read of a variable that `scripts/services env` sets, and the default address of a server.
	findsServer := regexp.MustCompile(`(Getenv|LookupEnv)\("(TIDELTA_(DATABASE_URL|KAFKA_BROKERS|SEARCH_URL)|TEST_\w+_(URL|PORT))"|` +
		`(127\.0\.0\.1|localhost):(15432|19092|19200|19998|18083)`)
	for _, file := range filesEndingIn(t, ".go") {
		isTestCode := strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, "internal/testing/e2e/")
		if found := findsServer.FindString(read(t, file)); isTestCode && found != "" {
			t.Errorf("%s has %s: call testbed.Setting, which skips the test under -short", file, found)
		}
	}
}

// scripts/long-tests finds a call of testbed.Long only if the call is a test's first statement. A test with the call
// anywhere else would run in `make test`, and slow it down.
func TestLongIsTheFirstStatementOfItsTest(t *testing.T) {
	call := regexp.MustCompile(`(?m)^(.*)\n(.*)testbed\.Long\(`)
	for _, file := range filesEndingIn(t, "_test.go") {
		for _, groups := range call.FindAllStringSubmatch(read(t, file), -1) {
			if previousLine, indent := groups[1], groups[2]; !strings.HasPrefix(previousLine, "func Test") || indent != "\t" {
				t.Errorf("%s calls testbed.Long after %q", file, previousLine)
			}
		}
	}
}

func TestTheManualHasNoDeadLink(t *testing.T) {
	for _, page := range filesEndingIn(t, ".md") {
		dead, err := markdown.DeadLinks(repository, page)
		testbed.Must(t, err)
		for _, link := range dead {
			t.Error(link)
		}
	}
}
