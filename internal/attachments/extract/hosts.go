package extract

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// allowList has the hosts that attachments may be fetched from. Only the host's name is checked, not the IP it resolves to.
type allowList []hostRule

type hostRule struct {
	name       string
	port       string // empty means the scheme's default port, 80 or 443
	subdomains bool
}

var usualPort = map[string]string{"http": "80", "https": "443"}

func parseAllowList(entries []string) (allowList, error) {
	var list allowList
	for i, entry := range entries {
		entry = strings.ToLower(strings.TrimSpace(entry))
		if entry == "" {
			continue
		}
		host, subdomains := strings.CutPrefix(entry, "*.")
		u, err := url.Parse("//" + host)
		if err != nil || u.Host != host || u.Hostname() == "" || strings.ContainsAny(host, "*,") {
			// The error does not quote the entry, which may be a whole URL with a password.
			return nil, fmt.Errorf("entry %d of TIDELTA_ATTACHMENT_HOSTS is not a host; write docs.example.com, docs.example.com:8443 or *.example.com", i+1)
		}
		list = append(list, hostRule{name: u.Hostname(), port: u.Port(), subdomains: subdomains})
	}
	return list, nil
}

func (l allowList) check(u *url.URL) error {
	if usualPort[u.Scheme] == "" {
		return fail(Refused, "only http and https URLs are fetched")
	}
	if slices.ContainsFunc(l, func(rule hostRule) bool { return rule.allows(u) }) {
		return nil
	}
	if u.User == nil && strings.Contains(u.String(), "@") {
		// If a password contains an unescaped slash, url.Parse takes "user:password" for "host:port". So do not show the host.
		return fail(Refused, "its host is not in TIDELTA_ATTACHMENT_HOSTS")
	}
	return fail(Refused, "host %s is not in TIDELTA_ATTACHMENT_HOSTS", u.Host)
}

func (r hostRule) allows(u *url.URL) bool {
	usual := usualPort[u.Scheme]
	if cmp.Or(u.Port(), usual) != cmp.Or(r.port, usual) {
		return false
	}
	name := strings.ToLower(u.Hostname())
	if r.subdomains {
		// Exclude IPv6 addresses. Their zone can be any text, so [::1%25x.example.com] would otherwise match *.example.com.
		return strings.HasSuffix(name, "."+r.name) && !strings.Contains(name, ":")
	}
	return name == r.name
}
