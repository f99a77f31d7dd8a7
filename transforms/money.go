package transforms

import (
	"strings"

	iso "golang.org/x/text/currency"
)

// Money formats an amount, such as "39.90 USD". It adds zeros up to the currency's usual decimal places, and never rounds.
func Money(amount, code string) string {
	usual := usualDecimals(code)
	whole, fraction, _ := strings.Cut(amount, ".")
	if isDigits := strings.Trim(whole+fraction, "-0123456789") == ""; isDigits && whole != "" && len(fraction) < usual {
		amount = whole + "." + fraction + strings.Repeat("0", usual-len(fraction))
	}
	return strings.TrimSpace(amount + " " + strings.ToUpper(code))
}

func usualDecimals(code string) int {
	unit, err := iso.ParseISO(code)
	if err != nil {
		return 2 // most currencies have two decimals
	}
	decimals, _ := iso.Standard.Rounding(unit)
	return decimals
}
