package e2e

import (
	"context"
	"strings"
	"time"

	"tidelta/internal/retry"
)

// WaitForcing runs `tidelta wait`. If the brake holds a store, it runs `tidelta resume --force` and waits again.
func (s *Shop) WaitForcing(timeout time.Duration) Result {
	s.t.Helper()
	result := s.Run("wait", "--timeout", timeout.String())
	if strings.Contains(result.Stderr, "the brake holds") {
		s.Must("resume", "--force")
		result = s.Run("wait", "--timeout", timeout.String())
	}
	return result
}

// Converge waits until the indexes match the model (the tests' reference implementation), even after unreported changes.
// If the timeout (Patience) expires first, it returns the remaining differences.
func (s *Shop) Converge() []string { return s.converge(false) }

// ConvergeForcing is like Converge, but overrides the brake whenever it holds a store. Overriding rebuilds the store, which
// repairs any wrong document and so can hide a bug from the test.
func (s *Shop) ConvergeForcing() []string { return s.converge(true) }

func (s *Shop) converge(force bool) (differences []string) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	_ = retry.Poll(ctx, time.Second, func() (bool, error) { // after a timeout, the caller gets the remaining differences
		if force && s.Int("SELECT count(*) FROM tidelta.brake") > 0 {
			s.WaitForcing(Patience)
		}
		differences = s.Differences()
		return len(differences) == 0, nil
	})
	return differences
}

// ExpectToConverge checks that Converge leaves no differences.
func (s *Shop) ExpectToConverge() {
	s.t.Helper()
	s.ExpectNone(s.Converge())
}
