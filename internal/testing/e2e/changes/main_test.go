package changes

import (
	"testing"

	"tidelta/internal/testing/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
