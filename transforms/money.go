package transforms

import (
	"strings"

	"golang.org/x/text/currency"
)

// Money writes an amount for a person, as "39.90 USD": with at least the currency's usual decimals, and never rounded.
func Money(amount, code string) string {
	usual := 2
	if unit, err := currency.ParseISO(code); err == nil {
		usual, _ = currency.Standard.Rounding(unit)
	}
	whole, fraction, _ := strings.Cut(amount, ".")
	if isDigits := strings.Trim(whole+fraction, "-0123456789") == ""; isDigits && whole != "" && len(fraction) < usual {
		amount = whole + "." + fraction + strings.Repeat("0", usual-len(fraction))
	}
	return strings.TrimSpace(amount + " " + strings.ToUpper(code))
}
