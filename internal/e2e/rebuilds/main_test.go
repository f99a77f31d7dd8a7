package rebuilds

import (
	"testing"

	"tidelta/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
