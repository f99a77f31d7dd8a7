package adopt

import (
	"os/exec"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func output(t *testing.T, args ...string) string {
	command := exec.Command(e2e.Binary, args...)
	command.Env = []string{"GORACE=atexit_sleep_ms=0"}
	text, err := command.Output()
	testbed.Must(t, err)
	return string(text)
}

// The test finds the commands through shell completion, so it also covers commands that are added later.
func TestEveryCommandCompletesAndHasAnExample(t *testing.T) {
	checked := 0
	for queue := [][]string{nil}; len(queue) > 0; queue = queue[1:] {
		command := queue[0]
		help := output(t, append(command, "--help")...)
		if _, examples, _ := strings.Cut(help, "Examples:"); !strings.Contains(examples, strings.Join(append([]string{"tidelta"}, command...), " ")) {
			t.Errorf("the help of %v has no example of it", command)
		}
		checked++
		if !strings.Contains(help, "COMMAND [flags]") {
			continue
		}
		for line := range strings.Lines(output(t, append(append([]string{"__complete"}, command...), "")...)) {
			if name, _, listed := strings.Cut(line, "\t"); listed && name != "help" && name != "completion" {
				queue = append(queue, append(command[:len(command):len(command)], name))
			}
		}
	}
	if checked < 20 {
		t.Errorf("completion led to only %d commands", checked)
	}
	expectText(t, output(t, "__complete", "export", "--kind", ""), "product\n")
	script := exec.Command("bash", "-n")
	script.Stdin = strings.NewReader(output(t, "completion", "bash"))
	testbed.Must(t, script.Run())
}
