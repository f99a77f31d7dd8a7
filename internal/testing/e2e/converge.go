package e2e

import (
	"context"
	"strings"
	"time"

	"tidelta/internal/retry"
)

// WaitForcing is `tidelta wait` by an operator who takes every load as intended.
func (s *Shop) WaitForcing(timeout time.Duration) Result {
	s.t.Helper()
	result := s.Run("wait", "--timeout", timeout.String())
	if strings.Contains(result.Stderr, "the brake holds") {
		s.Must("resume", "--force")
		result = s.Run("wait", "--timeout", timeout.String())
	}
	return result
}

// Converge waits until the index equals the model, as it must after changes that nobody has reported, and returns
// the differences that outlast its patience.
func (s *Shop) Converge() []string { return s.converge(false) }

// ConvergeForcing is Converge by an operator who takes every load as intended. A forced rebuild mends any fault.
func (s *Shop) ConvergeForcing() []string { return s.converge(true) }

func (s *Shop) converge(force bool) (differences []string) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	_ = retry.Poll(ctx, time.Second, func() (bool, error) { // the caller judges by the differences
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
