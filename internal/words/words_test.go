package words

import "testing"

func TestNamesBeyondTheLimitAreCounted(t *testing.T) {
	names := []string{"a", "b", "c"}
	for _, c := range []struct{ got, want string }{
		{FirstFew(nil, 2), ""},
		{FirstFew(names, 3), "a, b, c"},
		{FirstFew(names, 2), "a, b and 1 more"},
		{FirstFewOf(names, 2, 10), "a, b and 8 more"},
		{FirstFewOf(names, 5, 10), "a, b, c and 7 more"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
