package secured

import (
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kadm"

	"tidelta/internal/inspect/doctor"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// kafkaComplaints runs `tidelta doctor`, and returns one line for each Kafka finding that is not OK.
func kafkaComplaints(t *testing.T, s *e2e.Shop) (lines []string) {
	t.Helper()
	const area = "kafka"
	var report doctor.Report
	testbed.Must(t, json.Unmarshal([]byte(s.Run("doctor", "--json").Stdout), &report))
	examined := false
	for _, finding := range report.Findings {
		examined = examined || finding.Area == area
		if finding.Area == area && finding.Level != doctor.OK {
			lines = append(lines, string(finding.Level)+" "+finding.Text)
		}
	}
	if !examined {
		t.Fatalf("nothing was found about %s: %+v", area, report)
	}
	return lines
}

func testDoctorOnACLs(t *testing.T, shop *e2e.Shop, admin *kadm.Client) {
	shop = shop.With("TIDELTA_SEARCH_URL", "", "TIDELTA_DATABASE_URL_FILE", "")
	if lines := kafkaComplaints(t, shop); len(lines) > 0 {
		t.Errorf("with the documented rights: %q", lines)
	}

	const create, read, write, settings = kadm.OpCreate, kadm.OpRead, kadm.OpWrite, kadm.OpDescribeConfigs
	cases := map[string]struct {
		topics []kadm.ACLOperation
		group  kadm.ACLOperation
		says   string
	}{
		"create":   {[]kadm.ACLOperation{read, write, settings}, read, "blocks the topic * cannot be created"},
		"write":    {[]kadm.ACLOperation{create, read, settings}, read, "blocks the topic * cannot be written"},
		"read":     {[]kadm.ACLOperation{create, write, settings}, read, "blocks the topic * cannot be read, nor"},
		"group":    {[]kadm.ACLOperation{create, read, write, settings}, kadm.OpDescribe, "blocks the topic * cannot be read as its consumer group"},
		"settings": {[]kadm.ACLOperation{create, read, write}, read, "warning the topic * cannot be asked for its settings"},
	}
	for env, c := range cases {
		prefix := "tidelta." + env + "."
		for _, acl := range []*kadm.ACLBuilder{kadm.NewACLs().Topics(prefix).Operations(c.topics...), kadm.NewACLs().Groups(prefix).Operations(c.group)} {
			_, err := admin.CreateACLs(t.Context(), acl.Allow("User:"+user).ResourcePatternType(kadm.ACLPatternPrefixed))
			testbed.Must(t, err)
		}
	}
	e2e.Eventually(t, "the broker has the ACLs", func() bool {
		known, err := admin.DescribeACLs(t.Context(), kadm.NewACLs().Groups().Allow().AllowHosts().Operations().ResourcePatternType(kadm.ACLPatternAny))
		testbed.Must(t, err)
		return len(known[0].Described) > len(cases)
	})
	for env, c := range cases {
		lines := kafkaComplaints(t, shop.With("TIDELTA_ENV", env))
		if start, rest, _ := strings.Cut(c.says, "*"); len(lines) != 1 || !strings.HasPrefix(lines[0], start) || !strings.Contains(lines[0], rest) {
			t.Errorf("without the right to %s, want only %q, got %q", env, c.says, lines)
		}
	}

	topics, err := admin.ListTopics(t.Context())
	testbed.Must(t, err)
	groups, err := admin.ListGroups(t.Context())
	testbed.Must(t, err)
	for _, name := range append(topics.Names(), groups.Groups()...) {
		if !strings.Contains(name, shop.Env) {
			t.Errorf("doctor has left %s behind", name)
		}
	}
}
